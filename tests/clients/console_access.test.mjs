// Sessions, roles, members and keys in the console.
import assert from "node:assert/strict";
import { describe, it } from "node:test";

import {
  acceptInvitation,
  applyPlan,
  dialogOf,
  needsChromium,
  pagesForSuite,
  password,
  press,
  visit,
} from "./support/chromium.mjs";
import {
  configOf,
  invite,
  propose,
  rotatePasswords,
  serviceKind,
  set,
} from "./support/console_data.mjs";
import { serverForTest } from "./support/server.mjs";

const owner = "owner@example.com";

async function signIn(page, secret) {
  await page.getByLabel("E-mail address").fill(owner);
  await page.getByLabel("Password", { exact: true }).fill(secret);
  await press(page, "Sign in");
}

const navigationOf = (page) =>
  page
    .getByRole("navigation", { name: "Main" })
    .locator("a > span:not(.waiting)")
    .allTextContents();

describe("access to the console", needsChromium(), () => {
  const openPage = pagesForSuite();

  async function signedIn(test) {
    const server = await serverForTest(test, { initArgs: ["--owner", owner] });
    await server.apply([
      serviceKind,
      set("service", "api", { replicas: 3 }),
      set("team", "payments", {}),
    ]);
    const page = await openPage(test);
    await acceptInvitation(page, server, server.signInLink);
    return { server, page };
  }

  it("changes a password, signs out, and returns to the page asked for after signing in", async (test) => {
    const { server, page } = await signedIn(test);
    await visit(page, server, "#/account");
    await page.getByLabel("Current password").fill(password);
    await page.getByLabel("New password").fill("another long password");
    await page.getByLabel("Repeat it").fill("another long password");
    await press(page, "Change password");
    await page.getByText("Your password is changed.").waitFor();
    await press(page, "Sign out");
    await page.getByRole("heading", { name: "Sign in" }).waitFor();

    await visit(page, server, (await propose(server, [rotatePasswords])).url);
    assert.equal(await page.getByLabel("Organisation").inputValue(), server.tenant);
    await signIn(page, password);
    await page.getByRole("alert").waitFor();
    await signIn(page, "another long password");
    await page.getByRole("heading", { name: "Change governance/password_policy" }).waitFor();
  });

  it("notices a used invitation, and a link that is for another tenant", async (test) => {
    const { server, page } = await signedIn(test);
    const { proposal } = await propose(server, [rotatePasswords]);
    await visit(page, server, `#/proposals/${proposal}?tenant=other`);
    assert.equal(await page.locator("h1").innerText(), "This link is for another organisation");
    await visit(page, server, server.signInLink);
    assert.equal(await page.locator("h1").innerText(), "This invitation cannot be used");
  });

  it("keeps a form's input across other pages and an ended session", async (test) => {
    const { server, page } = await signedIn(test);
    await visit(page, server, "#/settings/service/api");
    await page.getByLabel("Replicas").fill("7");
    await visit(page, server, "#/keys");
    await visit(page, server, "#/settings/service/api");
    await page.evaluate(async () => {
      const { csrf } = await (await fetch("/auth/session")).json();
      await fetch("/auth/sign-out", {
        method: "POST",
        headers: { "Settled-Csrf": csrf },
        body: "{}",
      });
    });
    await press(page, "Review changes");
    await page
      .getByRole("dialog", { name: "Your session has ended" })
      .getByLabel("Password")
      .fill(password);
    await press(page, "Sign in");
    await applyPlan(page);
    assert.equal((await configOf(server, "service", "api")).replicas, 7);
  });

  it("adds and invites a member, who sees only what their role may", async (test) => {
    const { server, page } = await signedIn(test);
    await visit(page, server, "#/members");
    await press(page, "Add a member");
    await page.getByLabel("E-mail address").fill("new@example.com");
    await page.getByLabel("payments").check();
    await press(page, "Review");
    await applyPlan(page);
    await press(page, "Make the link");
    const link = await dialogOf(page).locator("pre").innerText();
    await press(page, "Done");

    const theirs = await openPage(test);
    await acceptInvitation(theirs, server, link);
    assert.deepEqual(await navigationOf(theirs), [
      "Approvals",
      "Settings",
      "Timeline",
      "Keys",
      "Connect",
    ]);
    for (const link of [
      "#/timeline",
      "#/keys",
      "#/settings",
      "#/settings/governance",
      "#/settings/service/api",
    ]) {
      await visit(theirs, server, link);
      assert.equal(await theirs.getByRole("alert").count(), 0, link);
    }
    assert.equal(await theirs.getByLabel("Replicas").isDisabled(), true);

    await press(page.locator("li", { hasText: "new@example.com" }), "Edit");
    await page.getByLabel("Role").selectOption("admin");
    await press(page, "Review");
    await page.getByText("Makes someone an admin").first().waitFor();
    await applyPlan(page);
    const { resources } = await server.answer("get_settings", { kinds: ["member"] });
    assert.deepEqual(resources.find(({ config }) => config.role === "admin").config, {
      email: "new@example.com",
      role: "admin",
      teams: ["payments"],
    });
  });

  it("offers an auditor nothing that changes anything", async (test) => {
    const server = await serverForTest(test);
    const { seq } = await server.apply([serviceKind, set("service", "api", { replicas: 3 })]);
    const { url } = await propose(server, [rotatePasswords]);
    const page = await openPage(test);
    await acceptInvitation(page, server, await invite(server, "audit", "auditor"));
    assert.deepEqual(await navigationOf(page), [
      "Approvals",
      "Settings",
      "Timeline",
      "Members",
      "Keys",
    ]);
    for (const link of [
      url,
      "#/members",
      "#/keys",
      "#/settings/service",
      "#/settings/service/api",
      `#/timeline?seq=${seq}`,
    ]) {
      await visit(page, server, link);
      const buttons = await page.locator("main").getByRole("button").allTextContents();
      assert.deepEqual(
        buttons.filter((label) => !["Form", "JSON", "Open"].includes(label)),
        [],
        link,
      );
      assert.equal(await page.getByRole("alert").count(), 0, link);
    }
  });

  it("makes an agent's key that works, shows it once, and revokes it", async (test) => {
    const { server, page } = await signedIn(test);
    await visit(page, server, "#/connect");
    await press(page, "Make an agent key");
    await page.getByLabel("Name").fill("staging bot");
    await page.getByLabel("Limited to").fill("service/");
    await press(page, "Make the key");
    await page.getByText("Copy it now.").waitFor();
    await press(page, "HTTP");
    const { url, headers } = JSON.parse(await page.locator("pre").last().innerText()).mcpServers
      .settled;
    const key = headers.Authorization.replace("Bearer ", "");
    assert.equal(url, `${server.url}/mcp`);
    assert.equal((await server.call("get_settings", {}, { key })).status, 200);

    await visit(page, server, "#/keys");
    assert.ok(!(await page.content()).includes(key));
    await press(page.locator("li", { hasText: "staging bot" }), "Revoke");
    await press(dialogOf(page), "Revoke");
    await page.getByText("The key is revoked.").waitFor();
    assert.equal((await server.call("get_settings", {}, { key })).status, 401);
  });
});

describe("get_kind", () => {
  it("gives only what the caller may read", async (test) => {
    const server = await serverForTest(test);
    await server.apply([set("member", "plain", { email: "plain@example.com", role: "member" })]);
    const { key } = await server.answer("create_key", {
      class: "person",
      name: "plain",
      member: "plain@example.com",
    });
    const { policies, write } = await server.answer("get_kind", { kind: "governance" }, { key });
    const ids = policies.map((policy) => policy.id);
    assert.deepEqual(
      [write, ids.includes("upload_policy"), ids.includes("password_policy")],
      [false, true, false],
    );

    const codeOf = async (kind, key) =>
      (await server.call("get_kind", { kind }, { key })).body.code;
    assert.equal(await codeOf("member", key), "FORBIDDEN");
    assert.equal(await codeOf("absent", key), "INVALID_ARGUMENTS");
    assert.equal(await codeOf("team", server.agentKey), undefined);
  });
});
