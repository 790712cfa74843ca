// People decide in the console what agents and others propose.
import assert from "node:assert/strict";
import { describe, it } from "node:test";

import {
  acceptInvitation,
  dialogOf,
  fieldAt,
  needsChromium,
  pagesForSuite,
  press,
  visit,
} from "./support/chromium.mjs";
import {
  batchOf,
  configOf,
  connectAgent,
  invite,
  propose,
  rotatePasswords,
  serviceKind,
  set,
} from "./support/console_data.mjs";
import { serverForTest } from "./support/server.mjs";

const focusedText = (page) => page.evaluate(() => document.activeElement.textContent);

async function tabTo(page, text) {
  for (let presses = 0; presses < 40; presses++) {
    await page.keyboard.press("Tab");
    if (text.test(await focusedText(page))) return;
  }
  assert.fail(`Tab does not reach ${text}`);
}

const proposalOf = async (server, id) =>
  (await server.answer("list_proposals", { id })).proposals[0];

describe("approving in the console", needsChromium(), () => {
  const openPage = pagesForSuite();

  async function signedIn(test) {
    const server = await serverForTest(test);
    const page = await openPage(test);
    await acceptInvitation(page, server, server.signInLink);
    return { server, page };
  }

  it("holds an MCP agent's critical change until a person approves, and its retry gets the result", async (test) => {
    const server = await serverForTest(test);
    const agent = await connectAgent(server);
    test.after(agent.close);
    const batch = await batchOf(server, [rotatePasswords], { reason: "Rotate", ticket: "SEC-1" });
    const held = await agent.apply(batch);
    assert.equal(held.code, "APPROVAL_REQUIRED");
    assert.equal((await configOf(server, "governance", "password_policy")).rotationDays, 0);

    const page = await openPage(test);
    await acceptInvitation(page, server, server.signInLink);
    await visit(page, server, held.data.url);
    assert.match(
      await page.locator("main").innerText(),
      /Critical risk.*May lock members out.*An agent of.*Rotate.*SEC-1.*rotationDays\s+0.*90/s,
    );
    await press(page, "Approve");
    await page.getByLabel("Comment").fill("Agreed");
    await press(dialogOf(page), "Approve");
    await page.getByText("These changes were made.").waitFor();

    const result = await agent.apply(batch);
    assert.deepEqual(
      result.applied.map((change) => change.key),
      ["governance/password_policy"],
    );
    assert.equal((await configOf(server, "governance", "password_policy")).rotationDays, 90);
    const [event] = (await server.answer("get_history", { from: result.seq, to: result.seq }))
      .events;
    assert.deepEqual(
      event.approvals.map(({ via, comment }) => [via, comment]),
      [["console", "Agreed"]],
    );
  });

  it("takes only a keyboard, and keeps the focus in a dialog and returns it", async (test) => {
    const { server, page } = await signedIn(test);
    const { proposal } = await propose(server, [rotatePasswords]);
    await visit(page, server, "#/proposals");
    await tabTo(page, /^Critical risk/);
    await page.keyboard.press("Enter");
    await page.getByRole("heading", { name: "Decision" }).waitFor();
    await tabTo(page, /^Approve$/);
    assert.equal(
      await page.evaluate(() => getComputedStyle(document.activeElement).outlineStyle),
      "solid",
    );
    await page.keyboard.press("Enter");
    for (let presses = 0; presses < 8; presses++) {
      await page.keyboard.press("Tab");
      assert.equal(await page.locator("#app :focus").count(), 0);
    }
    await page.keyboard.press("Escape");
    await page.locator("dialog").waitFor({ state: "detached" });
    assert.equal(await focusedText(page), "Approve");
    await page.keyboard.press("Enter");
    await tabTo(page, /^Approve$/);
    await page.keyboard.press("Enter");
    await page.getByText("These changes were made.").waitFor();
    assert.equal((await proposalOf(server, proposal)).status, "applied");
  });

  it("rejects with a comment, and says when a proposal has gone stale", async (test) => {
    const { server, page } = await signedIn(test);
    const first = await propose(server, [rotatePasswords]);
    await visit(page, server, first.url);
    await press(page, "Reject");
    await page.getByLabel("Comment").fill("Not now");
    await press(dialogOf(page), "Reject");
    await page.getByText("Nothing was changed.").waitFor();
    assert.equal((await proposalOf(server, first.proposal)).decisions[0].comment, "Not now");

    await visit(page, server, (await propose(server, [rotatePasswords], { reason: "Again" })).url);
    await server.apply([set("governance", "password_policy", { minLength: 20 })]);
    await press(page, "Approve");
    await press(dialogOf(page), "Approve");
    await dialogOf(page).getByRole("alert").waitFor();
    await press(page, "Cancel");
    await page.getByText("Its author must propose it anew.").waitFor();
    assert.equal(await page.getByRole("button", { name: "Approve" }).count(), 0);
  });

  it("shows the whole diff, and marks what changed inside an array or a long text", async (test) => {
    const { server, page } = await signedIn(test);
    const fields = (value) =>
      Object.fromEntries(Array.from({ length: 250 }, (_, index) => [`f${index}`, value]));
    const list = Array.from({ length: 50 }, (_, index) => `item${index}`);
    const text = (word) => `Agents must ${word} ask a person before they delete anything at all.`;
    await server.apply([
      set("kind", "note", { schema: {}, baseRisk: "critical" }),
      set("note", "a", { ...fields(1), list, text: text("always") }),
    ]);
    const { url } = await propose(server, [
      set("note", "a", { ...fields(2), list: list.toSpliced(25, 0, "extra"), text: text("never") }),
    ]);
    await visit(page, server, url);
    assert.equal(await page.locator(".diff-entry").count(), 252);
    const [listDiff, textDiff] = await page.locator(".lines").all();
    assert.deepEqual(await listDiff.locator("del, ins").allTextContents(), ['  "extra"']);
    assert.deepEqual(await textDiff.locator("mark").allTextContents(), ["always", "never"]);
  });

  it("loses nothing of either side when it aligns them", async (test) => {
    const server = await serverForTest(test);
    const page = await openPage(test);
    await visit(page, server, "#/");
    const short = Array.from({ length: 63 }, (_, number) => [...(number + 1).toString(2).slice(1)]);
    const long = (step) => Array.from({ length: 3000 }, (_, index) => String(index * step));
    const pairs = [
      ...short.flatMap((before) => short.map((after) => [before, after])),
      [long(2), long(3)],
    ];
    const rebuilt = await page.evaluate(async (text) => {
      const { align } = await import("/console/align.js");
      const sidesOf = (runs) =>
        ["removed", "added"].map((side) => runs.flatMap((run) => [...run.kept, ...run[side]]));
      return JSON.stringify(
        JSON.parse(text).map(([before, after]) => sidesOf(align(before, after))),
      );
    }, JSON.stringify(pairs));
    assert.deepEqual(JSON.parse(rebuilt), pairs);
  });

  it("holds a person's own change, and lets someone else review a broken glass", async (test) => {
    const { server, page } = await signedIn(test);
    const link = await invite(server, "second", "admin");
    await server.apply([serviceKind, set("service", "api", { replicas: 3 })]);
    await server.apply([
      set("change-control", null, {
        rules: [{ prefixes: ["service"], someoneElse: true, requireTicket: true }],
      }),
    ]);
    async function reviewReplicas() {
      await visit(page, server, "#/settings/service/api");
      await fieldAt(page, "/replicas").locator("input").fill("1");
      await press(page, "Review changes");
      await dialogOf(page).getByText("It needs 1 approval from someone else.").waitFor();
    }

    await reviewReplicas();
    await press(page, "Propose");
    assert.equal(
      await page.getByLabel("Ticket").evaluate((box) => box.validity.valueMissing),
      true,
    );
    await page.getByLabel("Ticket").fill("OPS-1");
    await press(page, "Propose");
    await page.getByText("You cannot approve this.").waitFor();
    await press(page, "Withdraw");
    await press(dialogOf(page), "Withdraw");
    await page.getByText("Its author took it back.").waitFor();

    await reviewReplicas();
    await page.getByLabel("This is an emergency").check();
    await page.getByLabel("Reason").fill("Outage");
    await press(page, "Break the glass");
    await page.getByText("Applied as event").waitFor();
    assert.equal((await configOf(server, "service", "api")).replicas, 1);

    const reviewer = await openPage(test);
    await acceptInvitation(reviewer, server, link);
    await reviewer.getByRole("link", { name: /Emergency: needs review.*Reduces capacity/ }).click();
    await press(reviewer, "Accept");
    await press(dialogOf(reviewer), "Accept");
    await reviewer.getByText("and accepted afterwards").waitFor();
  });

  it("offers only to cancel a change that is cooling off", async (test) => {
    const { server, page } = await signedIn(test);
    const { url } = await propose(
      server,
      [set("governance", "retention_policy", { days: 30 })],
      {},
      server.ownerKey,
    );
    await visit(page, server, url);
    assert.match(await page.locator("main").innerText(), /Cooling off.*Applies/s);
    assert.deepEqual(await page.locator(".decision-bar button").allTextContents(), [
      "Reject",
      "Withdraw",
    ]);
  });
});
