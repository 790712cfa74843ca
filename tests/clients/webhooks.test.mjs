// Webhooks, from a real server to a receiver of the test's own.
import assert from "node:assert/strict";
import { readFile, readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { describe, it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { deleteNote, noteKind, setMember, setNote } from "./support/changes.mjs";
import { runSettled } from "./support/program.mjs";
import {
  eventually,
  isSignedWith,
  newWebhookSecret,
  receiverForTest,
} from "./support/receiver.mjs";
import { serverForTest } from "./support/server.mjs";

/** A server with the kind `note` and the webhook `hook`. */
async function setUp(test, config) {
  const serveArgs = ["--allow-outbound", "127.0.0.1"];
  const server = await serverForTest(test, { serveArgs, initArgs: ["--owner", "ada@example.com"] });
  const receiver = await receiverForTest(test);
  await server.apply([noteKind, receiver.webhook("hook", config)]);
  let notes = 0;
  const write = async () => (await server.apply([setNote(`n${++notes}`, {})])).seq;
  const reports = async () => {
    const asked = { key: "webhook/hook", type: "delivery" };
    return (await server.answer("get_history", asked)).events.reverse();
  };
  const reported = (state, seq) =>
    eventually(async () =>
      (await reports()).find(({ delivery }) => delivery.state === state && delivery.to >= seq),
    );
  return { server, serveArgs, receiver, write, reports, reported };
}

const withStatus = (status, headers) => (response) => response.writeHead(status, headers).end();
const deleteHook = { kind: "webhook", id: "hook", op: "delete" };

describe("what a webhook is told", { concurrency: 4 }, () => {
  it("is an applied batch, signed, with no config and no secret", async (test) => {
    const { server, receiver, reported } = await setUp(test);
    const config = { colour: "vermilion", password: "hunter2-hunter2" };
    const { seq } = await server.apply([setNote("a", config)], { reason: "Why", ticket: "T-1" });
    const [request] = await receiver.received(1);
    assert.ok(isSignedWith(receiver.secret, request));
    assert.ok(!isSignedWith(newWebhookSecret(), request));
    assert.equal(request.headers["content-type"], "application/json");
    assert.equal(request.type, "batch.applied");
    const { actor, ...data } = request.data;
    assert.deepEqual([actor.email, actor.class], ["ada@example.com", "person"]);
    assert.deepEqual(data, {
      tenant: server.tenant,
      seq,
      via: "rest",
      reason: "Why",
      ticket: "T-1",
      client: null,
      changes: [{ key: "note/a", action: "create", effects: [], risk: "low" }],
      risk: "low",
    });

    const report = await reported("delivered", seq);
    assert.deepEqual([report.via, report.actor, report.outcome], ["server", null, "applied"]);
    const stored = await server.call("get_settings", { kinds: ["webhook"] });
    assert.equal(stored.body.resources[0].config.secret.masked, true);
    await server.stop();
    const texts = [request.body, stored.text, server.log];
    for (const name of await readdir(join(server.data, "ledger"))) {
      texts.push(await readFile(join(server.data, "ledger", name), "latin1"));
    }
    for (const secret of [receiver.secret.slice(6), config.password]) {
      assert.ok(texts.every((text) => !text.includes(secret)));
    }
  });

  it("is a proposal with its link, the decision, the batch, and a broken glass", async (test) => {
    const { server, receiver } = await setUp(test, { prefixes: ["note/"] });
    const rules = [{ prefixes: ["note/"] }];
    await server.apply([{ kind: "change-control", op: "set", config: { rules } }]);
    const batch = { changes: [setNote("a", {})], expected: { "note/a": null } };
    const held = (await server.call("apply_settings", batch, { key: server.agentKey })).body.data;
    await server.answer("decide_proposal", { id: held.proposal, decision: "approve" });
    const { seq } = await server.apply([deleteNote("a")], { breakGlass: true, reason: "Outage" });

    const requests = await receiver.received(4);
    assert.deepEqual(
      requests.map(({ type, data }) => [type, data.proposal, data.decision, data.actor.class]),
      [
        ["proposal.created", held.proposal, undefined, "agent"],
        ["proposal.decided", held.proposal, "approve", "person"],
        ["batch.applied", held.proposal, undefined, "agent"],
        ["break_glass.applied", `p-${seq}`, undefined, "person"],
      ],
    );
    assert.deepEqual([requests[0].data.url, requests[0].data.approvalsNeeded], [held.url, 1]);
  });

  it("is only what it asked for at the time, and only what changed", async (test) => {
    const { server, receiver, write } = await setUp(test, { events: ["proposal.created"] });
    await write();
    const prefixes = ["note/prod/"];
    await server.apply([receiver.webhook("hook", { prefixes, enabled: false })]);
    await server.apply([setNote("prod/quiet", {})]);
    await server.apply([receiver.webhook("hook", { prefixes })]);
    await write();
    await server.apply([setNote("prod/quiet", {})]);
    const stale = { changes: [setNote("prod/quiet", { a: 1 })], expected: { "note/prod/quiet": null } };
    assert.equal((await server.call("apply_settings", stale)).status, 409);
    const { seq } = await server.apply([setNote("prod/a", {}), setMember("bob", "admin")]);
    const [{ data }] = await receiver.received(1);
    assert.deepEqual([data.seq, data.risk, data.changes.length], [seq, "low", 1]);
  });

  it("is nothing of another tenant", async (test) => {
    const { server, receiver, write } = await setUp(test);
    const other = await server.answer("create_tenant", { name: "other", owner: "o@example.com" });
    await server.apply([noteKind, setNote("theirs", {})], {}, { key: other.ownerKey });
    const seq = await write();
    await receiver.received(1);
    assert.deepEqual(receiver.seqs(), [seq]);
  });
});

describe("delivery", { concurrency: 4 }, () => {
  it("is in order, and a run of them is few events, which are not announced", async (test) => {
    const { receiver, write, reports, reported } = await setUp(test);
    const seqs = await Promise.all(Array.from({ length: 300 }, write));
    seqs.sort((a, b) => a - b);
    await reported("delivered", seqs.at(-1));
    await sleep(1200);
    assert.deepEqual(receiver.seqs(), seqs);
    assert.equal(new Set(receiver.requests.map((each) => each.headers["webhook-id"])).size, 300);
    const counts = (await reports()).map(({ delivery }) => delivery.count);
    assert.equal(counts.reduce((sum, count) => sum + count), 300);
    assert.ok(counts.length < 30, String(counts));
  });

  it("is retried under one id, holds back what follows, and says so once", async (test) => {
    const { receiver, write, reports, reported } = await setUp(test);
    receiver.respond = (response) => withStatus(receiver.requests.length < 3 ? 503 : 200)(response);
    const [first, second] = [await write(), await write()];
    await reported("delivered", second);
    assert.deepEqual(receiver.seqs(), [first, first, first, second]);
    const [a, b, c] = receiver.requests;
    assert.deepEqual([c.headers["webhook-id"], c.body], [a.headers["webhook-id"], a.body]);
    assert.ok(b.at - a.at >= 900 && c.at - b.at >= 1900);
    assert.ok(receiver.requests.every((request) => isSignedWith(receiver.secret, request)));
    const failures = (await reports()).filter(({ outcome }) => outcome === "stopped");
    assert.deepEqual(
      failures.map(({ failed, delivery }) => [failed.code, delivery.cause, delivery.status]),
      [["WEBHOOK_FAILING", "status", 503]],
    );
  });

  it("gives up on an event visibly, and goes on with the next", async (test) => {
    const { receiver, write, reported } = await setUp(test, { retrySeconds: 1 });
    receiver.respond = (response, { data }) =>
      withStatus(data.changes[0].key === "note/n1" ? 400 : 200)(response);
    const [first, second] = [await write(), await write()];
    const { failed, delivery } = await reported("abandoned", first);
    assert.deepEqual([failed.code, delivery.from, delivery.to], ["WEBHOOK_ABANDONED", first, first]);
    assert.equal((await reported("delivered", second)).delivery.from, second);
  });

  it("takes what was waiting to a mended URL, under the new secret", async (test) => {
    const { server, receiver, write, reported } = await setUp(test);
    receiver.respond = (response) => response.destroy();
    const seq = await write();
    assert.equal((await reported("retrying", seq)).delivery.cause, "unreachable");
    const mended = await receiverForTest(test);
    await server.apply([mended.webhook("hook")]);
    const [request] = await mended.received(1);
    assert.equal(request.data.seq, seq);
    assert.ok(isSignedWith(mended.secret, request));
  });

  it("follows no redirect", async (test) => {
    const { receiver, write, reported } = await setUp(test);
    const elsewhere = await receiverForTest(test);
    receiver.respond = withStatus(307, { location: elsewhere.url });
    assert.equal((await reported("retrying", await write())).delivery.status, 307);
    assert.deepEqual(elsewhere.requests, []);
  });

  it("counts a success whose body never ends", async (test) => {
    const { receiver, write, reported } = await setUp(test);
    receiver.respond = (response) => response.writeHead(200).write("more to come");
    assert.equal((await reported("delivered", await write())).delivery.count, 1);
  });

  it("never goes to an address that the operator has ceased to allow", async (test) => {
    const { server, serveArgs, receiver, write, reported } = await setUp(test);
    await server.stop();
    serveArgs.length = 0;
    await server.start();
    assert.equal((await reported("retrying", await write())).delivery.cause, "barred");
    const plan = await server.answer("plan_settings", { changes: [receiver.webhook("second")] });
    assert.equal(plan.changes[0].refusal.code, "WEBHOOK_ENDPOINT_INVALID");
    assert.deepEqual(receiver.requests, []);
  });

  it("to silent receivers delays no writer, no other webhook and no shutdown", async (test) => {
    const { server, receiver, write } = await setUp(test, { prefixes: ["note/"] });
    const silent = await receiverForTest(test);
    silent.respond = () => {};
    await server.apply(Array.from({ length: 19 }, (_, i) => silent.webhook(`silent-${i}`)));
    const seqs = [await write()];
    await silent.received(19);
    const start = Date.now();
    seqs.push(await write(), await write());
    await receiver.received(3);
    assert.deepEqual(receiver.seqs(), seqs);
    assert.equal(await server.stop(), 0);
    assert.ok(Date.now() - start < 5000);
  });
});

describe("a webhook's progress", { concurrency: 4 }, () => {
  const interruptions = {
    "a restart": async () => {},
    "a rebuild": async ({ data }) =>
      assert.equal((await runSettled(["rebuild", "--data", data])).status, 0),
    "deleted projections": ({ data }) => rm(join(data, "projections"), { recursive: true }),
  };
  for (const [name, interrupt] of Object.entries(interruptions)) {
    it(`outlasts ${name}, also where it was not yet reported`, async (test) => {
      const { server, receiver, write, reported } = await setUp(test);
      const seqs = [await write()];
      await reported("delivered", seqs[0]);
      seqs.push(await write());
      await receiver.received(2);
      assert.equal(await server.stop(), 0);
      await interrupt(server);
      await server.start();
      seqs.push(await write());
      await receiver.received(3);
      assert.deepEqual(receiver.seqs(), seqs);
      const verified = await runSettled(["verify", "--data", server.data]);
      assert.equal(verified.status, 0, verified.stdout + verified.stderr);
    });
  }

  it("outlasts kill -9, which repeats only what was unanswered, under its id", async (test) => {
    const { server, receiver, write, reported } = await setUp(test);
    const first = await write();
    await reported("delivered", first);
    receiver.respond = () => {};
    const [second, third] = [await write(), await write()];
    await receiver.received(2);
    await server.stop("SIGKILL");
    receiver.respond = withStatus(200);
    await server.start();
    const requests = await receiver.received(4);
    assert.deepEqual(receiver.seqs(), [first, second, second, third]);
    assert.equal(requests[1].headers["webhook-id"], requests[2].headers["webhook-id"]);
  });

  it("starts anew when it is deleted and created again during a request", async (test) => {
    const { server, receiver, write, reported } = await setUp(test);
    const open = [];
    receiver.respond = (response) => open.push(response);
    const [first] = [await write(), await write()];
    await receiver.received(1);
    await server.apply([deleteHook]);
    await write();
    await server.apply([receiver.webhook("hook")]);
    const last = await write();
    receiver.respond = withStatus(200);
    open[0].end();
    await reported("delivered", last);
    assert.deepEqual(receiver.seqs(), [first, last]);
  });
});
