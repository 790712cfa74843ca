// `settled get`, `history` and `call`.
import assert from "node:assert/strict";
import { before, describe, it } from "node:test";

import { noteKind, setNote, setPasswordPolicy } from "./support/changes.mjs";
import { assertOutcome } from "./support/program.mjs";
import { serverForSuite } from "./support/server.mjs";

const policyKey = "governance/password_policy";

describe("get", () => {
  const server = serverForSuite();

  it("shows the catalog as a table", async () => {
    assertOutcome(await server.run(["get"]), {
      stdout: /^KIND +OPS +RISK +ACCESS +DESCRIPTION\n[^]*^branding +set +low +read, write/m,
    });
  });

  it("shows a resource now, and at an earlier point", async () => {
    const { seq } = await server.apply([setPasswordPolicy({ rotationDays: 90 })]);
    assertOutcome(await server.run(["get", policyKey]), {
      stdout: new RegExp(
        `^${policyKey}  revision ${seq}  hash [0-9a-f]{32}\n[^]*"rotationDays": 90`,
      ),
    });
    assertOutcome(await server.run(["get", policyKey, "--at", `${seq - 1}`]), {
      stdout: /"rotationDays": 0/,
    });
    assertOutcome(await server.run(["get", policyKey, "--at", "soon"]), {
      status: 1,
      stderr: /at: /,
    });
  });

  it("follows cursors, and splits a key at its first slash", async () => {
    const ids = Array.from({ length: 250 }, (_, n) => `prod/n${n}`);
    await server.apply([noteKind]);
    await server.apply(ids.map((id) => setNote(id, { id })));
    const { resources } = JSON.parse((await server.run(["get", "note", "--json"])).stdout);
    assert.deepEqual(resources.map(({ id }) => id).sort(), ids.sort());
    assertOutcome(await server.run(["get", "note"]), {
      stdout: /^KEY +REVISION +CONFIG\n(.*\n){250}$/,
    });
    assertOutcome(await server.run(["get", "note/prod/n7"]), { stdout: /"id": "prod\/n7"/ });
  });

  it("exits 1 for a key that is not stored, and shows the others", async () => {
    const args = ["get", "governance/login_policy", policyKey];
    assertOutcome(await server.run(args), {
      status: 1,
      stdout: /minLength/,
      stderr: /governance\/login_policy is not stored/,
    });
    const asJson = await server.run([...args, "--json"]);
    assertOutcome(asJson, { status: 1 });
    assert.deepEqual(JSON.parse(asJson.stdout).missing, ["governance/login_policy"]);
  });

  it("shows a singleton by its kind alone", async () => {
    assertOutcome(await server.run(["get", "branding"]), { stdout: /^$/, stderr: /Nothing/ });
    await server.apply([{ kind: "branding", op: "set", config: { accentColor: "#0055ff" } }]);
    assertOutcome(await server.run(["get", "branding"]), { stdout: /"accentColor": "#0055ff"/ });
    assertOutcome(await server.run(["get", "branding/other"]), { status: 1, stdout: /^$/ });
  });

  it("exits 1 for what the server will not read", async () => {
    assertOutcome(await server.run(["get", "governance/no_such_policy"]), {
      status: 1,
      stderr: /UNKNOWN_POLICY_TYPE/,
    });
  });
});

