import assert from "node:assert/strict";
import { describe, it } from "node:test";

import { noteKind, setNote } from "./support/changes.mjs";
import { exchange } from "./support/http.mjs";
import { serverForSuite, serverForTest } from "./support/server.mjs";

function assertRefusal(response, status, code) {
  assert.equal(response.status, status, response.text);
  if (code) assert.equal(response.body.code, code);
  for (const name of ["error", "code", "hint", "category"]) assert.match(response.body[name], /\w/);
  assert.equal(typeof response.body.retryable, "boolean");
  assert.equal(response.body.requestId, response.headers["x-request-id"]);
}

const creating = (id, config = {}) => ({
  changes: [setNote(id, config)],
  expected: { [`note/${id}`]: null },
});

describe("REST", () => {
  const server = serverForSuite();
  const get = (path, headers = {}) =>
    exchange(server.url + path, {
      method: "GET",
      headers: { authorization: `Bearer ${server.ownerKey}`, ...headers },
    });
  const write = (id, config) => server.apply([noteKind, setNote(id, config)]);

  it("gives each refusal its status, in one shape", async () => {
    await write("taken", {});
    const badMember = {
      changes: [{ kind: "member", id: "m-1", op: "set", config: {} }],
      expected: { "member/m-1": null },
    };
    assertRefusal(await server.call("get_settings", { kind: 1 }), 400, "INVALID_ARGUMENTS");
    assertRefusal(await server.call("get_settings", {}, { key: "wrong" }), 401, "INVALID_KEY");
    assertRefusal(await server.call("create_key", {}, { key: server.agentKey }), 403, "FORBIDDEN");
    assertRefusal(await server.call("get_nothing"), 404, "NOT_FOUND");
    assertRefusal(await get("/v1/settings/note/absent"), 404);
    assertRefusal(await server.call("apply_settings", creating("taken")), 409, "SETTINGS_STALE");
    assertRefusal(await server.call("apply_settings", badMember), 422, "SETTINGS_INVALID");
  });

  it("says which scheme and which method to use", async () => {
    const keyless = await get("/v1/settings/note/a", { authorization: undefined });
    assertRefusal(keyless, 401);
    assert.match(keyless.headers["www-authenticate"], /^Bearer /);
    const got = await get("/v1/get_settings");
    assertRefusal(got, 405, "METHOD_NOT_ALLOWED");
    assert.equal(got.headers.allow, "POST");
  });

  it("answers a refused plan with 200", async () => {
    const changes = [{ kind: "member", id: "m-1", op: "set", config: {} }];
    assert.equal((await server.answer("plan_settings", { changes })).ok, false);
  });

  it("tells an agent over its budget when to come back", async () => {
    let response;
    for (let i = 0; i < 200 && response?.status !== 429; i++) {
      response = await server.call("apply_settings", creating("taken"), { key: server.agentKey });
    }
    assertRefusal(response, 429);
    assert.equal(response.body.retryable, true);
    assert.match(response.headers["retry-after"], /^[1-9]\d*$/);
  });

  it("answers 304 while the ETag holds, and not after A, B, A", async () => {
    await write("prod/api", { value: "A" });
    const first = await get("/v1/settings/note/prod/api");
    assert.deepEqual(first.body.config, { value: "A" });
    assert.equal(first.headers.etag, `"${first.body.hash}"`);
    const known = { "if-none-match": first.headers.etag };
    const again = await get("/v1/settings/note%2Fprod%2Fapi", known);
    assert.deepEqual([again.status, again.text, again.headers.etag], [304, "", first.headers.etag]);
    await write("prod/api", { value: "B" });
    await write("prod/api", { value: "A" });
    assert.equal((await get("/v1/settings/note/prod/api", known)).status, 200);
  });

  it("reads the past at a sequence number or a time", async () => {
    const { seq } = await write("past", { value: 1 });
    await write("past", { value: 2 });
    const at = (point) => get(`/v1/settings/note/past?at=${point}`);
    assert.equal((await at(seq)).body.config.value, 1);
    assert.equal((await at("2200-01-01T00:00:00+01:00")).body.config.value, 2);
    assertRefusal(await at(seq - 1), 404);
    assertRefusal(await at(seq + 2), 400, "INVALID_ARGUMENTS");
    assertRefusal(await at("yesterday"), 400, "INVALID_ARGUMENTS");
    assertRefusal(await get(`/v1/settings/note/past?as=${seq}`), 400, "INVALID_ARGUMENTS");
  });

  it("refuses keys and points that are not text", async () => {
    for (const rest of ["", "/", "%", "%00", "note/%ff", "%ff%fe/a", "note/past?at=%ff", "a?%"]) {
      const response = await get(`/v1/settings/${rest}`);
      assertRefusal(response, response.status === 404 ? 404 : 400);
      assert.ok(!response.text.includes("\ufffd"), response.text);
    }
  });

  it("repeats the first answer for an Idempotency-Key, and appends nothing", async () => {
    await server.apply([noteKind]);
    const send = (args) =>
      server.call("apply_settings", args, { headers: { "idempotency-key": "deploy-1" } });
    const first = await send(creating("once"));
    assert.equal(first.status, 200);
    assert.equal((await send(creating("once"))).text, first.text);
    assertRefusal(await send(creating("twice")), 409, "IDEMPOTENCY_CONFLICT");
    assertRefusal(await send({ ...creating("once"), idempotencyKey: "other" }), 400);
    assert.equal((await server.answer("get_settings")).seq, first.body.seq);
  });

  it("describes, without a key, calls that all exist", async () => {
    const { body } = await get("/openapi.json", { authorization: undefined });
    assert.equal(body.openapi, "3.1.0");
    assert.ok(body.paths["/v1/settings/{key}"].get && body.paths["/v1/apply_settings"].post);
    for (const { post } of Object.values(body.paths).filter((path) => path.post)) {
      assert.equal(post.requestBody.content["application/json"].schema.type, "object");
      assertRefusal(await server.call(post.operationId, { unheard: 1 }), 400, "INVALID_ARGUMENTS");
    }
  });

  it("logs the request id of applies and refusals, and no key", async (test) => {
    const logged = await serverForTest(test);
    const args = { changes: [noteKind], expected: { "kind/note": null } };
    const applied = await logged.call("apply_settings", args);
    const refused = await logged.call("get_settings", {}, { key: `${logged.ownerKey}x` });
    await logged.stop();
    const id = (response) => response.headers["x-request-id"];
    assert.match(logged.log, new RegExp(`request=${id(applied)} .*call=apply_settings result=ok`));
    assert.match(logged.log, new RegExp(`request=${id(refused)} .*result=INVALID_KEY`));
    assert.ok(!logged.log.includes(logged.ownerKey));
  });
});
