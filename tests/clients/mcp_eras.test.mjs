// Both eras of MCP at one endpoint, message by message.
import assert from "node:assert/strict";
import { describe, it } from "node:test";

import {
  assertWireType,
  initializeRequest,
  legacy,
  legacyRequest,
  modern,
  modernMeta,
  modernRequest,
  postMcp,
} from "./support/mcp.mjs";
import { needsPublicData } from "./support/prerequisites.mjs";
import { serverForSuite, serverForTest } from "./support/server.mjs";

const eras = [
  { revision: modern, request: modernRequest },
  { revision: legacy, request: legacyRequest },
];
const getDocs = { name: "get_docs", arguments: {} };
const docsUri = "settled://docs/settings";

function assertError(response, { status, code, id = 1 }) {
  assert.deepEqual(
    { status: response.status, code: response.body?.error?.code, id: response.body?.id ?? null },
    { status, code, id },
    response.text,
  );
}

describe("results fit the published schemas", needsPublicData(), () => {
  const server = serverForSuite();
  const cases = [
    { method: "tools/list", type: "ListToolsResult" },
    { method: "resources/list", type: "ListResourcesResult" },
    { method: "resources/templates/list", type: "ListResourceTemplatesResult" },
    { method: "resources/read", params: { uri: docsUri }, type: "ReadResourceResult" },
    { method: "tools/call", params: getDocs, type: "CallToolResult" },
    { method: "tools/call", params: { name: "plan_settings" }, type: "CallToolResult" },
  ];

  for (const { revision, request } of eras) {
    for (const { method, params, type } of cases) {
      it(`${revision} ${method} ${params?.name ?? ""}`, async () => {
        const { body } = await postMcp(server, request(method, params));
        assertWireType(revision, "JSONRPCResultResponse", body);
        assertWireType(revision, type, body.result);
      });
    }
    it(`${revision} errors`, async () => {
      for (const message of [request("no/such"), request("tools/call", { name: "no_such" })]) {
        assertWireType(revision, "JSONRPCErrorResponse", (await postMcp(server, message)).body);
      }
    });
  }

  it("the opening of each era", async () => {
    const discovered = await postMcp(server, modernRequest("server/discover"));
    assertWireType(modern, "DiscoverResultResponse", discovered.body);
    const initialized = await postMcp(server, initializeRequest());
    assertWireType(legacy, "InitializeResult", initialized.body.result);
  });

  it("the errors of the modern era", async () => {
    const mismatch = await postMcp(server, modernRequest("tools/list"), { "mcp-method": "ping" });
    assertWireType(modern, "HeaderMismatchError", mismatch.body);
    const _meta = { ...modernMeta, "io.modelcontextprotocol/protocolVersion": "2099-01-01" };
    const unknown = await postMcp(server, modernRequest("tools/list", { _meta }));
    assertWireType(modern, "UnsupportedProtocolVersionError", unknown.body);
  });
});

