// `settled plan` and `apply`, from scripts and at a terminal.
import assert from "node:assert/strict";
import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { before, describe, it } from "node:test";

import { changeFile, noteKind, setNote, setPasswordPolicy } from "./support/changes.mjs";
import { assertOutcome, runOnTerminal } from "./support/program.mjs";
import { serverForSuite } from "./support/server.mjs";

function serverWithNotes() {
  const server = serverForSuite();
  before(() => server.apply([noteKind]));
  return server;
}

const newestEvent = async (server) => (await server.answer("get_history", { limit: 1 })).events[0];

const storedNote = async (server, id) =>
  (await server.answer("get_settings", { kinds: ["note"], ids: [id] })).resources[0]?.config;

describe("plan", () => {
  const server = serverWithNotes();

  it("shows the keys that go with a member", async () => {
    const email = "bo@example.com";
    await server.apply([{ kind: "member", id: "bo", op: "set", config: { email, role: "member" } }]);
    const { id } = await server.answer("create_key", { class: "app", name: "job", member: email });
    const file = await changeFile(server, [{ kind: "member", id: "bo", op: "delete" }]);
    assertOutcome(await server.run(["plan", file]), {
      stdout: new RegExp(`also deletes access-key/${id}`),
    });
    assert.equal((await server.answer("revoke_key", { id: `access-key/${id}` })).id, id);
  });

  it("shows each change with its diff, effects and risk, and writes nothing", async () => {
    const { seq } = await server.apply([setNote("old", { a: [1] }), setNote("same", {})]);
    const file = await changeFile(server, [
      setPasswordPolicy({ rotationDays: 90 }),
      setNote("new", { text: "hi" }),
      { kind: "note", id: "old", op: "delete" },
      setNote("same", {}),
    ]);
    const outcome = await server.run(["plan", file]);
    assertOutcome(outcome);
    assert.equal(
      outcome.stdout,
      `~ governance/password_policy  update, risk critical
    - /rotationDays: 0
    + /rotationDays: 90
    ! may-lock-out-members
+ note/new  create, risk low
    + /text: "hi"
- note/old  delete, risk low
    - {"a":[1]}
= note/same  unchanged

Plan: 1 to create, 1 to update, 1 to delete, 1 unchanged. Risk: critical.
`,
    );
    assert.equal(JSON.parse((await server.run(["plan", file, "--json"])).stdout).risk, "critical");
    assert.equal((await newestEvent(server)).seq, seq);
  });

  it("shows every issue of a refused change, and saves nothing", async () => {
    const file = await changeFile(server, [setPasswordPolicy({ minLength: 1, colour: "red" })]);
    const out = join(server.folder, "refused.plan");
    const outcome = await server.run(["plan", file, "--out", out]);
    for (const stdout of [
      /SETTINGS_INVALID/,
      /\/config\/minLength: /,
      /\/config\/colour: /,
      /hint: /,
    ]) {
      assertOutcome(outcome, { status: 1, stdout });
    }
    assert.ok(!existsSync(out));
  });

  it("reads stdin, a byte order mark and CRLF", async () => {
    const text = JSON.stringify({ changes: [setNote("piped", {})] }, null, 1);
    const input = `\uFEFF${text.replaceAll("\n", "\r\n")}`;
    assertOutcome(await server.run(["plan", "-"], { input }), { stdout: /note\/piped {2}create/ });
  });

  it("names the file and the fault", async () => {
    for (const [text, fault] of [
      ['{\r\n  "changes": [\r\n    oops', /line 3, column 5/],
      ['{"changes": [],\n"changes": []}', /line 2/],
      ["[]", /top level is a list/],
      ["{}", /no changes/],
      ['{"changes": {}}', /not an array/],
      ['{"changes": [{}], "expect": {}}', /unknown member "expect"/],
    ]) {
      const file = await changeFile(server, text);
      const outcome = await server.run(["plan", file]);
      assertOutcome(outcome, { status: 2, stderr: fault });
      assert.ok(outcome.stderr.includes(file));
    }
  });

  it("exits 3 for a file that it cannot read or write", async () => {
    const nowhere = join(server.folder, "no/such.json");
    assertOutcome(await server.run(["plan", nowhere]), { status: 3, stderr: /No such file/ });
    assertOutcome(await server.run(["plan", server.folder]), { status: 3, stderr: /directory/ });
    const file = await changeFile(server, [setNote("unsaved", {})]);
    assertOutcome(await server.run(["plan", file, "--out", nowhere]), {
      status: 3,
      stderr: /cannot write/,
    });
  });
});

