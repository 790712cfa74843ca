// The console in real Chromium. A page fails its test if it logs an error or breaks its CSP.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { after } from "node:test";

import { needsNode, skipUnless } from "./prerequisites.mjs";

const executablePath = process.env.SETTLED_CHROMIUM ?? "/usr/bin/chromium";

export const password = "a long enough password";
export const phone = { width: 360, height: 740 };

export const needsChromium = () => ({
  ...needsNode(20),
  ...skipUnless(existsSync(executablePath), `needs ${executablePath}`),
});

export async function launchChromium() {
  const { chromium } = await import("playwright-core");
  return chromium.launch({
    executablePath,
    args: ["--disable-background-networking", "--disable-component-update", "--no-proxy-server"],
  });
}

/**
 * A page without a session.
 * @param {import("playwright-core").Browser} browser
 * @param {import("playwright-core").BrowserContextOptions} [options]
 */
export async function newPage(browser, options) {
  const context = await browser.newContext({
    locale: "en-GB",
    reducedMotion: "reduce",
    ...options,
  });
  context.setDefaultTimeout(20_000);
  return context.newPage();
}

/** Waits until the page has loaded all its parts. */
export async function loaded(page) {
  await page.locator("h1").waitFor();
  await page.locator(".skeleton").first().waitFor({ state: "detached" });
}

/** Follows a link into the console, at this server whatever origin the link names. */
export async function visit(page, server, link) {
  const hash = link.slice(link.indexOf("#"));
  if (page.url().startsWith(server.url)) {
    await page.evaluate(async (hash) => {
      const shown = new Promise((resolve) =>
        addEventListener("hashchange", resolve, { once: true }),
      );
      if (location.hash === hash) dispatchEvent(new HashChangeEvent("hashchange"));
      else location.hash = hash;
      await shown;
    }, hash);
  } else {
    await page.goto(`${server.url}/${hash}`);
  }
  await loaded(page);
}

/** @param {import("playwright-core").Page | import("playwright-core").Locator} within */
export const press = (within, name) => within.getByRole("button", { name, exact: true }).click();

/** The dialog on top. */
export const dialogOf = (page) => page.getByRole("dialog").last();

/** The field of a schema's form at a JSON Pointer. */
export const fieldAt = (page, pointer) => page.locator(`[data-path="${pointer}"]`);

export async function acceptInvitation(page, server, link) {
  await visit(page, server, link);
  await page.getByLabel("New password").fill(password);
  await page.getByLabel("Repeat it").fill(password);
  await press(page, "Accept and sign in");
  await page.getByRole("heading", { name: "Approvals" }).waitFor();
}

/** Applies the plan that the open dialog shows, and waits for the page that follows. */
export async function applyPlan(page) {
  await press(dialogOf(page), "Apply");
  await page.locator("dialog.wide").waitFor({ state: "detached" });
  await loaded(page);
}

/** One browser for the enclosing describe(). Gives a function that opens a page for a test. */
export function pagesForSuite() {
  let launched;
  after(async () => (await launched)?.close());
  return async (test, options) => {
    const page = await newPage(await (launched ??= launchChromium()), options);
    const errors = [];
    page.on("pageerror", (error) => errors.push(error.stack));
    // Chromium logs CSP violations as errors, but also each refusal that the server answers.
    page.on("console", (message) => {
      const isRefusal =
        /status of 4\d\d/.test(message.text()) && /\/(v1|auth)\//.test(message.location().url);
      if (message.type() === "error" && !isRefusal) errors.push(message.text());
    });
    test.after(async () => {
      await page.context().close();
      assert.deepEqual(errors, []);
    });
    return page;
  };
}