describe("history", () => {
  const server = serverForSuite({ initArgs: ["--owner", "ada@example.com"] });
  const events = async (...args) => {
    const outcome = await server.run(["history", "--json", ...args]);
    assertOutcome(outcome);
    return JSON.parse(outcome.stdout).events;
  };
  let rotated;

  before(async () => {
    await server.apply([noteKind]);
    for (let n = 0; n < 210; n++) await server.apply([setNote("n", { n })]);
    const changes = [setPasswordPolicy({ rotationDays: 90 })];
    rotated = await server.apply(changes, { reason: "Audit finding", ticket: "SEC-7" });
    await server.call("apply_settings", {
      changes: [...changes, setNote("other", {})],
      expected: { [policyKey]: null, "note/other": null },
    });
  });

  it("tells who changed what and why, newest first", async () => {
    const outcome = await server.run(["history", policyKey, "--limit", "2"]);
    assertOutcome(outcome, { stderr: new RegExp(`There is more.*--to ${rotated.seq - 1}\\.`) });
    assert.equal(
      outcome.stdout.replaceAll(/\d{4}-\S+Z/g, "TIME"),
      `#${rotated.seq + 1}  TIME  stopped by ada@example.com (person, via rest)
  x ${policyKey}  refused: SETTINGS_STALE
  . note/other  skipped

#${rotated.seq}  TIME  applied by ada@example.com (person, via rest)
  reason: Audit finding
  ticket: SEC-7
  ~ ${policyKey}  update, risk critical
      - /rotationDays: 0
      + /rotationDays: 90
      ! may-lock-out-members
`,
    );
  });

  it("follows cursors up to its limit", async () => {
    assert.equal((await events()).length, 50);
    assert.equal((await events("--limit", "205")).length, 205);
    const all = await events("--limit", "1000");
    assert.deepEqual(
      all.map(({ seq }) => seq),
      all.map((_, n) => all.length - n),
    );
  });

  it("passes on every filter", async () => {
    const seqs = async (...args) => (await events(...args)).map(({ seq }) => seq);
    const { seq } = rotated;
    assert.deepEqual(await seqs("--outcome", "stopped"), [seq + 1]);
    assert.deepEqual(await seqs("--from", "5", "--to", "6"), [6, 5]);
    assert.deepEqual(await seqs("--type", "genesis"), [1]);
    assert.deepEqual(await seqs("--kind", "governance", "--from", "5"), [seq + 1, seq]);
    assert.deepEqual(await seqs("governance", "--from", "5"), [seq + 1, seq]);
    assert.deepEqual(await seqs("--risk", "critical", "--outcome", "applied", "--from", "5"), [
      seq,
    ]);
    assert.deepEqual(await seqs("--actor", "ada@example.com", "--limit", "1"), [seq + 1]);
    assert.deepEqual(await seqs("--actor", "nobody@example.com"), []);
    assertOutcome(await server.run(["history", "--via", "mcp"]), {
      stdout: /^$/,
      stderr: /No events/,
    });
    assertOutcome(await server.run(["history", "--via", "fax"]), { status: 1, stderr: /via: / });
  });
});

describe("call", () => {
  const server = serverForSuite();
  const args = '{"kinds": ["governance"]}';

  it("takes arguments from the line, from stdin, or not at all", async () => {
    const expected = await server.answer("get_settings", JSON.parse(args));
    const typed = await server.run(["call", "get_settings", args]);
    assert.deepEqual(JSON.parse(typed.stdout), expected);
    const piped = await server.run(["call", "get_settings", "-", "--json"], { input: args });
    assert.equal(piped.stdout, `${JSON.stringify(expected)}\n`);
    assertOutcome(await server.run(["call", "get_checkpoint"]), { stdout: /"verifierKey"/ });
  });

  it("prints a refusal as JSON too, and exits 1", async () => {
    const outcome = await server.run(["call", "get_settings", '{"kinds": 1}']);
    assertOutcome(outcome, { status: 1 });
    assert.equal(JSON.parse(outcome.stdout).code, "INVALID_ARGUMENTS");
    assertOutcome(await server.run(["call", "no_such_thing"]), { status: 1, stdout: /"error"/ });
  });

  it("exits 2 for bad JSON or a name that is a path", async () => {
    assertOutcome(await server.run(["call", "get_docs", "{x}"]), { status: 2, stderr: /column 2/ });
    assertOutcome(await server.run(["call", "get_docs", "[]"]), { status: 2, stderr: /object/ });
    assertOutcome(await server.run(["call", "../mcp"]), { status: 2, stderr: /NAME/ });
  });
});