describe("apply", () => {
  const server = serverWithNotes();

  async function savedPlan(changes) {
    const file = await changeFile(server, changes);
    assertOutcome(await server.run(["plan", file, "--out", `${file}.plan`]));
    return `${file}.plan`;
  }

  it("applies with --yes, and records the reason, the ticket and the channel", async () => {
    const file = await changeFile(server, [setNote("a", { n: 0.1 })]);
    const outcome = await server.run([
      "apply",
      file,
      "--yes",
      "--reason",
      "Why not",
      "--ticket",
      "T-1",
    ]);
    const { seq, via, reason, ticket } = await newestEvent(server);
    assertOutcome(outcome, { stdout: new RegExp(`note/a  create[^]*Applied as event ${seq}\\.`) });
    assert.deepEqual({ via, reason, ticket }, { via: "cli", reason: "Why not", ticket: "T-1" });
    assert.deepEqual(await storedNote(server, "a"), { n: 0.1 });
  });

  it("records nothing when nothing would change", async () => {
    const input = JSON.stringify({ changes: [setNote("twice", {})] });
    const apply = (...args) => server.run(["apply", "-", "--yes", ...args], { input });
    const first = JSON.parse((await apply("--json")).stdout);
    assertOutcome(await apply(), { stdout: /Nothing to change/ });
    const again = JSON.parse((await apply("--json")).stdout);
    assert.deepEqual(again.applied, [{ ...first.applied[0], action: "unchanged" }]);
    assert.equal((await newestEvent(server)).seq, first.seq);
  });

  it("refuses without --yes when it cannot ask", async () => {
    const file = await changeFile(server, [setNote("unasked", {})]);
    assertOutcome(await server.run(["apply", file], { input: "y\n" }), {
      status: 2,
      stderr: /--yes/,
    });
    assert.equal(await storedNote(server, "unasked"), undefined);
  });

  it("applies nothing of a refused plan", async () => {
    const file = await changeFile(server, [
      setNote("fine", {}),
      setPasswordPolicy({ minLength: 1 }),
    ]);
    assertOutcome(await server.run(["apply", file, "--yes"]), { status: 1, stdout: /minLength/ });
    assert.equal(await storedNote(server, "fine"), undefined);
  });

  it("tells of each refused change once, there and in the history", async () => {
    const changes = ["x", "y", "z"].map((id) => setNote(id, {}));
    const outdated = "0".repeat(32);
    const expected = { "note/x": outdated, "note/y": outdated, "note/z": null };
    const file = await changeFile(server, JSON.stringify({ changes, expected }));
    const { stderr } = await server.run(["apply", file, "--yes"]);
    const { stdout } = await server.run(["history", "--limit", "1"]);
    for (const shown of [stderr, stdout]) {
      const fates = shown.match(/note\/. {2}\w+/g);
      assert.deepEqual(fates, ["note/x  refused", "note/y  refused", "note/z  skipped"]);
    }
  });

  it("applies a saved plan, and answers its retry alike", async () => {
    const plan = await savedPlan([setNote("saved", { n: 1 })]);
    assert.equal(statSync(plan).mode & 0o077, 0);
    const args = ["apply", plan, "--yes", "--json", "--idempotency-key", "deploy-1"];
    const first = await server.run(args);
    assertOutcome(first, { stdout: /"action":"create"/ });
    assert.deepEqual(await server.run(args), first);
  });

  it("sends a stale plan as it is, so that it is refused and recorded", async () => {
    const plan = await savedPlan([setNote("raced", { n: 1 }), setNote("bystander", {})]);
    await server.apply([setNote("raced", { n: 2 })]);
    assertOutcome(await server.run(["plan", plan]), { status: 1, stdout: /Stale: note\/raced / });
    assertOutcome(await server.run(["apply", plan, "--yes"]), {
      status: 1,
      stderr: /note\/raced {2}refused: SETTINGS_STALE[^]*hint: [^]*note\/bystander {2}skipped/,
    });
    assert.deepEqual((await newestEvent(server)).failed, {
      key: "note/raced",
      code: "SETTINGS_STALE",
    });
    assert.deepEqual(await storedNote(server, "raced"), { n: 2 });
    const asJson = await server.run(["apply", plan, "--yes", "--json"]);
    assert.equal(JSON.parse(asJson.stdout).code, "SETTINGS_STALE");
  });
});