describe("in either era", () => {
  const server = serverForSuite();

  for (const { revision, request } of eras) {
    it(`${revision}: ids come back as they were sent`, async () => {
      for (const id of [0, -7, 2 ** 53 - 1, "", 'a"ü']) {
        assert.equal((await postMcp(server, request("tools/list", {}, id))).body.id, id);
      }
    });

    it(`${revision}: a bad envelope is -32600`, async () => {
      const sound = request("tools/list");
      assertError(await postMcp(server, { ...sound, jsonrpc: "1.0" }), {
        status: 400,
        code: -32600,
      });
      for (const id of [null, 1.5, {}, true]) {
        assertError(await postMcp(server, { ...sound, id }), {
          status: 400,
          code: -32600,
          id: null,
        });
      }
    });

    it(`${revision}: an unknown tool or a bad cursor is -32602`, async () => {
      for (const message of [
        request("tools/call", { name: "no_such_tool" }),
        request("tools/call", { name: "get_docs", arguments: [] }),
        request("tools/list", { cursor: "made-up" }),
      ]) {
        assertError(await postMcp(server, message), { status: 200, code: -32602 });
      }
    });

    it(`${revision}: bad arguments are a result that the model sees`, async () => {
      const call = { name: "get_settings", arguments: { kinds: "governance" } };
      const { result } = (await postMcp(server, request("tools/call", call))).body;
      assert.equal(result.isError, true);
      assert.equal(JSON.parse(result.content[0].text).code, "INVALID_ARGUMENTS");
    });

    it(`${revision}: an unknown resource is named in the error`, async () => {
      const uri = "settled://docs/nothing";
      const response = await postMcp(server, request("resources/read", { uri }));
      assertError(response, { status: 200, code: revision === modern ? -32602 : -32002 });
      assert.equal(response.body.error.data.uri, uri);
    });

    it(`${revision}: a setting is a resource, however its key is escaped`, async () => {
      const read = async (key) =>
        (await postMcp(server, request("resources/read", { uri: `settled://settings/${key}` })))
          .body;
      for (const key of ["governance/password_policy", "governance%2Fpassword_policy"]) {
        assert.equal(JSON.parse((await read(key)).result.contents[0].text).config.minLength, 12);
      }
      for (const key of [
        "",
        "branding",
        "%",
        "%FF/x",
        "governance/%FF",
        "governance/%00",
        "nope/x",
      ]) {
        assert.equal((await read(key)).error.code, revision === modern ? -32602 : -32002, key);
      }
    });

    it(`${revision}: an unknown method is -32601`, async () => {
      const response = await postMcp(server, request("prompts/list"));
      assertError(response, { status: revision === modern ? 404 : 200, code: -32601 });
    });
  }

  it("bad JSON is -32700", async () => {
    for (const text of ["", "{", '{"jsonrpc":"2.0",}']) {
      assertError(await postMcp(server, text), { status: 400, code: -32700, id: null });
    }
  });

  it("arguments that cannot be stored are refused under the request's id", async () => {
    const call = '{"name":"get_docs","arguments":{"topic":"settings","topic":"history"}}';
    const text = `{"jsonrpc":"2.0","id":5,"method":"tools/call","params":${call}}`;
    const { body } = await postMcp(server, text);
    assert.equal(body.id, 5);
    assert.equal(JSON.parse(body.result.content[0].text).code, "INVALID_ARGUMENTS");
  });

  it("Host and Origin are checked before the token, and the token before the body", async () => {
    const status = async (headers) =>
      (await postMcp(server, "{", { authorization: undefined, ...headers })).status;
    assert.equal(await status({ host: "rebound.example" }), 403);
    assert.equal(await status({ origin: "https://rebound.example" }), 403);
    assert.equal(await status({ origin: "null" }), 403);
    assert.equal(await status({ origin: server.url }), 401);
  });

  it("a missing or bad token gets a challenge", async () => {
    const missing = await postMcp(server, initializeRequest(), { authorization: undefined });
    assert.equal(missing.status, 401);
    assert.match(missing.headers["www-authenticate"], /^Bearer/);
    assert.doesNotMatch(missing.headers["www-authenticate"], /invalid_token/);
    const bad = await postMcp(server, initializeRequest(), { authorization: "Bearer wrong" });
    assert.equal(bad.status, 401);
    assert.match(bad.headers["www-authenticate"], /error="invalid_token"/);
  });
});

