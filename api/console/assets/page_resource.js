// One resource: its config now, and the tabs on its past.
import { call, readResource } from "./api.js";
import { button } from "./controls.js";
import { h } from "./dom.js";
import { eventList } from "./event_view.js";
import { imagePreview } from "./images.js";
import { resourcesPage } from "./page_resources.js";
import { blameTab, pastTab } from "./resource_past.js";
import { resourceEditor } from "./resource_editor.js";
import { review } from "./review.js";
import { go, href, refresh, settingHref } from "./router.js";
import { enterSecret } from "./secret_entry.js";
import { described, notice, pageHeader, tabs } from "./widgets.js";
import { humanize } from "./words.js";
/** @import { Kind, Resource, Shape } from "./types.js" */

/** @param {Kind} kind @param {Resource} resource */
function resourceActions({ kind, ops, acts, takesSecrets }, resource) {
  const { id, key, hash } = resource;
  /** @type {(title: string, change: {op: string, act?: string}, then: () => void) => () => Promise<void>} */
  const reviewing = (title, change, then) => async () => {
    const result = await review(title, {
      changes: [{ kind, id, ...change }],
      expected: { [key]: hash },
    });
    if (result && result !== "held") then();
  };
  return [
    acts.map(({ name }) =>
      button(
        humanize(name),
        reviewing(humanize(name), { op: "act", act: name }, () =>
          go(settingHref(key, { tab: "history" })),
        ),
      ),
    ),
    takesSecrets && ops.includes("set") && button("Enter a secret", () => enterSecret(key)),
    ops.includes("delete") &&
      button(
        "Delete",
        reviewing(`Delete ${key}`, { op: "delete" }, () =>
          id ? go(settingHref(kind)) : refresh(),
        ),
        "destructive",
      ),
  ];
}

/** @param {Kind} kind @param {Shape} shape @param {string | null} id @param {Resource | undefined} resource */
function configTab(kind, shape, id, resource) {
  const isEditable = kind.write && kind.ops.includes("set");
  return [
    !resource &&
      notice(
        "plain",
        "Nothing is stored here.",
        isEditable && h("p", "Fields that you leave out take their defaults."),
      ),
    kind.kind === "branding-image" && resource?.id && imagePreview(resource.id),
    kind.kind === "branding" &&
      h("p", h("a", { href: settingHref("branding-image") }, "Upload and see images")),
    (resource || shape.schema) &&
      resourceEditor({ kind, schema: shape.schema ?? {}, id, resource, readOnly: !isEditable }),
  ];
}

/**
 * A kind's listing, or one resource.
 * @param {string} kindName @param {string | null} id @param {URLSearchParams} query
 */
export async function settingsPage(kindName, id, query) {
  const kind = await call("get_kind", { kind: kindName });
  if (!id && kind.ids !== "none") return resourcesPage(kind);
  const key = id ? `${kindName}/${id}` : kindName;
  const resource = await readResource(kindName, id);
  const shape = kind.policies.find((policy) => policy.id === id) ?? kind;
  const views = new Map([
    ["config", { label: "Config", show: () => configTab(kind, shape, id, resource) }],
    [
      "history",
      {
        label: "History",
        show: () => eventList({ key }, { focusKey: key, mayRestore: kind.write }),
      },
    ],
    ["blame", { label: "Blame", show: () => blameTab(key, resource) }],
    ["past", { label: "Compare", show: () => pastTab(kind, id, key, query) }],
  ]);
  const tab = views.has(query.get("tab") ?? "") ? query.get("tab") : "config";
  /** @type {[string, string][]} */
  const trail = [
    ["Settings", href("settings")],
    [kindName, settingHref(kindName)],
  ];
  return [
    pageHeader({
      trail: trail.slice(0, id ? 2 : 1),
      title: id ?? kindName,
      lead: described(shape.description),
      actions: kind.write && resource && resourceActions(kind, resource),
    }),
    tabs(
      "Views of this resource",
      [...views].map(([name, { label }]) => [
        label,
        settingHref(key, { tab: name === "config" ? null : name }),
        name === tab,
      ]),
    ),
    await views.get(tab ?? "")?.show(),
  ];
}

/** @param {string} kindName */
export async function newResourcePage(kindName) {
  const kind = await call("get_kind", { kind: kindName });
  return [
    pageHeader({
      trail: [
        ["Settings", href("settings")],
        [kindName, settingHref(kindName)],
      ],
      title: `New ${kindName}`,
      lead: described(kind.description),
    }),
    resourceEditor({ kind, schema: kind.schema ?? {}, id: null, readOnly: !kind.write }),
  ];
}
