// What real MCP clients have tripped over, though the specification allows it.
import assert from "node:assert/strict";
import { describe, it } from "node:test";

import { exchange } from "./support/http.mjs";
import { headersFor, initializeRequest, legacyRequest, postMcp } from "./support/mcp.mjs";
import { serverForSuite, serverForTest } from "./support/server.mjs";

/** Yields a schema and every schema inside it, each with its path. */
function* subschemas(schema, path) {
  yield { schema, path };
  for (const [name, inner] of Object.entries(schema.properties ?? {})) {
    yield* subschemas(inner, `${path}.${name}`);
  }
  for (const keyword of ["items", "additionalProperties"]) {
    if (typeof schema[keyword] === "object") yield* subschemas(schema[keyword], `${path}.*`);
  }
  for (const keyword of ["anyOf", "oneOf", "allOf"]) {
    for (const inner of schema[keyword] ?? []) yield* subschemas(inner, path);
  }
}

describe("the list of tools", () => {
  const server = serverForSuite();
  const list = async () => (await postMcp(server, legacyRequest("tools/list"))).body.result;

  it("is one page in a stable order, and starts with a harmless tool", async () => {
    const listed = await list();
    assert.ok(!("nextCursor" in listed));
    assert.deepEqual(await list(), listed);
    assert.equal(listed.tools[0].annotations.readOnlyHint, true);
  });

  it("leaves out what no agent can call", async () => {
    const names = (await list()).tools.map((tool) => tool.name);
    assert.ok(!names.includes("create_key") && !names.includes("create_tenant"), `${names}`);
  });

  it("has plain names, short descriptions and all four hints", async () => {
    for (const { name, description, annotations } of (await list()).tools) {
      assert.match(name, /^[a-z0-9_]{1,40}$/);
      assert.ok(description.length > 0 && description.length < 2048, name);
      for (const hint of ["readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint"]) {
        assert.equal(typeof annotations[hint], "boolean", `${name} ${hint}`);
      }
    }
    const { instructions } = (await postMcp(server, initializeRequest())).body.result;
    assert.ok(instructions.length < 2048);
  });

  it("has schemas with plain object roots and nothing that a client refuses", async () => {
    for (const { name, inputSchema, outputSchema } of (await list()).tools) {
      for (const root of [inputSchema, outputSchema].filter(Boolean)) {
        assert.equal(root.type, "object", name);
        assert.ok(!root.oneOf && !root.anyOf && !root.allOf && !root.$schema, name);
        for (const { schema, path } of subschemas(root, name)) {
          assert.equal(typeof schema, "object", path);
          assert.ok(!schema.$ref && !schema["x-mcp-header"] && schema.required !== null, path);
          assert.doesNotMatch(schema.pattern ?? "", /\(\?<?[=!]/, path);
          if ([schema.type].flat().includes("array")) assert.ok(schema.items, path);
        }
      }
    }
  });

  it("types every argument, so that none arrives as a string", async () => {
    for (const { name, inputSchema } of (await list()).tools) {
      for (const { schema, path } of subschemas(inputSchema, name)) {
        assert.ok(schema.type ?? schema.anyOf, path);
      }
    }
  });
});

describe("the endpoint", () => {
  const server = serverForSuite({ serveArgs: ["--allow-origin", "https://client.example"] });
  const ping = legacyRequest("ping");

  it("reads an empty cursor or filter as absent", async () => {
    for (const call of [
      { name: "get_settings", arguments: { kinds: ["governance"], cursor: "", at: "" } },
      { name: "get_history", arguments: { key: "", kind: "", via: "", from: "", cursor: "" } },
      { name: "get_docs", arguments: { topic: "" } },
    ]) {
      const response = await postMcp(server, legacyRequest("tools/call", call));
      assert.equal(response.body.result.isError, false, response.text);
    }
    assert.ok((await postMcp(server, legacyRequest("tools/list", { cursor: "" }))).body.result);
  });

  it("answers JSON when Accept is absent or has one type", async () => {
    for (const accept of [undefined, "application/json", "*/*"]) {
      assert.deepEqual((await postMcp(server, ping, { accept })).body.result, {});
    }
    assert.equal((await postMcp(server, ping, { accept: "text/event-stream" })).status, 200);
  });

  it("answers a notification with an empty 202", async () => {
    for (const method of ["notifications/initialized", "notifications/unheard_of"]) {
      const { status, text } = await postMcp(server, { jsonrpc: "2.0", method });
      assert.deepEqual({ status, text }, { status: 202, text: "" });
    }
  });

  it("answers GET and DELETE with 405", async () => {
    const headers = headersFor(ping, server.ownerKey);
    for (const method of ["GET", "DELETE"]) {
      assert.equal((await exchange(`${server.url}/mcp`, { method, headers })).status, 405);
    }
  });

  it("is lenient about a legacy version header", async () => {
    for (const revision of [undefined, "2025-06-18", "2024-11-05"]) {
      const response = await postMcp(server, ping, { "mcp-protocol-version": revision });
      assert.deepEqual(response.body.result, {}, response.text);
    }
  });

  it("accepts an origin that the operator lists, and no lookalike", async () => {
    const status = async (origin) => (await postMcp(server, ping, { origin })).status;
    assert.equal(await status("https://client.example"), 200);
    assert.equal(await status("https://client.example.test"), 403);
  });

  it("serves /mcp/ without a redirect", async () => {
    assert.deepEqual((await postMcp(server, ping, {}, "/mcp/")).body.result, {});
  });

  it("answers other well-known paths with a JSON 404, not a 401", async () => {
    const response = await exchange(`${server.url}/.well-known/unheard-of`, { method: "GET" });
    assert.equal(response.status, 404);
    assert.equal(typeof response.body.error, "string");
  });

  it("issues no session, so a client outlives a restart", async (test) => {
    const own = await serverForTest(test);
    assert.equal((await postMcp(own, initializeRequest())).headers["mcp-session-id"], undefined);
    await own.stop();
    await own.start();
    const response = await postMcp(own, legacyRequest("tools/list"), { "mcp-session-id": "old" });
    assert.ok(response.body.result.tools.length > 0);
  });
});
