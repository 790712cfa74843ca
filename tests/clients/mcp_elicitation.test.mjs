// A held call sends the user of a client that declares URL elicitation to the approval page.
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { setPasswordPolicy } from "./support/changes.mjs";
import { listenForTest } from "./support/http.mjs";
import {
  initializeRequest,
  legacy,
  legacyRequest,
  modern,
  modernMeta,
  modernRequest,
  postMcp,
} from "./support/mcp.mjs";
import { needsNode } from "./support/prerequisites.mjs";
import { program } from "./support/program.mjs";
import { serverForTest } from "./support/server.mjs";

const clientInfo = { name: "settled-tests", version: "1" };
const opensUrls = { elicitation: { url: {} } };

async function sdk1(capabilities, onElicit) {
  const { Client } = await import("@modelcontextprotocol/sdk/client/index.js");
  const { ElicitRequestSchema } = await import("@modelcontextprotocol/sdk/types.js");
  const client = new Client(clientInfo, { capabilities });
  client.setRequestHandler(ElicitRequestSchema, onElicit);
  return {
    client,
    ...(await import("@modelcontextprotocol/sdk/client/streamableHttp.js")),
    ...(await import("@modelcontextprotocol/sdk/client/stdio.js")),
  };
}

const client2 = (options) => async (capabilities, onElicit) => {
  const { Client, StreamableHTTPClientTransport } = await import("@modelcontextprotocol/client");
  const client = new Client(clientInfo, { capabilities, ...options });
  client.setRequestHandler("elicitation/create", onElicit);
  const stdio = await import("@modelcontextprotocol/client/stdio");
  return { client, StreamableHTTPClientTransport, ...stdio };
};

const libraries = {
  [`sdk 1.x, ${legacy}`]: sdk1,
  [`client 2.x, ${legacy}`]: client2({}),
  [`client 2.x, ${modern}`]: client2({ versionNegotiation: { mode: { pin: modern } } }),
};

const transports = {
  HTTP: (library, server) =>
    new library.StreamableHTTPClientTransport(new URL(`${server.url}/mcp`), {
      requestInit: { headers: { Authorization: `Bearer ${server.agentKey}` } },
    }),
  stdio: (library, server) =>
    new library.StdioClientTransport({
      command: program,
      args: ["mcp"],
      env: server.environment(server.agentKey),
    }),
};

/** The params of a tools/call that change control holds. */
async function heldCall(server, changes = [setPasswordPolicy({ rotationDays: 90 })], more = {}) {
  const [{ key, currentHash }] = (await server.answer("plan_settings", { changes })).changes;
  return { name: "apply_settings", arguments: { changes, expected: { [key]: currentHash }, ...more } };
}

const proposalsOf = async (server) => (await server.answer("list_proposals")).proposals;

async function decide(server, decision) {
  const [{ id }] = await proposalsOf(server);
  return server.call("decide_proposal", { id, decision, comment: "Seen" });
}

/** `user` answers each elicitation, and is given the server and a list for what it goes on to do. */
async function connect(test, { load, transport, capabilities = opensUrls, serveArgs }, user) {
  const server = await serverForTest(test, { serveArgs });
  const asked = [];
  const doings = [];
  const library = await load(capabilities, async ({ params }) => {
    asked.push(params);
    return { action: await user(server, doings) };
  });
  test.after(() => library.client.close());
  await library.client.connect(transport(library, server));
  const call = async (params) => {
    const result = await library.client.callTool(params ?? (await heldCall(server)));
    await Promise.all(doings);
    return JSON.parse(result.content[0].text);
  };
  return { server, asked, call };
}

const acceptsThen = (act) => (server, doings) => {
  doings.push(sleep(400).then(() => act(server)));
  return "accept";
};

for (const [name, load] of Object.entries(libraries)) {
  for (const [over, transport] of Object.entries(transports)) {
    describe(`${name}, over ${over}`, { ...needsNode(20), concurrency: 4 }, () => {
      const setup = { load, transport };

      it("gets the result once a person approves, for one apply of its budget", async (test) => {
        const user = acceptsThen((server) => decide(server, "approve"));
        const { server, asked, call } = await connect(test, setup, user);
        const config = { agentAppliesPerMinute: 1, agentApplyBurst: 1 };
        await server.apply([{ kind: "limits", op: "set", config }]);
        const answer = await call();
        const [proposal] = await proposalsOf(server);
        assert.deepEqual([answer.applied[0].action, answer.seq], ["update", proposal.appliedSeq]);
        assert.deepEqual(
          asked.map(({ mode, url }) => [mode, url]),
          [["url", proposal.url]],
        );
      });

      it("learns of a rejection, also after a restart since it connected", async (test) => {
        const user = acceptsThen((server) => decide(server, "reject"));
        const { server, call } = await connect(test, setup, user);
        await server.stop();
        await server.start(new URL(server.url).port);
        const { code, data } = await call();
        assert.deepEqual([code, data.comment], ["PROPOSAL_REJECTED", "Seen"]);
      });

      it("gets the link when its user declines or cancels, and nothing is decided", async (test) => {
        const actions = ["decline", "cancel"];
        const { server, asked, call } = await connect(test, setup, () => actions.shift());
        for (const count of [1, 2]) {
          const { code, data } = await call();
          assert.deepEqual([code, data.url, asked.length], ["APPROVAL_REQUIRED", asked[0].url, count]);
        }
        assert.deepEqual((await proposalsOf(server)).map(({ status }) => status), ["pending"]);
      });

      it("gets the link when the server stops while it waits", async (test) => {
        const { call } = await connect(test, setup, acceptsThen((server) => server.stop()));
        assert.equal((await call()).code, "APPROVAL_REQUIRED");
      });

      it("is not asked if it declares only forms", async (test) => {
        const capabilities = { elicitation: {} };
        const { asked, call } = await connect(test, { ...setup, capabilities }, () => "accept");
        assert.deepEqual([(await call()).code, asked], ["APPROVAL_REQUIRED", []]);
      });
    });
  }
}

