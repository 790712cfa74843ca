// `settled diff`, `blame` and `revert`.
import assert from "node:assert/strict";
import { join } from "node:path";
import { before, describe, it } from "node:test";

import { noteKind, setNote, setPasswordPolicy } from "./support/changes.mjs";
import { assertOutcome, runOnTerminal } from "./support/program.mjs";
import { serverForSuite } from "./support/server.mjs";

describe("the past", () => {
  const server = serverForSuite();
  before(() => server.apply([noteKind]));

  const set = async (id, config, args) => `${(await server.apply([setNote(id, config)], args)).seq}`;
  const stored = async (id) =>
    (await server.answer("get_settings", { kinds: ["note"], ids: [id] })).resources[0]?.config;

  it("diff shows what differs, and exits 5 for it only if asked", async () => {
    const first = await set("d", { v: 1 });
    const second = await set("d", { v: 2 });
    assertOutcome(await server.run(["diff", "--from", first]), {
      stdout: /^~ note\/d {2}update\n +- \/v: 1\n +\+ \/v: 2\n$/,
    });
    assertOutcome(await server.run(["diff", "note/d", "--from", first, "--exit-code"]), {
      status: 5,
    });
    assertOutcome(await server.run(["diff", "--from", second, "--exit-code"]), {
      stderr: /Nothing differs/,
    });
    assertOutcome(await server.run(["diff", "nope", "--from", first]), { status: 1 });
    assertOutcome(await server.run(["diff"]), { status: 2 });
  });

  it("diff follows cursors", async () => {
    const { seq } = await server.apply(Array.from({ length: 250 }, (_, n) => setNote(`p${n}`, {})));
    const { stdout } = await server.run(["diff", "note", "--from", `${seq - 1}`, "--json"]);
    assert.equal(new Set(JSON.parse(stdout).changes.map(({ key }) => key)).size, 250);
  });

  it("blame shows each field's event, and no secret", async () => {
    const first = await set("b", { token: "hunter2", v: 1 }, { reason: "Start" });
    const second = await set("b", { token: { masked: true }, v: 2 });
    assertOutcome(await server.run(["blame", "note/b"]), {
      stdout: new RegExp(
        `^FIELD +VALUE +EVENT +TIME +BY +REASON\n/token +<secret .*> +#${first} .*Start\n/v +2 +#${second} `,
      ),
    });
    const { stdout } = await server.run(["blame", "note/b", "--at", first, "--json"]);
    assert.equal(JSON.parse(stdout).fields[1].value, 1);
    assertOutcome(await server.run(["blame", "note/absent"]), { status: 1 });
  });

  it("revert shows conflicts, and leaves them unless told to overwrite", async () => {
    await set("r", { x: 1, y: 1 });
    const mistake = await set("r", { x: 2, y: 2 });
    const later = await set("r", { x: 2, y: 3 });
    const undo = ["revert", "--undo", mistake, "note/r", "--yes"];
    assertOutcome(await server.run([...undo, "--reason", "Oops"]), {
      stdout: new RegExp(`! note/r /y  CHANGED_LATER, event ${later}\n[^]*Applied as event`),
    });
    assert.deepEqual(await stored("r"), { x: 1, y: 3 });
    assert.equal((await server.answer("get_history", { limit: 1 })).events[0].reason, "Oops");
    assertOutcome(await server.run(undo), { status: 1, stderr: /nothing could be taken back/ });
    const { stdout } = await server.run([...undo, "--overwrite", "--json"]);
    assert.deepEqual(JSON.parse(stdout).conflicts, []);
    assert.deepEqual(await stored("r"), { x: 1, y: 1 });
    assertOutcome(await server.run(undo), { stdout: /Nothing to revert/ });
  });

  it("revert asks first", async () => {
    const args = ["revert", "--undo", await set("q", {})];
    const env = server.environment();
    assertOutcome(await server.run(args), { status: 2, stderr: /--yes/ });
    assert.equal((await runOnTerminal(args, { reply: "n\n", env })).status, 1);
    assert.deepEqual(await stored("q"), {});
    assert.equal((await runOnTerminal(args, { reply: "y\n", env })).status, 0);
    assert.equal(await stored("q"), undefined);
  });

  it("revert saves a plan for apply", async () => {
    const point = await set("s", { v: 1 });
    await set("s", { v: 2 });
    const plan = join(server.folder, "revert.json");
    assertOutcome(await server.run(["revert", "--to", point, "--exit-code"]), { status: 5 });
    assertOutcome(await server.run(["revert", "--to", point, "--out", plan]));
    assert.deepEqual(await stored("s"), { v: 2 });
    assertOutcome(await server.run(["apply", plan, "--yes"]));
    assert.deepEqual(await stored("s"), { v: 1 });
  });

  it("revert refuses a call that does not say what to take back", async () => {
    for (const args of [[], ["--to", "3", "--undo", "3"], ["--credential", "k"], ["--since", "1"]]) {
      assertOutcome(await server.run(["revert", "--yes", ...args]), { status: 2 });
    }
  });

  it("an agent's critical revert is held", async () => {
    await server.apply([setPasswordPolicy({ rotationDays: 90 })]);
    const { seq } = await server.apply([setPasswordPolicy({ rotationDays: 0 })]);
    const env = server.environment(server.agentKey);
    assertOutcome(await server.run(["revert", "--undo", `${seq}`, "--yes"], { env }), {
      status: 4,
      stderr: /APPROVAL_REQUIRED/,
    });
    assertOutcome(await server.run(["diff", "--from", `${seq}`, "--exit-code"]));
  });

  it("get_activity counts each of the last 30 days", async () => {
    await set("today", {});
    const { buckets } = await server.answer("get_activity");
    assert.equal(buckets.length, 30);
    for (const { from, to } of buckets) assert.equal(to, `${from.slice(0, 10)}T23:59:59.999999Z`);
    assert.ok(buckets.at(-1).low + buckets.at(-2).low > 0);
  });

  it("shows users' escapes as text", async () => {
    const text = "\u001b[2J\n\u202e";
    const first = await set("e", { [text]: text });
    const second = await set("e", { [text]: 1, other: text }, { reason: text });
    await set("e", { [text]: 2, other: text });
    for (const args of [
      ["diff", "--from", first],
      ["blame", "note/e"],
      ["revert", "--undo", second, "--yes"],
    ]) {
      const outcome = await server.run(args);
      assertOutcome(outcome, { stdout: /\\u001b\[2J/ });
      assert.doesNotMatch(outcome.stdout + outcome.stderr, /[\u001b\u202e]/);
    }
  });
});
