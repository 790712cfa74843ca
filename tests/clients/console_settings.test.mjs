// Editing settings in the console, and taking edits back.
import assert from "node:assert/strict";
import { describe, it } from "node:test";

import {
  acceptInvitation,
  applyPlan,
  dialogOf,
  fieldAt,
  loaded,
  needsChromium,
  pagesForSuite,
  press,
  visit,
} from "./support/chromium.mjs";
import { configOf, serviceKind, set } from "./support/console_data.mjs";
import { serverForTest } from "./support/server.mjs";

/** A value with every property that the schema declares. It need not be valid. */
function fullValue(schema, root) {
  if (schema.$ref) return fullValue(root.$defs[schema.$ref.split("/").at(-1)], root);
  if ("const" in schema) return schema.const;
  if (schema.enum) return schema.enum.at(-1);
  const { properties = {}, additionalProperties: extra } = schema;
  const members = Object.entries({ ...properties, ...(extra !== false && { extra: extra ?? {} }) });
  switch ([schema.type].flat()[0]) {
    case "object":
      return Object.fromEntries(members.map(([name, inner]) => [name, fullValue(inner, root)]));
    case "array":
      return [fullValue(schema.items ?? {}, root)];
    case "boolean":
      return !schema.default;
    case "integer":
    case "number":
      return schema.maximum ?? 7;
    default:
      return " some text ";
  }
}

/** The config that "Review changes" asks to have planned. */
async function plannedConfig(page) {
  const planning = page.waitForRequest("**/v1/plan_settings");
  await press(page, "Review changes");
  return JSON.parse((await planning).postData()).changes[0].config;
}

async function reviewAndApply(page) {
  await press(page, "Review changes");
  await applyPlan(page);
}

