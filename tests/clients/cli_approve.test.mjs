// Held batches at the command line: `apply`, `approve`, and what `history` shows of them.
import assert from "node:assert/strict";
import { before, describe, it } from "node:test";

import { changeFile, noteKind, setNote } from "./support/changes.mjs";
import { assertOutcome, runOnTerminal } from "./support/program.mjs";
import { serverForSuite } from "./support/server.mjs";

describe("approve", () => {
  const server = serverForSuite();
  const stored = async (id) =>
    (await server.answer("get_settings", { kinds: ["note"], ids: [id] })).resources[0]?.config;
  const onTerminal = (args, reply) =>
    runOnTerminal(args, {
      reply,
      env: { SETTLED_URL: server.url, SETTLED_KEY: server.ownerKey, NO_COLOR: "1" },
    });

  async function propose(id, config = {}, ...flags) {
    const file = await changeFile(server, [setNote(id, config)]);
    const held = await server.run(["apply", file, "--yes", ...flags]);
    assertOutcome(held, {
      status: 4,
      stdout: /It needs 1 approval\./,
      stderr: /APPROVAL_REQUIRED/,
    });
    return held.stderr.match(/settled approve (p-\d+)/)[1];
  }

  before(async () => {
    await server.apply([noteKind]);
    const rules = [{ prefixes: ["note"] }];
    await server.apply([{ kind: "change-control", op: "set", config: { rules } }]);
  });

  it("lists what waits, and shows one before it asks", async () => {
    const id = await propose("a", { text: "hi" }, "--reason", "Greet");
    assertOutcome(await server.run(["approve"]), {
      stdout: new RegExp(`${id} +low +note/a +owner@example.com .* approvals: 0 of 1`),
    });
    assertOutcome(await server.run(["approve", id]), { status: 2, stderr: /add --yes/ });
    assert.equal((await onTerminal(["approve", id], "n\n")).status, 1);
    assert.equal(await stored("a"), undefined);

    const { status, screen } = await onTerminal(["approve", id, "--comment", "Fine"], "y\n");
    assert.equal(status, 0, screen);
    assert.match(screen, /\+ \/text: "hi"[^]*reason: Greet[^]*Approve\? \[y\/N\][^]*as event \d+/);
    assert.deepEqual(await stored("a"), { text: "hi" });
    assertOutcome(await server.run(["approve"]), { stderr: /Nothing is waiting/ });
    assertOutcome(await server.run(["approve", id]), { status: 1, stderr: /PROPOSAL_CLOSED/ });
    assertOutcome(await server.run(["history", "note/a"]), {
      stdout: new RegExp(`applied by [^]*approve: owner@example.com .*: Fine[^]*proposed ${id}`),
    });
  });

  it("gives a saved plan its result once it is approved", async () => {
    const file = await changeFile(server, [setNote("b", { password: "correct horse" })]);
    assertOutcome(await server.run(["plan", file, "--out", `${file}.plan`]));
    const apply = () => server.run(["apply", `${file}.plan`, "--yes", "--json"]);
    const held = await apply();
    assertOutcome(held, { status: 4 });
    const { proposal, url } = JSON.parse(held.stdout).data;
    assert.ok(url.startsWith(`${server.url}/#/proposals/${proposal}`), url);
    const decided = JSON.parse((await server.run(["approve", proposal, "-y", "--json"])).stdout);
    assert.equal(JSON.parse((await apply()).stdout).seq, decided.appliedSeq);
    assert.equal((await stored("b")).password.masked, true);
  });

  it("rejects and withdraws", async () => {
    for (const [flag, status] of [
      ["--reject", "rejected"],
      ["--withdraw", "withdrawn"],
    ]) {
      const id = await propose(status);
      assertOutcome(await server.run(["approve", id, flag, "--yes"]), {
        stdout: new RegExp(`${id} is ${status}`),
      });
      assert.equal(await stored(status), undefined);
    }
  });

  it("shows escapes in a value, a reason and a comment as text", async () => {
    const escape = "\u001b[2J\u001b]0;title\u0007\u202e";
    const id = await propose("c", { [escape]: escape }, "--reason", escape);
    const shown = [
      await server.run(["approve"]),
      await server.run(["approve", id, "--yes", "--comment", escape]),
      await server.run(["history", "note/c"]),
    ].map(({ stdout, stderr }) => stdout + stderr);
    assert.doesNotMatch(shown.join(""), /[\u001b\u0007\u202e]/);
    assert.match(shown[2], /comment: \\u001b\[2J/);
  });

  it("applies exactly once when many approve at the same moment", async () => {
    const id = await propose("d");
    const decide = () =>
      server.run(["call", "decide_proposal", JSON.stringify({ id, decision: "approve" })]);
    const outcomes = await Promise.all(Array.from({ length: 8 }, decide));
    assert.equal(outcomes.filter(({ status }) => status === 0).length, 1);
    const { events } = await server.answer("get_history", { key: "note/d" });
    assert.deepEqual(
      events.map(({ type }) => type),
      ["batch", "decision", "proposal"],
    );
  });

  it("breaks the glass, and leaves that for someone else to review", async () => {
    const file = await changeFile(server, [setNote("e", {})]);
    assertOutcome(await server.run(["apply", file, "-y", "--break-glass"]), {
      status: 1,
      stderr: /needs a reason/,
    });
    assertOutcome(await server.run(["apply", file, "-y", "--break-glass", "--reason", "Outage"]));
    const listed = await server.run(["approve"]);
    assertOutcome(listed, { stdout: /note\/e .* a review by someone else/ });
    const id = listed.stdout.match(/p-\d+/)[0];
    assertOutcome(await server.run(["approve", id, "--yes"]), {
      status: 1,
      stderr: /SELF_APPROVAL/,
    });
  });
});
