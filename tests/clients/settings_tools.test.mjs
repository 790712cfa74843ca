// How MCP carries the four settings tools: annotations, `isError` and `structuredContent`.
import assert from "node:assert/strict";
import { describe, it } from "node:test";

import { legacyRequest, postMcp } from "./support/mcp.mjs";
import { serverForSuite } from "./support/server.mjs";

describe("the settings tools over MCP", () => {
  const server = serverForSuite();
  const ask = async (method, params) => (await postMcp(server, legacyRequest(method, params))).body;
  const call = async (name, args) => (await ask("tools/call", { name, arguments: args })).result;
  const changes = [{ kind: "branding", op: "set", config: {} }];

  it("have their annotations and client hints", async () => {
    const hints = (reads) => ({
      readOnlyHint: reads,
      destructiveHint: !reads,
      idempotentHint: reads,
      openWorldHint: !reads,
    });
    const promised = {
      get_settings: [hints(true), { "anthropic/maxResultSizeChars": 250000 }],
      plan_settings: [hints(true), undefined],
      get_docs: [hints(true), { "anthropic/maxResultSizeChars": 100000 }],
      apply_settings: [hints(false), { "anthropic/requiresUserInteraction": true }],
    };
    const { tools } = (await ask("tools/list")).result;
    for (const [name, expected] of Object.entries(promised)) {
      const tool = tools.find((each) => each.name === name);
      const { title, ...annotations } = tool.annotations;
      assert.deepEqual([annotations, tool._meta], expected, name);
    }
  });

  it("are no error when only a part is refused, and only those that read add structure", async () => {
    const plan = await call("plan_settings", { changes: [{ ...changes[0], config: { x: 1 } }] });
    const read = await call("get_settings", { kinds: ["task-instructions"] });
    const applied = await call("apply_settings", { changes, expected: { branding: null } });
    assert.equal(plan.structuredContent.ok, false);
    assert.equal(read.structuredContent.refused.length, 1);
    assert.deepEqual([applied.isError, applied.structuredContent], [false, undefined]);
    for (const result of [plan, read]) {
      assert.equal(result.isError, false);
      assert.deepEqual(result.structuredContent, JSON.parse(result.content[0].text));
    }
  });

  it("refuse with a result that has no structure, and not with a JSON-RPC error", async () => {
    for (const [expected, code] of [
      [{}, "INVALID_ARGUMENTS"],
      [{ branding: "old" }, "SETTINGS_STALE"],
    ]) {
      const result = await call("apply_settings", { changes, expected });
      assert.deepEqual([result.isError, JSON.parse(result.content[0].text).code], [true, code]);
    }
    const read = await call("get_settings", { kinds: [] });
    assert.deepEqual([read.isError, read.structuredContent], [true, undefined]);
    assert.equal((await ask("tools/call", { name: "set_settings" })).error.code, -32602);
  });

  it("have their docs as a resource under both names", async () => {
    const { docs } = (await call("get_docs", {})).structuredContent;
    for (const uri of ["settled://docs/settings", "tale://docs/settings"]) {
      assert.equal((await ask("resources/read", { uri })).result.contents[0].text, docs);
    }
  });
});
