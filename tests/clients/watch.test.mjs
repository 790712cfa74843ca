// GET /v1/watch.
import assert from "node:assert/strict";
import net from "node:net";
import { before, describe, it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { deleteNote, noteKind, setMember, setNote } from "./support/changes.mjs";
import { watch } from "./support/events.mjs";
import { exchange } from "./support/http.mjs";
import { assertValid } from "./support/mcp.mjs";
import { serverForSuite, serverForTest } from "./support/server.mjs";

const branding = (accentColor) => ({ kind: "branding", op: "set", config: { accentColor } });
const keysOf = ({ data }) => data.changes.map((change) => change.key);
const cursorOf = async (server) => (await server.answer("get_settings")).cursor;
const appKey = (server, more) => server.answer("create_key", { class: "app", name: "w", ...more });

/** For a request that gets no stream. */
const ask = (server, query, { key = server.ownerKey, method = "GET", headers } = {}) =>
  exchange(`${server.url}/v1/watch${query}`, {
    method,
    headers: { authorization: `Bearer ${key}`, ...headers },
  });

async function until(condition) {
  while (!(await condition())) await sleep(20);
}

describe("a watch", { timeout: 120_000 }, () => {
  const server = serverForSuite();
  before(() => server.apply([noteKind]));

  it("starts with its position, and gives each batch whole, as a read would", async (test) => {
    const cursor = await cursorOf(server);
    const stream = await watch(test, server);
    assert.equal(stream.response.headers["cache-control"], "no-store");
    assert.deepEqual(await stream.next("id"), { id: cursor });

    const { seq } = await server.apply([setNote("a", { text: "two\nlines" }), setNote("b", {})]);
    const read = await server.answer("get_settings", { kinds: ["note"], ids: ["a", "b"] });
    const [{ time }] = (await server.answer("get_history", { limit: 1 })).events;
    const changes = read.resources.map(({ key, hash, config }) => {
      return { key, action: "create", hash, config };
    });
    assert.deepEqual(await stream.next(), { id: read.cursor, data: { seq, time, changes } });

    await server.apply([deleteNote("a")]);
    const { data } = await stream.next();
    assert.deepEqual(data.changes, [{ key: "note/a", action: "delete", hash: null, config: null }]);
    const { body } = await exchange(`${server.url}/openapi.json`, { method: "GET" });
    assert.ok(body.paths["/v1/watch"].get);
    assertValid(body.components.schemas.AppliedBatch, data);
  });

  it("leaves out what altered nothing", async (test) => {
    await server.apply([setNote("same", {})]);
    const stream = await watch(test, server);
    const stale = { changes: [setNote("same", { n: 1 })], expected: { "note/same": null } };
    assert.equal((await server.call("apply_settings", stale)).status, 409);
    await server.apply([setNote("same", {})]);
    await server.apply([setNote("same", {}), setNote("other", {})]);
    assert.deepEqual(keysOf(await stream.next()), ["note/other"]);
  });

  it("resumes after a cursor, and Last-Event-ID wins over `after`", async (test) => {
    const start = await cursorOf(server);
    for (const id of ["r1", "r2"]) await server.apply([setNote(id, {})]);
    const first = await (await watch(test, server, `?after=${start}`)).next();
    assert.deepEqual(keysOf(first), ["note/r1"]);
    const headers = { "last-event-id": first.id };
    const again = await watch(test, server, `?after=${start}`, { headers });
    assert.deepEqual(keysOf(await again.next()), ["note/r2"]);

    const whole = await watch(test, server, `?after=${start.split(":")[0]}:0`);
    assert.ok(keysOf(await whole.next()).includes("governance/password_policy"));
  });

  it("filters by kinds, and moves the position on while it is quiet", async (test) => {
    const stream = await watch(test, server, "?kinds=branding,limits&kinds=governance");
    await stream.next("id");
    await server.apply([setNote("unwatched", {})]);
    assert.deepEqual(await stream.next("id"), { id: await cursorOf(server) });
    await server.apply([setNote("beside", {}), branding("#0055ff")]);
    assert.deepEqual(keysOf(await stream.next()), ["branding"]);
  });

  it("can resume on a kind that has been deleted", async (test) => {
    const after = await cursorOf(server);
    await server.apply([
      { ...noteKind, id: "gone" },
      { ...setNote("x", {}), kind: "gone" },
    ]);
    await server.apply([{ kind: "gone", id: "x", op: "delete" }]);
    await server.apply([{ kind: "kind", id: "gone", op: "delete" }]);
    const stream = await watch(test, server, `?kinds=gone&after=${after}`);
    assert.deepEqual(keysOf(await stream.next()), ["gone/x"]);
  });

  it("refuses what it cannot follow", async () => {
    const [epoch, seq] = (await cursorOf(server)).split(":");
    const { key: unscoped } = await appKey(server, { scopes: ["audit:read"] });
    const malformed = ["7", `${epoch}:`, `${epoch}:-1`, `${epoch}:1x`, `${epoch}0:1`, epoch];
    for (const [query, options, status, code] of [
      ...malformed.map((cursor) => [`?after=${cursor}`, {}, 400, "INVALID_CURSOR"]),
      ["", { headers: { "last-event-id": "7" } }, 400, "INVALID_CURSOR"],
      [`?after=${epoch}:${Number(seq) + 2}`, {}, 409, "CURSOR_FORKED"],
      ["?after=0123456789abcdef:1", {}, 409, "CURSOR_FORKED"],
      ["?kinds=note,notes", {}, 400, "INVALID_ARGUMENTS"],
      ["?kinds=note/a", {}, 400, "INVALID_ARGUMENTS"],
      ["?kind=note", {}, 400, "INVALID_ARGUMENTS"],
      [`?after=${epoch}:1&after=${epoch}:2`, {}, 400, "INVALID_ARGUMENTS"],
      ["?kinds=%zz", {}, 400, "INVALID_ARGUMENTS"],
      ["", { key: "wrong" }, 401, "INVALID_KEY"],
      ["", { key: unscoped }, 403, "INSUFFICIENT_SCOPE"],
      ["", { method: "POST" }, 405, "METHOD_NOT_ALLOWED"],
    ]) {
      const response = await ask(server, query, options);
      assert.deepEqual([response.status, response.body.code], [status, code], query);
    }
  });

  it("answers HEAD without a stream, and HTTP/1.0 without chunks", async (test) => {
    const head = await ask(server, "", { method: "HEAD" });
    assert.deepEqual([head.status, head.headers["content-type"]], [200, "text/event-stream"]);

    const cursor = await cursorOf(server);
    const socket = net.connect(new URL(server.url).port, "127.0.0.1").setEncoding("utf8");
    test.after(() => socket.destroy());
    const headers = `Host: localhost\r\nAuthorization: Bearer ${server.ownerKey}\r\n`;
    socket.write(`GET /v1/watch HTTP/1.0\r\n${headers}\r\n`);
    let text = "";
    for await (const piece of socket) if ((text += piece).includes("\n\n")) break;
    assert.equal(text.split("\r\n\r\n")[1], `id: ${cursor}\n\n`);
  });

  it("gives a batch of megabytes whole", async (test) => {
    const stream = await watch(test, server);
    const config = { text: "é ".repeat(300_000) };
    await server.apply(["l1", "l2", "l3"].map((id) => setNote(id, config)));
    await server.apply([setNote("l4", {})]);
    const { data } = await stream.next();
    assert.deepEqual(
      data.changes.map((change) => change.config),
      [config, config, config],
    );
    assert.deepEqual(keysOf(await stream.next()), ["note/l4"]);
  });

  it("shows only what is within the key's prefixes", async (test) => {
    const { key } = await appKey(server, { prefixes: ["note/staging/"] });
    const stream = await watch(test, server, "", { key });
    await server.apply([setNote("prod/api", {})]);
    await server.apply([setNote("prod/db", {}), setNote("staging/db", {})]);
    assert.deepEqual(keysOf(await stream.next()), ["note/staging/db"]);
  });

  it("shows what the member may read now, of the past too", async (test) => {
    const vault = { ...noteKind, id: "vault", config: { ...noteKind.config, read: "admin" } };
    const both = (id) => [setNote(id, {}), { ...setNote(id, {}), kind: "vault" }];
    await server.apply([vault, setMember("ann", "admin")]);
    const { key } = await appKey(server, { member: "ann@example.com" });
    const query = `?kinds=note,vault&after=${await cursorOf(server)}`;
    const stream = await watch(test, server, query, { key });
    await server.apply(both("v1"));
    assert.deepEqual(keysOf(await stream.next()).sort(), ["note/v1", "vault/v1"]);

    await server.apply([setMember("ann", "member"), ...both("v2")]);
    assert.deepEqual(keysOf(await stream.next()), ["note/v2"]);
    assert.deepEqual(keysOf(await (await watch(test, server, query, { key })).next()), ["note/v1"]);
  });

  it("ends with an error on revocation, on expiry and for a disabled member", async (test) => {
    await server.apply([setMember("bob", "admin")]);
    const soon = () => new Date(Date.now() + 3000).toISOString();
    for (const [grant, end, code] of [
      [() => ({}), ({ id }) => server.answer("revoke_key", { id }), "INVALID_KEY"],
      [
        () => ({ member: "bob@example.com" }),
        () => server.apply([setMember("bob", "disabled"), setNote("with-it", {})]),
        "FORBIDDEN",
      ],
      [() => ({ expires: soon() }), undefined, "INVALID_KEY"],
    ]) {
      const issued = await appKey(server, grant());
      const stream = await watch(test, server, "", { key: issued.key });
      if (end) {
        await end(issued);
        await server.apply([setNote("too-late", { code })]);
      }
      const rest = (await stream.rest()).map(({ id, event, data }) => [id, event, data.code]);
      assert.deepEqual(rest, [[undefined, "error", code]]);
      assert.ok(stream.response.complete);
    }
  });

  it("keeps tenants apart, also at the same sequence numbers", async (test) => {
    const own = await serverForTest(test);
    const other = await own.answer("create_tenant", { name: "other", owner: "o@example.com" });
    const tenants = [own.ownerKey, other.ownerKey].map((key, index) => ({ key, index }));
    for (const tenant of tenants) tenant.stream = await watch(test, own, "?kinds=branding", tenant);
    const colour = (index, round) => `#00000${index * 4 + round}`;
    for (let round = 0; round < 4; round++) {
      for (const { key, index, stream } of tenants) {
        await own.apply([branding(colour(index, round))], {}, { key });
        const [{ config }] = (await stream.next()).data.changes;
        assert.equal(config.accentColor, colour(index, round));
      }
    }
    const foreign = `?after=${(await cursorOf(own)).split(":")[0]}:1`;
    assert.equal((await ask(own, foreign, { key: other.ownerKey })).body.code, "CURSOR_FORKED");
  });
});

describe("a watcher that stalls", { timeout: 120_000 }, () => {
  /** Applies far more than the sockets between server and watcher hold. */
  async function flood(server) {
    const config = { text: "x ".repeat(250_000) };
    const seqs = [(await server.apply([noteKind])).seq];
    for (let i = 0; i < 40; i++) seqs.push((await server.apply([setNote(`n${i}`, config)])).seq);
    return seqs;
  }
  const seqsOf = (blocks) => blocks.map(({ data }) => data.seq);

  async function take(stream, count) {
    const blocks = [];
    while (blocks.length < count) blocks.push(await stream.next());
    return blocks;
  }

  it("holds up no writer and no other watcher, and misses nothing", async (test) => {
    const server = await serverForTest(test, { serveArgs: ["--request-timeout", "600"] });
    const [stalled, lively] = [await watch(test, server), await watch(test, server)];
    const seqs = await flood(server);
    assert.deepEqual(seqsOf(await take(lively, seqs.length)), seqs);
    assert.deepEqual(seqsOf(await take(stalled, seqs.length)), seqs);
  });

  it("is disconnected in the end, and resumes without a gap", async (test) => {
    const server = await serverForTest(test, { serveArgs: ["--request-timeout", "2"] });
    const stalled = await watch(test, server);
    const start = await stalled.next("id");
    const seqs = await flood(server);
    await until(() => server.log.includes("stalled"));
    const got = await stalled.rest();
    assert.ok(got.length < seqs.length);
    const resumed = await watch(test, server, `?after=${(got.at(-1) ?? start).id}`);
    got.push(...(await take(resumed, seqs.length - got.length)));
    assert.deepEqual(seqsOf(got), seqs);
    assert.deepEqual(await resumed.next("comment"), { comment: "keep-alive" });
  });

  it("does not hold up a shutdown, which ends the other streams cleanly", async (test) => {
    const server = await serverForTest(test, { serveArgs: ["--request-timeout", "600"] });
    await watch(test, server);
    const quiet = await watch(test, server, "?kinds=branding");
    await flood(server);
    assert.equal(await server.stop(), 0);
    assert.deepEqual(await quiet.rest(), []);
    assert.ok(quiet.response.complete);
  });
});

describe("the number of streams", { timeout: 120_000 }, () => {
  it("leaves room for calls and other tenants, and frees a closed one's place", async (test) => {
    const server = await serverForTest(test, { openFiles: 400 });
    const other = await server.answer("create_tenant", { name: "other", owner: "o@example.com" });
    const streams = [];
    while (streams.length < 90) streams.push(await watch(test, server));
    const { status, headers, body } = await ask(server, "");
    assert.deepEqual([status, body.code, headers["retry-after"]], [503, "TOO_MANY_STREAMS", "5"]);

    await server.apply([noteKind]);
    for (const stream of streams) assert.deepEqual(keysOf(await stream.next()), ["kind/note"]);
    const theirs = await watch(test, server, "", { key: other.ownerKey });
    for (const stream of [theirs, streams[0]]) stream.close();
    await until(async () => (await ask(server, "", { method: "HEAD" })).status === 200);
  });
});
