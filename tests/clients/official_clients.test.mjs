// The main job, done by the official TypeScript clients in each era and over each transport.
import assert from "node:assert/strict";
import { describe, it } from "node:test";

import { assertValid, legacy, modern } from "./support/mcp.mjs";
import { needsNode } from "./support/prerequisites.mjs";
import { program } from "./support/program.mjs";
import { serverForTest } from "./support/server.mjs";

const clientInfo = { name: "settled-tests", version: "1" };
const owner = "ada@example.com";

// Loaded on demand: a library may need a newer Node.js than the one that skips its tests.
async function sdk1() {
  const { Client } = await import("@modelcontextprotocol/sdk/client/index.js");
  return {
    client: new Client(clientInfo),
    ...(await import("@modelcontextprotocol/sdk/client/streamableHttp.js")),
    ...(await import("@modelcontextprotocol/sdk/client/stdio.js")),
  };
}

async function client2() {
  const library = await import("@modelcontextprotocol/client");
  return {
    client: new library.Client(clientInfo, { versionNegotiation: { mode: { pin: modern } } }),
    StreamableHTTPClientTransport: library.StreamableHTTPClientTransport,
    ...(await import("@modelcontextprotocol/client/stdio")),
  };
}

const overHttp = (library, server, key) =>
  new library.StreamableHTTPClientTransport(new URL(`${server.url}/mcp`), {
    requestInit: { headers: { Authorization: `Bearer ${key}` } },
  });

const overStdio = (library, server, key) =>
  new library.StdioClientTransport({
    command: program,
    args: ["mcp"],
    env: server.environment(key),
  });

const setups = [
  { name: `sdk 1.x, ${legacy}, over HTTP`, load: sdk1, transport: overHttp, node: 18 },
  { name: `sdk 1.x, ${legacy}, over stdio`, load: sdk1, transport: overStdio, node: 18 },
  { name: `client 2.x, ${modern}, over HTTP`, load: client2, transport: overHttp, node: 20 },
  { name: `client 2.x, ${modern}, over stdio`, load: client2, transport: overStdio, node: 20 },
];

/** A client on a new ledger. Its `call` holds answers and refusals to the tool's own schema. */
async function connect(test, { load, transport }, keyName = "agentKey") {
  const server = await serverForTest(test, { initArgs: ["--owner", owner] });
  const library = await load();
  const { client } = library;
  test.after(() => client.close());
  await client.connect(transport(library, server, server[keyName]));
  const { tools } = await client.listTools();

  async function call(name, args) {
    const result = await client.callTool({ name, arguments: args });
    const answer = JSON.parse(result.content[0].text);
    assert.equal(result.isError, typeof answer.error === "string");
    const { outputSchema, annotations } = tools.find((tool) => tool.name === name);
    assert.equal(outputSchema !== undefined, annotations.readOnlyHint);
    assert.deepEqual(
      result.structuredContent,
      outputSchema && !result.isError ? answer : undefined,
    );
    if (outputSchema) assertValid(outputSchema, answer);
    return answer;
  }
  return { server, client, tools, call };
}

