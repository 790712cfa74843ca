// What holds on every page of the console, over data full of markup, escapes and long words.
import assert from "node:assert/strict";
import { before, describe, it } from "node:test";

import {
  acceptInvitation,
  dialogOf,
  needsChromium,
  pagesForSuite,
  phone,
  press,
  visit,
} from "./support/chromium.mjs";
import { propose, set } from "./support/console_data.mjs";
import { serverForSuite } from "./support/server.mjs";

const markup = `<img src=x onerror=alert(1)><b id=made>${"w".repeat(70)}`;
const hostile = `${markup}\u001b[31m\u202etxt\u0007`;
const key = `note/${encodeURIComponent(markup)}`;

describe("every page of the console", needsChromium(), () => {
  const openPage = pagesForSuite();
  const server = serverForSuite({ initArgs: ["--owner", "owner@example.com"] });
  /** Links to the pages that show users' text. */
  let withText;
  const others = [
    "#/connect",
    "#/new/provider",
    "#/settings/governance",
    "#/settings/change-control",
    "#/nowhere",
  ];

  before(async () => {
    const schema = {
      properties: { text: { type: "string", description: hostile }, pick: { enum: [hostile] } },
    };
    const effects = [
      { effect: "rewords", risk: "critical", when: { path: "/text", change: "changed" } },
    ];
    const note = (more) =>
      set("note", markup, { text: hostile + more, pick: hostile, [hostile]: [hostile, more] });
    const why = { reason: hostile, ticket: hostile };
    const [me] = (await server.answer("get_settings", { kinds: ["member"] })).resources;
    const { seq } = await server.apply(
      [
        set("kind", "note", { description: hostile, schema, effects }),
        note(""),
        set("team", markup, { name: hostile }),
        set("member", me.id, { ...me.config, name: hostile, teams: [markup] }),
      ],
      why,
    );
    await server.apply([note("more")], why);
    await server.answer("create_key", { class: "app", name: hostile });
    const rejected = await propose(server, [note("no")], why);
    await server.answer("decide_proposal", {
      id: rejected.proposal,
      decision: "reject",
      comment: hostile,
    });
    const pending = await propose(server, [note("yes")], why);
    withText = [
      "#/proposals",
      "#/proposals?show=all",
      rejected.url,
      pending.url,
      "#/settings",
      "#/settings/note",
      "#/new/note",
      ...["config", "history", "blame", `past&from=${seq}`].map(
        (tab) => `#/settings/${key}?tab=${tab}`,
      ),
      "#/timeline",
      `#/timeline?seq=${seq}`,
      "#/members",
      "#/keys",
      "#/account",
      `#/proposals/p-1?tenant=${encodeURIComponent(hostile)}`,
    ];
  });

  /** Calls `check` on each page with all its details open, and on the dialogs that show users' text. */
  async function tour(test, options, links, check) {
    const page = await openPage(test, options);
    await acceptInvitation(
      page,
      server,
      (await server.answer("invite_member", { member: "owner@example.com" })).url,
    );
    for (const link of links) {
      await visit(page, server, link);
      await page.evaluate(() =>
        Promise.all(
          [...document.querySelectorAll("details:not([open])")].map(
            (details) =>
              new Promise((resolve) => Object.assign(details, { ontoggle: resolve, open: true })),
          ),
        ),
      );
      await check(page, page.locator("main"), link);
    }
    for (const [link, name] of [
      [`#/settings/${key}`, "Delete"],
      [withText[3], "Approve"],
      ["#/members", "Edit"],
    ]) {
      await visit(page, server, link);
      await press(page, name);
      await dialogOf(page).locator(".form-actions").waitFor();
      await check(page, dialogOf(page), name);
    }
  }

  it("shows markup, terminal escapes and bidi controls as text", (test) =>
    tour(test, {}, withText, async (page, part, where) => {
      assert.ok((await part.textContent()).includes(markup), where);
      assert.equal(await page.locator('#made, img[src="x"]').count(), 0, where);
      assert.doesNotMatch(
        (await page.locator("body").textContent()) + (await page.title()),
        /[\u001b\u202e\u0007]/,
        where,
      );
      if (where !== "Approve") assert.match(await part.textContent(), /U\+202E/, where);
    }));

  it("fits a phone's width", (test) =>
    tour(test, { viewport: phone }, [...withText, ...others], async (page, _part, where) => {
      const overflowing = await page
        .locator("html, dialog, .card, .change")
        .evaluateAll((all) =>
          all
            .filter((each) => each.scrollWidth > each.clientWidth + 1)
            .map((each) => `${each.localName}.${each.className}`),
        );
      assert.deepEqual(overflowing, [], where);
    }));

  it("names every control, and makes a few calls", async (test) => {
    let counted = 0;
    await tour(test, {}, [...withText, ...others], async (page, _part, where) => {
      const unnamed = await page
        .locator(":is(input, select, textarea, button):visible")
        .evaluateAll((all) =>
          all
            .filter(
              (each) =>
                !each.labels.length &&
                !each.ariaLabel &&
                !(each.localName === "button" && each.textContent),
            )
            .map((each) => each.outerHTML),
        );
      assert.deepEqual(unnamed, [], where);
      const calls = await page.evaluate(() => {
        const entries = performance
          .getEntriesByType("resource")
          .filter((entry) => entry.name.includes("/v1/"));
        performance.clearResourceTimings();
        return entries.length;
      });
      // The count may include the last calls of the page before.
      assert.ok(calls <= 10, `${where}: ${calls} calls`);
      counted += calls;
    });
    assert.ok(counted > withText.length);
  });

  it("looks far back for blame only when asked", async (test) => {
    for (let count = 0; count < 205; count++) {
      await server.apply([set("note", "busy", { steady: true, count })]);
    }
    const page = await openPage(test);
    const { url } = await server.answer("invite_member", { member: "owner@example.com" });
    await acceptInvitation(page, server, url);
    await visit(page, server, "#/settings/note/busy?tab=blame");
    const steady = page.locator("li.blame", { hasText: "steady" });
    assert.match(await steady.innerText(), /Unchanged since at least/);
    await press(page, "Look further back");
    await steady.getByText("owner@example.com").waitFor();
  });

  it("follows the system's theme until the toggle says otherwise", async (test) => {
    const page = await openPage(test, { colorScheme: "dark" });
    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    await visit(page, server, "#/");
    const dark = await background();
    await press(page, "Switch between light and dark");
    await page.reload();
    await page.locator("h1").waitFor();
    assert.notEqual(await background(), dark);
    await press(page, "Switch between light and dark");
    assert.equal(await background(), dark);
  });
});