describe("settings in the console", needsChromium(), () => {
  const openPage = pagesForSuite();

  async function signedIn(test, changes = []) {
    const server = await serverForTest(test);
    await server.apply([serviceKind, ...changes]);
    const page = await openPage(test);
    await acceptInvitation(page, server, server.signInLink);
    return { server, page };
  }

  it("round-trips every built-in kind and policy, also when each input is entered again", async (test) => {
    const { server, page } = await signedIn(test);
    const shapes = [];
    for (const { kind } of (await server.answer("get_settings")).kinds) {
      const { body, status } = await server.call("get_kind", { kind });
      assert.equal(status, 200, kind);
      shapes.push(...(body.schema ? [{ id: kind, schema: body.schema }] : body.policies));
    }
    assert.ok(shapes.length > 50);
    const cases = shapes.flatMap(({ id, schema }) =>
      [{}, fullValue(schema, schema)].map((config) => ({ id, schema, config })),
    );

    const results = await page.evaluate(async (cases) => {
      const { configEditor } = await import("/console/config_editor.js");
      return cases.map(({ id, schema, config }) => {
        const { element, config: edited } = configEditor(config, {
          schema,
          takesSecrets: true,
          readOnly: false,
        });
        const enterAgain = () => {
          for (const control of Object.keys(config).length
            ? element.querySelectorAll("input, select, textarea")
            : []) {
            if (control.closest(".field-tools, .adder")) continue;
            for (const type of ["input", "change"]) control.dispatchEvent(new Event(type));
          }
        };
        const [formButton, jsonButton] = element.querySelectorAll(".segmented button");
        const shown = [...element.querySelectorAll(".editor-body > .fields > [data-path]")].map(
          (field) => field.dataset.path.slice(1),
        );
        for (const step of [
          enterAgain,
          () => jsonButton.click(),
          enterAgain,
          () => formButton.click(),
        ])
          step();
        return {
          id,
          config: edited(),
          lacking: Object.keys(config).filter((name) => !shown.includes(name)),
        };
      });
    }, cases);
    assert.deepEqual(
      results,
      cases.map(({ id, config }) => ({ id, config, lacking: [] })),
    );
  });

  it("keeps whatever it does not show or cannot hold", async (test) => {
    const odd =
      JSON.parse(`{"__proto__": {"a": 1}, "constructor": 0.1, "": null, "a/b~": [[], {}], "lines": "a\\r\\nb\\u202e ",
      "empty": "", "big": 1e21, "either": [1], "name": "old"}`);
    const schema = {
      properties: {
        name: { type: "string" },
        either: { anyOf: [{ type: "string" }, { type: "array" }] },
        toString: { type: "string" },
      },
    };
    const { server, page } = await signedIn(test, [
      set("kind", "odd", { schema }),
      set("odd", "a", odd),
    ]);
    await visit(page, server, "#/settings/odd/a");
    await fieldAt(page, "/name").locator("input").fill("new");
    await press(page, "JSON");
    await press(page, "Form");
    assert.deepEqual(await plannedConfig(page), { ...odd, name: "new" });
  });

  it("creates with every sort of field, shows issues at their fields, and deletes", async (test) => {
    const { server, page } = await signedIn(test, [set("team", "payments", {})]);
    await visit(page, server, "#/new/service");
    await page.getByLabel("Id", { exact: true }).fill("prod/api");
    await page.getByLabel("Replicas").fill("500");
    await page.getByLabel("Tier").selectOption({ label: "premium" });
    await fieldAt(page, "/team").locator('option[value="payments"]').waitFor({ state: "attached" });
    await page.getByLabel("Team").fill("payments");
    await fieldAt(page, "/notes").getByLabel("None").check();
    await press(fieldAt(page, "/labels"), "Set");
    await page.getByLabel("Name of a new entry").fill("zone");
    await press(page, "Add entry");
    await page.getByLabel("zone", { exact: true }).fill("eu");
    await press(fieldAt(page, "/routes"), "Set");
    await press(page, "Add item");
    await page.getByLabel("Path").fill("health");
    await page.getByLabel("Public").check();

    await press(page, "Review changes");
    await fieldAt(page, "/replicas").getByRole("alert").waitFor();
    await fieldAt(page, "/routes/0/path").getByRole("alert").waitFor();
    await page.getByLabel("Replicas").fill("5");
    await page.getByLabel("Path").fill("/health");
    await reviewAndApply(page);
    assert.deepEqual(await configOf(server, "service", "prod/api"), {
      replicas: 5,
      timeoutMs: 2000,
      tier: "premium",
      team: "payments",
      notes: null,
      labels: { zone: "eu" },
      routes: [{ path: "/health", public: true }],
    });

    await press(page, "Delete");
    await applyPlan(page);
    assert.equal(await configOf(server, "service", "prod/api"), undefined);
  });

  it("asks before applying over what someone else changed meanwhile", async (test) => {
    const { server, page } = await signedIn(test, [set("service", "api", { replicas: 3 })]);
    await visit(page, server, "#/settings/service/api");
    await page.getByLabel("Replicas").fill("4");
    await press(page, "Review changes");
    await dialogOf(page).getByLabel("Reason").fill("Load");
    await server.apply([set("service", "api", { replicas: 9 })]);
    await press(page, "Apply");
    await page.getByText("Someone changed this while you were working.").waitFor();
    await press(page, "Apply");
    assert.equal((await configOf(server, "service", "api")).replicas, 9);
    await page.getByLabel("Apply over it").check();
    await applyPlan(page);
    const [event] = (await server.answer("get_history", { limit: 1 })).events;
    assert.deepEqual(
      [event.reason, event.applied[0].diff],
      ["Load", [{ path: "/replicas", before: 9, after: 4 }]],
    );
  });

  it("keeps masks, also in a reordered array, and takes new secrets by password fields", async (test) => {
    const routes = [
      { path: "/a", password: "first-sealed" },
      { path: "/b", password: "second-sealed" },
    ];
    const { server, page } = await signedIn(test, [
      set("service", "api", { replicas: 1, token: "old-sealed", routes }),
    ]);
    await visit(page, server, "#/settings/service/api");
    await press(page, "Move item 2 up");
    await press(fieldAt(page, "/token"), "Replace");
    await fieldAt(page, "/token").locator("input[type=password]").fill("new-sealed");
    await press(page, "Review changes");
    await dialogOf(page).getByLabel("Reason").waitFor();
    assert.doesNotMatch(await page.locator("body").textContent(), /-sealed/);
    await applyPlan(page);

    await press(page, "Enter a secret");
    await page.getByLabel("Place").fill("/labels/licence");
    await dialogOf(page).getByLabel("Secret", { exact: true }).fill("entered-sealed");
    await press(page, "Seal and store");
    await fieldAt(page, "/labels/licence").getByText("Stored").waitFor();
    assert.doesNotMatch(await page.content(), /-sealed/);

    const { key } = await server.answer("create_key", {
      class: "app",
      name: "api",
      reveal: ["service"],
    });
    const [{ config }] = (
      await server.answer("reveal_settings", { keys: ["service/api"] }, { key })
    ).resources;
    assert.deepEqual(
      [config.token, config.labels.licence, ...config.routes.map((route) => route.password)],
      ["new-sealed", "entered-sealed", "second-sealed", "first-sealed"],
    );
  });

  it("keeps the lines of a pasted secret", async (test) => {
    const { server, page } = await signedIn(test, [set("service", "api", { replicas: 1 })]);
    await visit(page, server, "#/settings/service/api");
    await page
      .getByLabel("Token")
      .and(page.locator("input"))
      .evaluate((box) => {
        const clipboardData = new DataTransfer();
        clipboardData.setData("text/plain", "first\nsecond\n");
        box.dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
      });
    assert.equal((await plannedConfig(page)).token, "first\nsecond\n");
  });

  it("starts a list from its default, and ticks a set of choices", async (test) => {
    const { server, page } = await signedIn(test);
    await visit(page, server, "#/settings/change-control");
    await press(fieldAt(page, "/rules"), "Set");
    await fieldAt(page, "/rules/0/classes").getByLabel("app").check();
    assert.deepEqual(await plannedConfig(page), {
      rules: [{ classes: ["agent", "app"], minRisk: "critical", approvals: 1 }],
    });
  });

  it("uploads an image with a preview, and runs none of its scripts", async (test) => {
    const { server, page } = await signedIn(test);
    const buffer = Buffer.from(
      '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="20"><script>console.error("ran")</script></svg>',
    );
    const widthOf = (name) =>
      page
        .getByRole("img", { name })
        .evaluate((image) => image.decode().then(() => image.naturalWidth));
    await visit(page, server, "#/settings/branding-image");
    await press(page, "Upload an image");
    await page
      .getByLabel("Image", { exact: true })
      .setInputFiles({ name: "our logo.svg", mimeType: "image/svg+xml", buffer });
    assert.equal(await widthOf("Preview"), 40);
    await press(page, "Upload");
    assert.equal(await widthOf("our-logo.svg"), 40);
    assert.equal(
      (await server.answer("get_branding_image", { filename: "our-logo.svg" })).content,
      buffer.toString("base64"),
    );
  });

  it("lists resources a page at a time", async (test) => {
    const { server, page } = await signedIn(
      test,
      Array.from({ length: 130 }, (_, index) => set("service", `s${index}`, { replicas: 1 })),
    );
    await visit(page, server, "#/settings/service");
    assert.equal(await page.locator(".rows > li").count(), 100);
    await press(page, "Show more");
    await page.getByRole("button", { name: "Show more" }).waitFor({ state: "hidden" });
    assert.equal(await page.locator(".rows > li").count(), 130);
  });

  it("blames, compares and reverts one resource", async (test) => {
    const { server, page } = await signedIn(test);
    const { seq } = await server.apply([set("service", "api", { replicas: 3 })], {
      reason: "Launch",
    });
    await server.apply(
      [set("service", "api", { replicas: 8 })],
      { reason: "Sale" },
      { key: server.agentKey },
    );
    await visit(page, server, "#/settings/service/api?tab=blame");
    assert.match(
      await page.locator(".rows").innerText(),
      /replicas\s+8\s+An agent of.*Sale.*timeoutMs\s+2000.*Launch/s,
    );

    await visit(page, server, "#/settings/service/api?tab=past");
    await page.getByLabel("or event").first().fill(String(seq));
    await press(page, "Show");
    await page.getByText("replicas: 3").waitFor();
    assert.deepEqual(await page.locator(".diff :is(del, ins)").allTextContents(), ["3", "8"]);
    await press(page, "Revert to this state");
    await dialogOf(page).getByText("Reduces capacity").first().waitFor();
    await applyPlan(page);
    assert.equal((await configOf(server, "service", "api")).replicas, 3);
  });

  it("undoes a batch, and all that a key did, with the conflicts shown", async (test) => {
    const both = (replicas) => ["a", "b"].map((id) => set("service", id, { replicas }));
    const { server, page } = await signedIn(test, both(1));
    const replicas = () =>
      Promise.all(["a", "b"].map(async (id) => (await configOf(server, "service", id)).replicas));
    const { key } = await server.answer("create_key", { class: "agent", name: "runaway" });
    await server.apply(both(2), {}, { key });
    await server.apply(both(3), {}, { key });
    const { seq } = await server.apply([set("service", "a", { replicas: 4 })]);
    await server.apply([set("service", "b", { replicas: 5 })]);

    await visit(page, server, `#/timeline?seq=${seq}`);
    await press(page, "Undo this batch");
    await applyPlan(page);
    assert.deepEqual(await replicas(), [3, 5]);

    await visit(page, server, "#/keys");
    await press(page.locator("li", { hasText: "runaway" }), "Undo its changes");
    await press(page, "Plan the undo");
    assert.match(await dialogOf(page).locator(".notice").first().innerText(), /service\/b/);
    await press(page, "Overwrite the later changes too");
    await applyPlan(page);
    assert.deepEqual(await replicas(), [1, 1]);
  });

  it("filters the timeline, and charts changes by risk", async (test) => {
    const { server, page } = await signedIn(test, [set("service", "api", { replicas: 3 })]);
    await server.apply([set("governance", "password_policy", { rotationDays: 30 })], {
      reason: "Rotate",
    });
    await visit(page, server, "#/timeline");
    assert.equal(await page.locator('svg rect[data-risk="critical"]').count(), 1);
    await page.getByText("Filters").click();
    await page.getByLabel("Via").selectOption("rest");
    await page.getByLabel("Risk", { exact: true }).selectOption("critical");
    await press(page, "Filter");
    await page.locator(".filters .badge").first().waitFor();
    await loaded(page);
    assert.deepEqual(await page.locator(".event strong").allTextContents(), [
      "Changed governance/password_policy",
    ]);
  });
});
