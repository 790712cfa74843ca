// Settings for the console's tests and for its picture.
import assert from "node:assert/strict";

export const set = (kind, id, config) => ({ kind, id, op: "set", config });

export const serviceKind = set("kind", "service", {
  description: "Runtime limits of one service",
  schema: {
    type: "object",
    additionalProperties: false,
    required: ["replicas"],
    properties: {
      replicas: {
        type: "integer",
        minimum: 0,
        maximum: 100,
        description: "How many instances run.",
      },
      timeoutMs: { type: "integer", default: 2000 },
      tier: { enum: ["standard", "premium"] },
      team: { type: "string", "x-ref": "team" },
      token: { type: "string", "x-secret": true },
      notes: { type: ["string", "null"] },
      labels: { type: "object", additionalProperties: { type: "string" } },
      routes: { type: "array", items: { $ref: "#/$defs/route" } },
    },
    $defs: {
      route: {
        type: "object",
        additionalProperties: false,
        required: ["path"],
        properties: {
          path: { type: "string", pattern: "^/" },
          public: { type: "boolean", default: false },
          password: { type: "string" },
        },
      },
    },
  },
  effects: [
    { effect: "reduces-capacity", risk: "high", when: { path: "/replicas", change: "decreased" } },
  ],
});

export const rotatePasswords = set("governance", "password_policy", {
  minLength: 14,
  rotationDays: 90,
});

/** The arguments of apply_settings for `changes`, as of now. */
export async function batchOf(server, changes, note = {}) {
  const plan = await server.answer("plan_settings", { changes });
  assert.ok(plan.ok, JSON.stringify(plan));
  return {
    changes,
    expected: Object.fromEntries(plan.changes.map((each) => [each.key, each.currentHash])),
    ...note,
  };
}

/** Has a batch held. Gives `{proposal, url}`. */
export async function propose(server, changes, note, key = server.agentKey) {
  const { body } = await server.call("apply_settings", await batchOf(server, changes, note), {
    key,
  });
  assert.equal(body.code, "APPROVAL_REQUIRED", JSON.stringify(body));
  return body.data;
}

export async function configOf(server, kind, id) {
  const { resources } = await server.answer("get_settings", { kinds: [kind], ids: id && [id] });
  return resources[0]?.config;
}

/** Gives the link at which the new member chooses a password. */
export async function invite(server, id, role) {
  await server.apply([set("member", id, { email: `${id}@example.com`, role })]);
  return (await server.answer("invite_member", { member: `${id}@example.com` })).url;
}

/** The official MCP client, connected with the agent's key. */
export async function connectAgent(server) {
  const { Client } = await import("@modelcontextprotocol/sdk/client/index.js");
  const { StreamableHTTPClientTransport } =
    await import("@modelcontextprotocol/sdk/client/streamableHttp.js");
  const client = new Client({ name: "settled-tests", version: "1" });
  const requestInit = { headers: { Authorization: `Bearer ${server.agentKey}` } };
  await client.connect(
    new StreamableHTTPClientTransport(new URL(`${server.url}/mcp`), { requestInit }),
  );
  return {
    apply: async (batch) =>
      JSON.parse(
        (await client.callTool({ name: "apply_settings", arguments: batch })).content[0].text,
      ),
    close: () => client.close(),
  };
}