describe("at a terminal", () => {
  const server = serverWithNotes();
  const type = (args, { reply, env } = {}) =>
    runOnTerminal(args, { reply, env: { ...server.environment(), ...env } });

  it("apply shows the plan and takes only yes for an answer", async () => {
    const file = await changeFile(server, [setNote("asked", { n: 1 })]);
    const endOfInput = "\x04";
    for (const reply of ["\n", "n\n", "yep\n", endOfInput]) {
      assert.equal((await type(["apply", file], { reply })).status, 1);
    }
    assert.equal(await storedNote(server, "asked"), undefined);
    const { status, screen } = await type(["apply", file], { reply: "y\n" });
    assert.equal(status, 0, screen);
    assert.match(screen, /\/n: 1[^]*Apply\? \[y\/N\][^]*Applied/);
    assert.deepEqual(await storedNote(server, "asked"), { n: 1 });
  });

  it("apply holds to the plan that it showed", async () => {
    const file = await changeFile(server, [setNote("pondered", { n: 1 })]);
    const reply = () => server.apply([setNote("pondered", { n: 2 })]).then(() => "yes\n");
    const { status, screen } = await type(["apply", file], { reply });
    assert.equal(status, 1);
    assert.match(screen, /SETTINGS_STALE/);
    assert.deepEqual(await storedNote(server, "pondered"), { n: 2 });
  });

  it("diffs are coloured, except under NO_COLOR", async () => {
    const args = ["plan", await changeFile(server, [setPasswordPolicy({ minLength: 20 })])];
    assert.match(
      (await type(args)).screen,
      /\x1b\[31m +- \/minLength: 12.*\n\x1b\[32m +\+ \/minLength: 20/,
    );
    assert.doesNotMatch((await type(args, { env: { NO_COLOR: "1" } })).screen, /\x1b/);
  });

  it("users' text stays text, in JSON too", async () => {
    const hostile = "\x1b]0;title\x07\x9b2J\u202e\u2066\u2028\x7f\r\nFORGED é😀";
    const config = { [hostile]: hostile, long: [hostile, hostile] };
    const file = await changeFile(server, [setNote("hostile", config)]);
    const refused = await changeFile(server, [setPasswordPolicy(config), setNote(hostile, {})]);
    const screens = [];
    for (const args of [
      ["apply", file, "--yes", "--reason", hostile, "--ticket", hostile],
      ["plan", refused],
      ["plan", hostile],
      ["get", "note"],
      ["get", "note/hostile"],
      ["history", "note/hostile"],
      ["history", "note/hostile", "--json"],
      ["call", "get_history", '{"key": "note/hostile"}'],
    ]) {
      const { screen } = await type(args, { env: { NO_COLOR: "1" } });
      assert.match(screen, /\\u001b\]0;title/, `${args[0]}: ${screen}`);
      assert.doesNotMatch(
        screen,
        /[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]|^FORGED/m,
      );
      screens.push(screen);
    }
    for (const asJson of screens.slice(-2))
      assert.equal(JSON.parse(asJson).events[0].reason, hostile);
  });
});