describe("the wait for a decision", { ...needsNode(20), concurrency: true }, () => {
  for (const [name, load] of Object.entries(libraries)) {
    const setup = { load, transport: transports.HTTP };

    it(`ends in the link before ${name} gives up: accepting approves nothing`, async (test) => {
      const { server, asked, call } = await connect(test, setup, () => "accept");
      assert.deepEqual([(await call()).code, asked.length], ["APPROVAL_REQUIRED", 1]);
      assert.equal((await proposalsOf(server))[0].approvalsGiven, 0);
    });

    it(`gives ${name} the result if the approval comes before the accept`, async (test) => {
      const user = async (server) => (await decide(server, "approve")) && "accept";
      const { server, call } = await connect(test, setup, user);
      const answer = await call(await heldCall(server, undefined, { idempotencyKey: "once" }));
      assert.equal(answer.applied[0].action, "update");
    });

    it(`gives ${name} the outcome of an approved act`, async (test) => {
      const baseUrl = await listenForTest(test, (_request, response) =>
        setTimeout(() => response.end('{"data": [{"id": "m1"}]}'), 500),
      );
      const serveArgs = ["--allow-outbound", "127.0.0.1"];
      const user = acceptsThen((server) => decide(server, "approve"));
      const { server, call } = await connect(test, { ...setup, serveArgs }, user);
      const provider = { kind: "provider", id: "acme" };
      const config = {
        name: "acme",
        displayName: "Acme",
        apiFormat: "openai",
        baseUrl,
        catalog: { source: "models-endpoint" },
        auth: [{ method: "env" }],
      };
      await server.apply([
        { ...provider, op: "set", config },
        { kind: "change-control", op: "set", config: { rules: [{ classes: ["agent"] }] } },
      ]);
      const act = { ...provider, op: "act", act: "refresh-catalogs" };
      const answer = await call(await heldCall(server, [act]));
      assert.deepEqual(answer.applied[0].result, { models: ["m1"] });
    });
  }
});

describe("elicitation on the wire", () => {
  const _meta = { ...modernMeta, "io.modelcontextprotocol/clientCapabilities": opensUrls };
  const codeOf = ({ result }) => JSON.parse(result.content[0].text).code;

  it("takes a requestState only for its own call and key, and never asks twice", async (test) => {
    const server = await serverForTest(test);
    const post = async (params, headers) =>
      (await postMcp(server, modernRequest("tools/call", { ...params, _meta }), headers)).body;
    const call = await heldCall(server);
    const other = await heldCall(server, [setPasswordPolicy({ rotationDays: 30 })]);
    const { resultType, requestState } = (await post(call)).result;
    assert.equal(resultType, "input_required");

    const inputResponses = { approval: { action: "accept" } };
    assert.equal(codeOf(await post({ ...call, requestState })), "APPROVAL_REQUIRED");
    assert.equal(codeOf(await post({ ...call, inputResponses })), "APPROVAL_REQUIRED");
    const forged = { ...call, inputResponses, requestState: `1${requestState}` };
    assert.equal(codeOf(await post(forged)), "APPROVAL_REQUIRED");

    await decide(server, "approve");
    const retry = { inputResponses, requestState };
    assert.equal(codeOf(await post({ ...other, ...retry })), "SETTINGS_STALE");
    const asAgent = { authorization: `Bearer ${server.agentKey}` };
    assert.equal(codeOf(await post({ ...call, ...retry }, asAgent)), "SETTINGS_STALE");
  });

  it("needs a session that this server issued, and is left out of a batch", async (test) => {
    const server = await serverForTest(test);
    const sessionFor = async (revision) => {
      const request = initializeRequest(revision);
      request.params.capabilities = opensUrls;
      return (await postMcp(server, request)).headers["mcp-session-id"];
    };
    assert.equal(await sessionFor("2025-06-18"), undefined);
    const session = await sessionFor(legacy);
    const call = legacyRequest("tools/call", await heldCall(server));
    const forged = await postMcp(server, call, { "mcp-session-id": `0${session}` });
    assert.equal(codeOf(forged.body), "APPROVAL_REQUIRED");
    const batch = await postMcp(server, [call], { "mcp-session-id": session });
    assert.equal(codeOf(batch.body[0]), "APPROVAL_REQUIRED");
  });

  it("does not call withdraw_proposal open-world", async (test) => {
    const server = await serverForTest(test);
    const { tools } = (await postMcp(server, legacyRequest("tools/list"))).body.result;
    const isOpen = (name) => tools.find((tool) => tool.name === name).annotations.openWorldHint;
    assert.deepEqual([isOpen("withdraw_proposal"), isOpen("apply_settings")], [false, true]);
  });
});
