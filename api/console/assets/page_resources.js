// The resources of one kind.
import { readKind, Refusal } from "./api.js";
import { button, form, input, submitButton } from "./controls.js";
import { h } from "./dom.js";
import { icon } from "./icons.js";
import { uploadImage } from "./images.js";
import { outline } from "./json.js";
import { paged } from "./loading.js";
import { go, href, settingHref } from "./router.js";
import { badge, described, emptyState, pageHeader } from "./widgets.js";
/** @import { Child } from "./dom.js" */
/** @import { Kind, Resource } from "./types.js" */

/** @param {string} key @param {string} id @param {Child} detail @param {Child} state */
const resourceRow = (key, id, detail, state) =>
  h(
    "li",
    h(
      "a.row",
      { href: settingHref(key) },
      h("div.grow", h("strong", id), detail),
      state,
      icon("right"),
    ),
  );

/** @param {Resource} resource */
const storedRow = ({ key, id, config, revision }) =>
  resourceRow(
    key,
    id ?? key,
    h(
      "code.muted.one-line",
      outline(config)
        .slice(1, -1)
        .slice(0, 20)
        .map((line) => line.trim())
        .join("  ")
        .slice(0, 200),
    ),
    h("span.meta.unbroken", `Event ${revision}`),
  );

/** Every policy has a row, stored or not. @param {Kind} kind */
async function policyList({ kind, policies }) {
  const { resources, nextCursor } = await readKind(kind);
  const stored = new Set(resources.map((resource) => resource.id));
  return h(
    "ul.card.rows",
    policies.map(({ id, description }) =>
      resourceRow(
        `${kind}/${id}`,
        id,
        h("p.muted.clamped", described(description)),
        stored.has(id) ? badge("Set", "good") : !nextCursor && badge("Not set"),
      ),
    ),
  );
}

/** @param {string} kind */
async function storedList(kind) {
  try {
    return await paged(
      h("ul.card.rows"),
      async (cursor) => {
        const { resources, nextCursor } = await readKind(kind, { cursor });
        return { rows: resources.map(storedRow), nextCursor };
      },
      emptyState("sliders", "Nothing is stored yet"),
    );
  } catch (error) {
    if (!(error instanceof Refusal) || error.code !== "SETTINGS_ID_REQUIRED") throw error;
    return emptyState("sliders", "This kind is not listed", "Open one of its resources by its id.");
  }
}

/** @param {Kind} kind */
function openById({ kind, idParts }) {
  const example = idParts.map((part) => part.field).join("/");
  const id = input({
    required: true,
    "aria-label": "Open by id",
    placeholder: example ? `Open by id: ${example}` : "Open by id",
  });
  const element = form(id, submitButton("Open", ""), () => go(settingHref(`${kind}/${id.value}`)));
  element.className = "inline lookup";
  return element;
}

/** @param {Kind} kind */
export async function resourcesPage(kind) {
  const hasPolicies = kind.ids === "policy";
  return [
    pageHeader({
      trail: [["Settings", href("settings")]],
      title: kind.kind,
      lead: described(kind.description),
      actions: [
        h("a.button", { href: href("timeline", { kind: kind.kind }) }, icon("clock"), "History"),
        kind.write &&
          kind.kind === "branding-image" &&
          button([icon("plus"), "Upload an image"], uploadImage, "primary"),
        kind.write &&
          !hasPolicies &&
          kind.ops.includes("set") &&
          h("a.button.primary", { href: href(`new/${kind.kind}`) }, icon("plus"), "New"),
      ],
    }),
    !hasPolicies && openById(kind),
    await (hasPolicies ? policyList(kind) : storedList(kind.kind)),
  ];
}