for (const setup of setups) {
  describe(setup.name, needsNode(setup.node), () => {
    for (const keyName of ["agentKey", "ownerKey"]) {
      it(`reads, plans, applies and looks back with the ${keyName}`, async (test) => {
        const { call, server } = await connect(test, setup, keyName);
        const key = "governance/password_policy";
        const policy = { kinds: ["governance"], ids: ["password_policy"] };

        const first = await call("get_settings", policy);
        const [old] = first.resources;
        assert.equal(old.key, key);
        assert.equal(old.config.rotationDays, 0);

        const config = { ...old.config, rotationDays: 90 };
        const changes = [{ kind: "governance", id: "password_policy", op: "set", config }];
        const diff = [{ path: "/rotationDays", before: 0, after: 90 }];
        const plan = await call("plan_settings", { changes });
        assert.equal(plan.ok, true);
        assert.equal(plan.risk, "critical");
        const [entry] = plan.changes;
        assert.equal(entry.action, "update");
        assert.equal(entry.currentHash, old.hash);
        assert.deepEqual(entry.diff, diff);
        assert.deepEqual(entry.effects, ["may-lock-out-members"]);
        assert.equal(entry.risk, "critical");

        const batch = { changes, expected: { [key]: old.hash }, reason: "Audit finding 7" };
        const held = await call("apply_settings", batch);
        assert.equal(held.code, "APPROVAL_REQUIRED");
        const decision = { id: held.data.proposal, decision: "approve" };
        assert.equal((await call("list_proposals", { id: decision.id })).proposals.length, 1);
        await server.answer("decide_proposal", decision);
        const done = await call("apply_settings", batch);
        assert.equal(done.applied[0].action, "update");
        const [current] = (await call("get_settings", policy)).resources;
        assert.deepEqual(current.config, config);
        assert.equal(current.hash, done.applied[0].hash);

        const stale = await call("apply_settings", { ...batch, reason: "Once more" });
        assert.equal(stale.code, "SETTINGS_STALE");
        assert.equal(stale.data.currentHash, current.hash);

        const past = await call("get_settings", { ...policy, at: first.seq });
        assert.deepEqual(past.resources, [old]);

        const [stopped, applied] = (await call("get_history", { key })).events;
        assert.deepEqual(stopped.failed, { key, code: "SETTINGS_STALE" });
        assert.equal(applied.seq, done.seq);
        assert.equal(applied.actor.email, owner);
        assert.equal(applied.actor.class, "agent");
        assert.equal(applied.via, "mcp");
        assert.equal(applied.reason, batch.reason);
        assert.deepEqual(applied.applied[0].diff, diff);
      });
    }

    it("gets answers and refusals that fit the schema of every tool", async (test) => {
      const { call, tools } = await connect(test, setup);
      const branding = (config) => ({ kind: "branding", op: "set", config });
      const good = [branding({ accentColor: "#0055ff" })];
      const bad = [branding({ accentColor: 7 }), { kind: "governance", op: "set", config: {} }];
      const login = [{ kind: "governance", id: "login_policy", op: "set", config: {} }];
      const expected = { "governance/login_policy": null };
      const { data: held } = await call("apply_settings", { changes: login, expected });
      const served = {
        list_proposals: [{}, { status: "pending" }],
        withdraw_proposal: [{ id: held.proposal }],
        get_settings: [{}, { kinds: ["governance", "branding", "member"] }],
        plan_settings: [{ changes: good }, { changes: bad }],
        apply_settings: [{ changes: good, expected: { branding: null } }],
        get_docs: [{}, { topic: "history" }],
        get_history: [{}, { limit: 1 }],
        diff_settings: [{ from: 0 }],
        blame_setting: [{ key: "governance/password_policy" }],
        plan_revert: [{ to: 2 }, { undo: [1, 2] }],
        get_activity: [{}],
        get_kind: [{ kind: "governance" }],
        get_checkpoint: [{}],
        get_proof: [{ seq: 1 }, { fromSize: 1 }],
      };
      assert.deepEqual(tools.map((tool) => tool.name).sort(), Object.keys(served).sort());

      const stopped = await call("apply_settings", {
        changes: [bad[0]],
        expected: { branding: null },
      });
      assert.equal(stopped.code, "SETTINGS_INVALID");
      for (const { name } of tools) {
        for (const args of served[name]) assert.equal((await call(name, args)).error, undefined);
        assert.equal((await call(name, { unheardOf: 1 })).code, "INVALID_ARGUMENTS");
      }
    });

    it("reads the docs as resources, and is told of an unknown tool", async (test) => {
      const { client, call } = await connect(test, setup);
      const uri = "settled://docs/settings";
      const { resources } = await client.listResources();
      assert.ok(resources.some((resource) => resource.uri === uri));
      const { contents } = await client.readResource({ uri });
      assert.equal(contents[0].text, (await call("get_docs", {})).docs);
      await assert.rejects(client.callTool({ name: "no_such_tool", arguments: {} }), {
        code: -32602,
      });
    });
  });
}
