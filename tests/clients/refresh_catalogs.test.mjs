// The act refresh-catalogs against a mock provider on loopback, the only host that is ever called.
import assert from "node:assert/strict";
import { EventEmitter, once } from "node:events";
import http from "node:http";
import { describe, it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { assertOutcome, runSettled } from "./support/program.mjs";
import { serverForTest } from "./support/server.mjs";

const providerKey = "marker-of-the-providers-key-0123456789";
process.env.TALE_PROVIDER_KEY_ACME = providerKey;
process.env.TALE_PROVIDER_KEY_UNRELEASED = "marker-of-a-key-that-stays-here";

const modelList = (...ids) => JSON.stringify({ data: ids.map((id) => ({ id })) });
const sends = (text) => (response) => response.end(text);

class MockProvider extends EventEmitter {
  url = "";
  connections = 0;
  /** @type {import("node:http").IncomingMessage[]} */
  requests = [];
  respond = sends(modelList("m-1", "m-2"));

  static async forTest(test) {
    const mock = new MockProvider();
    const listener = http.createServer((request, response) => {
      mock.requests.push(request);
      mock.respond(response, request);
    });
    listener.on("connection", () => mock.connections++).listen(0, "127.0.0.1");
    await once(listener, "listening");
    test.after(() => listener.close().closeAllConnections());
    mock.url = `http://127.0.0.1:${listener.address().port}`;
    return mock;
  }

  /** Resolves, once the next request has come, to the function that answers it. */
  async hold() {
    const usual = this.respond;
    this.respond = (response) => this.emit("held", response);
    const [response] = await once(this, "held");
    this.respond = usual;
    return () => usual(response);
  }
}

const setProvider = (name, baseUrl, more = {}) => ({
  kind: "provider",
  op: "set",
  config: {
    name,
    baseUrl,
    displayName: name,
    apiFormat: "openai",
    catalog: { source: "models-endpoint" },
    auth: [{ method: "env" }],
    ...more,
  },
});
const setCredential = (providerSlug, more = {}) => ({
  kind: "provider-credential",
  op: "set",
  config: {
    providerSlug,
    name: "main",
    authMethod: "env",
    envName: "TALE_PROVIDER_KEY_ACME",
    ...more,
  },
});
const refresh = (id = "acme") => ({ kind: "provider", id, op: "act", act: "refresh-catalogs" });
const setColour = (accentColor) => ({ kind: "branding", op: "set", config: { accentColor } });
const keysOf = (entries) => entries.map((entry) => entry.key);

/** A server that may reach the mock and send it the key, with the mock as `provider/acme`. */
async function setUp(test) {
  const mock = await MockProvider.forTest(test);
  const serveArgs = [
    ...["--allow-outbound", "127.0.0.1"],
    ...["--provider-key", `TALE_PROVIDER_KEY_ACME=${mock.url}`],
    ...["--log-level", "debug"],
  ];
  const server = await serverForTest(test, { serveArgs });
  await server.apply([setProvider("acme", `${mock.url}/v1`), setCredential("acme")]);
  return { mock, server, serveArgs };
}

/** The arguments that apply `changes` to the settings as they are now. */
async function planned(server, changes, more = {}) {
  const plan = await server.answer("plan_settings", { changes });
  assert.ok(plan.ok, JSON.stringify(plan));
  const expected = Object.fromEntries(plan.changes.map((each) => [each.key, each.currentHash]));
  return { changes, expected, ...more };
}

const attempt = async (server, changes) =>
  server.call("apply_settings", await planned(server, changes));

const newestEvents = async (server, limit) =>
  (await server.answer("get_history", { limit })).events;

const stored = async (server, kind) =>
  (await server.answer("get_settings", { kinds: [kind] })).resources;

/** Stops the server, and asserts that its ledger verifies and rebuilds to the same history. */
async function assertSound(server) {
  const history = await newestEvents(server, 100);
  assert.equal(await server.stop(), 0);
  for (const command of ["verify", "rebuild", "verify"]) {
    assertOutcome(await runSettled([command, "--data", server.data]));
  }
  await server.start();
  assert.deepEqual(await newestEvents(server, 100), history);
}

describe("the call to a provider", () => {
  it("lists models in OpenAI's format, and a plan calls nobody", async (test) => {
    const { mock, server } = await setUp(test);
    const args = await planned(server, [refresh()], { reason: "new models" });
    assert.equal(mock.connections, 0);

    const answer = await server.answer("apply_settings", args, { key: server.agentKey });
    assert.deepEqual(answer.applied[0].result, { models: ["m-1", "m-2"] });
    assert.equal(answer.applied[0].hash, args.expected["provider/acme"]);
    const [request, ...others] = mock.requests;
    assert.deepEqual([request.method, request.url, others], ["GET", "/v1/models", []]);
    assert.equal(request.headers.authorization, `Bearer ${providerKey}`);

    const [outcome, intent] = await newestEvents(server, 2);
    assert.deepEqual(
      [intent.type, intent.outcome, intent.outcomeSeq, intent.reason],
      ["intent", "applied", answer.seq, "new models"],
    );
    assert.deepEqual([outcome.type, outcome.cause], ["outcome", intent.seq]);
    assert.deepEqual(outcome.applied[0].result, answer.applied[0].result);
    await assertSound(server);
  });

  it("speaks Anthropic's format, with or without /v1 in the URL", async (test) => {
    const { mock, server } = await setUp(test);
    for (const path of ["", "/v1/"]) {
      await server.apply([setProvider("acme", mock.url + path, { apiFormat: "anthropic" })]);
      const { applied } = await server.apply([refresh()]);
      assert.deepEqual(applied[0].result.models, ["m-1", "m-2"]);
      const { url, headers } = mock.requests.pop();
      assert.deepEqual(
        [url, headers["x-api-key"], headers["anthropic-version"], headers.authorization],
        ["/v1/models?limit=1000", providerKey, "2023-06-01", undefined],
      );
    }
  });

  it("goes to the default credential's URL in the mode per-credential", async (test) => {
    const { mock, server } = await setUp(test);
    await server.apply([
      setProvider("acme", `${mock.url}/v1`, { endpointMode: "per-credential" }),
      setCredential("acme", { endpointUrl: `${mock.url}/own` }),
    ]);
    await server.apply([refresh()]);
    assert.equal(mock.requests[0].url, "/own/models");
  });

  it("carries a key only to the origin for which the operator released it", async (test) => {
    const { mock, server } = await setUp(test);
    const other = await MockProvider.forTest(test);
    await server.apply([
      setProvider("elsewhere", other.url),
      setCredential("elsewhere"),
      setProvider("unreleased", mock.url),
      setCredential("unreleased", { envName: "TALE_PROVIDER_KEY_UNRELEASED" }),
      setCredential("acme", { isDefault: false }),
    ]);
    await server.apply([refresh("elsewhere"), refresh("unreleased"), refresh()]);
    assert.deepEqual([other.requests.length, mock.requests.length], [1, 2]);
    for (const request of [...other.requests, ...mock.requests]) {
      assert.doesNotMatch(request.rawHeaders.join(), /marker/);
    }
  });

  it("shows the key in no answer, history or log, even if the provider echoes it", async (test) => {
    const { mock, server } = await setUp(test);
    let seen = "";
    for (const echo of [
      (response) => response.writeHead(401, providerKey).end(`bad key ${providerKey}`),
      sends(modelList(`for-${providerKey}`)),
      sends(providerKey),
      sends(`{"${providerKey}": 1, "${providerKey}": 2}`),
      sends(`{"${providerKey}": [99999999999999999999]}`),
      (response) => response.socket.end(`${providerKey}\r\n\r\n`),
      (response) => response.writeHead(200, { "content-encoding": providerKey }).end("x"),
    ]) {
      mock.respond = echo;
      const response = await attempt(server, [refresh()]);
      assert.equal(response.body.code, "CATALOG_REFRESH_FAILED");
      seen += response.text;
    }
    seen += JSON.stringify(await newestEvents(server, 100));
    await server.stop();
    assert.match(server.log, /CATALOG_REFRESH_FAILED/);
    assert.doesNotMatch(seen + server.log, /.{0,80}marker-of/);
  });

  it("fails with its cause on any answer but a list of models", async (test) => {
    const { mock, server } = await setUp(test);
    const target = await MockProvider.forTest(test);
    const withStatus = (status, headers) => (response) =>
      response.writeHead(status, headers).end(modelList("m"));
    const malformed = { cause: "malformed" };
    const cases = {
      unauthorised: [withStatus(401), { cause: "status", status: 401 }],
      "server error": [withStatus(500), { cause: "status", status: 500 }],
      redirect: [withStatus(302, { location: target.url }), { cause: "status", status: 302 }],
      "not JSON": [sends("<html>"), malformed],
      empty: [sends(""), malformed],
      "no list": [sends("[]"), malformed],
      "no id": [sends('{"data": [{"id": 1}]}'), malformed],
      "long id": [sends(modelList("m".repeat(201))), malformed],
      "more pages": [sends('{"data": [], "has_more": true}'), malformed],
      "2,001 models": [sends(modelList(...Array(2001).fill("m"))), malformed],
      "over 8 MiB": [sends(modelList("m") + " ".repeat(8 << 20)), { cause: "too-large" }],
      "hang-up": [(response) => response.destroy(), { cause: "unreachable" }],
    };
    for (const [name, [respond, expected]] of Object.entries(cases)) {
      mock.respond = respond;
      const { status, body } = await attempt(server, [refresh()]);
      const { refusals, ...data } = body.data;
      assert.deepEqual(
        [status, body.code, data, keysOf(refusals)],
        [503, "CATALOG_REFRESH_FAILED", expected, ["provider/acme"]],
        name,
      );
    }
    assert.equal(target.connections, 0);
  });

  it("gets 10 seconds, and all calls of a batch 30, however many batches wait", async (test) => {
    const { mock, server } = await setUp(test);
    const slow = ["a", "b", "c", "d"];
    await server.apply(slow.map((name) => setProvider(name, `${mock.url}/slow`)));
    mock.respond = (response, request) => {
      if (request.url === "/slow/models") setTimeout(() => response.end(modelList()), 8000).unref();
    };
    const timed = async (changes) => {
      const start = performance.now();
      const { body } = await attempt(server, changes);
      assert.deepEqual([body.code, body.data.cause], ["CATALOG_REFRESH_FAILED", "unreachable"]);
      return { failed: body.failed.key, seconds: (performance.now() - start) / 1000 };
    };

    const first = [timed([refresh()]), timed(slow.map(refresh))];
    while (mock.requests.length < 2) await sleep(10);
    const crowd = Array.from({ length: 40 }, () => timed([refresh()]));
    const [silent, long, ...others] = await Promise.all([...first, ...crowd]);
    assert.ok(silent.seconds > 9 && silent.seconds < 15, `${silent.seconds} s`);
    assert.equal(long.failed, "provider/d");
    for (const { seconds } of [long, ...others]) assert.ok(seconds < 38, `${seconds} s`);
  });

  it("is barred once the operator no longer allows the provider's network", async (test) => {
    const { mock, server, serveArgs } = await setUp(test);
    await server.stop();
    serveArgs.splice(0, 2);
    await server.start();
    const { body } = await attempt(server, [refresh()]);
    assert.deepEqual([body.code, body.data.cause], ["CATALOG_REFRESH_FAILED", "barred"]);
    assert.equal(mock.connections, 0);
  });
});

describe("a batch with acts", () => {
  it("splits into applied, failed and skipped where an act fails", async (test) => {
    const { mock, server } = await setUp(test);
    const names = ["bad", "late", "old"];
    await server.apply(names.map((name) => setProvider(name, `${mock.url}/${name}`)));
    mock.respond = (response, request) =>
      response.writeHead(request.url === "/bad/models" ? 500 : 200).end(modelList("m"));

    const { body } = await attempt(server, [
      { kind: "provider", id: "old", op: "delete" },
      setColour("#112233"),
      refresh(),
      setProvider("new", mock.url),
      refresh("bad"),
      refresh("late"),
    ]);
    const applied = ["provider/acme", "provider/new"];
    const skipped = ["provider/late", "branding", "provider/old"];
    const [outcome, intent] = await newestEvents(server, 2);
    for (const report of [body, outcome]) {
      assert.deepEqual(keysOf(report.applied), applied);
      assert.deepEqual(
        [report.failed.key, report.failed.code],
        ["provider/bad", "CATALOG_REFRESH_FAILED"],
      );
      assert.deepEqual(keysOf(report.skipped), skipped);
    }
    assert.deepEqual(keysOf(intent.intended), [...applied, "provider/bad", ...skipped]);
    assert.deepEqual([intent.outcome, outcome.seq], ["stopped", body.seq]);
    assert.equal(mock.requests.length, 2);

    await assertSound(server);
    const providers = await stored(server, "provider");
    assert.deepEqual(
      providers.map((each) => each.id),
      ["acme", "bad", "late", "new", "old"],
    );
    assert.equal(providers[3].hash, body.applied[1].hash);
    assert.deepEqual(await stored(server, "branding"), []);
  });

  it("stores its sets with the outcome, while other writes go on", async (test) => {
    const { mock, server } = await setUp(test);
    const held = mock.hold();
    const waiting = attempt(server, [setColour("#112233"), refresh()]);
    const release = await held;

    assert.deepEqual(await stored(server, "branding"), []);
    assert.equal((await newestEvents(server, 1))[0].outcome, "unknown");
    const meanwhile = await server.apply([setProvider("acme", `${mock.url}/v2`)]);
    release();

    const { body } = await waiting;
    assert.deepEqual(keysOf(body.applied), ["provider/acme", "branding"]);
    assert.equal(body.applied[0].hash, meanwhile.applied[0].hash);
    assert.equal((await stored(server, "branding"))[0].revision, meanwhile.seq + 1);
    await assertSound(server);
  });

  it("stores none of its sets if one has gone stale meanwhile", async (test) => {
    const { mock, server } = await setUp(test);
    const held = mock.hold();
    const changes = [setProvider("new", mock.url), refresh(), setColour("#112233")];
    const waiting = attempt(server, changes);
    const release = await held;
    const meanwhile = await server.apply([setColour("#445566")]);
    release();

    const { body } = await waiting;
    assert.deepEqual(
      [body.code, keysOf(body.applied), body.failed.key, keysOf(body.skipped)],
      ["SETTINGS_STALE", ["provider/acme"], "branding", ["provider/new"]],
    );
    assert.equal(body.failed.currentHash, meanwhile.applied[0].hash);
    assert.equal((await stored(server, "branding"))[0].config.accentColor, "#445566");
    assert.equal((await stored(server, "provider")).length, 1);
    await assertSound(server);
  });

  it("records the act but stores nothing if its key is revoked meanwhile", async (test) => {
    const { mock, server } = await setUp(test);
    const { id, key } = await server.answer("create_key", { class: "agent", name: "brief" });
    const args = await planned(server, [refresh(), setColour("#112233")]);
    const held = mock.hold();
    const waiting = server.call("apply_settings", args, { key });
    const release = await held;
    await server.answer("revoke_key", { id });
    release();

    const { status, body } = await waiting;
    assert.deepEqual([status, body.failed.key], [403, "branding"]);
    const [outcome] = await newestEvents(server, 1);
    assert.deepEqual([outcome.actor.credential, keysOf(outcome.applied)], [id, ["provider/acme"]]);
    assert.deepEqual(await stored(server, "branding"), []);
    await assertSound(server);
  });

  it("calls once however often it is retried with its idempotency key", async (test) => {
    const { mock, server } = await setUp(test);
    const args = await planned(server, [refresh(), setColour("#112233")], { idempotencyKey: "k" });
    const held = mock.hold();
    const waiting = server.answer("apply_settings", args);
    const release = await held;

    const { body: during } = await server.call("apply_settings", args);
    assert.equal(during.code, "OUTCOME_UNKNOWN");
    const { body: other } = await server.call("apply_settings", { ...args, reason: "other" });
    assert.equal(other.code, "IDEMPOTENCY_CONFLICT");
    release();

    const first = await waiting;
    assert.equal(first.seq, during.data.intent + 1);
    assert.deepEqual(await server.answer("apply_settings", args), first);
    await assertSound(server);
    assert.deepEqual(await server.answer("apply_settings", args), first);
    assert.equal(mock.requests.length, 1);
  });

  it("is left as an intent with an unknown outcome by kill -9", async (test) => {
    const { mock, server } = await setUp(test);
    const args = await planned(server, [refresh(), setColour("#112233")], { idempotencyKey: "k" });
    const held = mock.hold();
    const lost = assert.rejects(server.call("apply_settings", args));
    await held;
    await server.stop("SIGKILL");
    await lost;
    await server.start();

    const [intent] = await newestEvents(server, 1);
    assert.deepEqual(
      [intent.type, intent.outcome, keysOf(intent.intended)],
      ["intent", "unknown", ["provider/acme", "branding"]],
    );
    assert.deepEqual(await stored(server, "branding"), []);
    const { body } = await server.call("apply_settings", args);
    assert.deepEqual([body.code, body.data.intent], ["OUTCOME_UNKNOWN", intent.seq]);
    assert.equal(mock.requests.length, 1);

    await server.answer("apply_settings", { ...args, idempotencyKey: "anew" });
    await assertSound(server);
  });

  it("is finished and answered when SIGTERM comes during the call", async (test) => {
    const { mock, server } = await setUp(test);
    const held = mock.hold();
    const waiting = attempt(server, [refresh(), setColour("#112233")]);
    const release = await held;
    const stopped = server.stop();
    await sleep(300);
    release();

    assert.equal((await waiting).status, 200);
    assert.equal(await stopped, 0);
    await server.start();
    const [outcome] = await newestEvents(server, 1);
    assert.deepEqual(keysOf(outcome.applied), ["provider/acme", "branding"]);
    await assertSound(server);
  });

  it("is finished when its caller has hung up and the server is stopping", async (test) => {
    const { mock, server } = await setUp(test);
    const args = await planned(server, [refresh(), setColour("#112233")]);
    const held = mock.hold();
    const caller = http.request(`${server.url}/v1/apply_settings`, {
      method: "POST",
      headers: { authorization: `Bearer ${server.ownerKey}`, "content-type": "application/json" },
    });
    caller.on("error", () => {}).end(JSON.stringify(args));
    const release = await held;
    caller.destroy();
    const stopped = server.stop();
    await sleep(300);
    release();

    assert.equal(await stopped, 0);
    await server.start();
    assert.equal((await stored(server, "branding")).length, 1);
  });
});