describe("the modern era", () => {
  const server = serverForSuite();

  it("is discovered without a handshake", async () => {
    const { result } = (await postMcp(server, modernRequest("server/discover"))).body;
    assert.ok(result.supportedVersions.includes(modern));
    assert.ok(result.capabilities.tools && result.capabilities.resources);
    assert.equal(result._meta["io.modelcontextprotocol/serverInfo"].name, "settled");
  });

  it("lets no cache share what depends on the token", async () => {
    for (const message of [
      modernRequest("tools/list"),
      modernRequest("resources/read", { uri: docsUri }),
    ]) {
      const { result } = (await postMcp(server, message)).body;
      assert.equal(result.resultType, "complete");
      assert.equal(result.cacheScope, "private");
    }
  });

  it("needs each required key of _meta", async () => {
    for (const absent of Object.keys(modernMeta)) {
      const message = modernRequest("tools/list", {
        _meta: { ...modernMeta, [absent]: undefined },
      });
      const headers = { "mcp-protocol-version": modern, "mcp-method": "tools/list" };
      assertError(await postMcp(server, message, headers), { status: 400, code: -32602 });
    }
  });

  it("needs headers that mirror the body", async () => {
    const different = {
      "mcp-protocol-version": legacy,
      "mcp-method": "TOOLS/CALL",
      "mcp-name": "x",
    };
    for (const [name, wrong] of Object.entries(different)) {
      for (const value of [wrong, undefined]) {
        const response = await postMcp(server, modernRequest("tools/call", getDocs), {
          [name]: value,
        });
        assertError(response, { status: 400, code: -32020 });
      }
    }
  });

  it("decodes and trims mirrored headers", async () => {
    for (const name of [`=?base64?${btoa("get_docs")}?=`, "  get_docs "]) {
      const response = await postMcp(server, modernRequest("tools/call", getDocs), {
        "mcp-name": name,
      });
      assert.equal(response.body.result.isError, false, response.text);
    }
  });

  it("answers an unknown revision with the known ones", async () => {
    const _meta = { ...modernMeta, "io.modelcontextprotocol/protocolVersion": "2099-01-01" };
    const response = await postMcp(server, modernRequest("tools/list", { _meta }));
    assertError(response, { status: 400, code: -32022 });
    assert.equal(response.body.error.data.requested, "2099-01-01");
    assert.ok(response.body.error.data.supported.includes(modern));
  });

  it("has no handshake, ping or batch", async () => {
    for (const method of ["initialize", "ping", "logging/setLevel", "resources/subscribe"]) {
      assertError(await postMcp(server, modernRequest(method)), { status: 404, code: -32601 });
    }
    const batch = await postMcp(server, [modernRequest("tools/list")], {
      "mcp-protocol-version": modern,
    });
    assertError(batch, { status: 400, code: -32600, id: null });
  });

  it("is switched off by --legacy-mcp-only", async (test) => {
    const old = await serverForTest(test, { serveArgs: ["--legacy-mcp-only"] });
    assert.ok((await postMcp(old, modernRequest("server/discover"))).body.error);
    assert.equal((await postMcp(old, initializeRequest())).body.result.protocolVersion, legacy);
  });
});

describe("the legacy era", () => {
  const server = serverForSuite();
  const noHeader = { "mcp-protocol-version": undefined };

  it("echoes a known revision, and else offers the newest", async () => {
    const agreed = async (revision) =>
      (await postMcp(server, initializeRequest(revision), noHeader)).body.result.protocolVersion;
    for (const known of [legacy, "2025-06-18", "2025-03-26"])
      assert.equal(await agreed(known), known);
    assert.equal(await agreed("2024-01-01"), legacy);
  });

  it("answers ping", async () => {
    assert.deepEqual((await postMcp(server, legacyRequest("ping"))).body.result, {});
  });

  it("takes the batches of 2025-03-26", async () => {
    const notification = { jsonrpc: "2.0", method: "notifications/initialized" };
    const batch = [legacyRequest("ping", {}, "a"), notification, legacyRequest("no/such", {}, "b")];
    const { body } = await postMcp(server, batch, noHeader);
    assert.deepEqual(
      body.map(({ id, error }) => ({ id, code: error?.code })),
      [
        { id: "a", code: undefined },
        { id: "b", code: -32601 },
      ],
    );
    assert.equal((await postMcp(server, [notification], noHeader)).status, 202);
    assertError(await postMcp(server, [], noHeader), { status: 400, code: -32600, id: null });
  });
});
