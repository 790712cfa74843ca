// Editing or creating one resource, up to the review of its plan.
import { call, Refusal } from "./api.js";
import { configEditor } from "./config_editor.js";
import { button, form, input, labelled, submitButton } from "./controls.js";
import { h } from "./dom.js";
import { isObject } from "./json.js";
import { review } from "./review.js";
import { go, refresh, settingHref } from "./router.js";
import { blank } from "./schema.js";
import { notice } from "./widgets.js";
/** @import { Issue, Json, Kind, Resource } from "./types.js" */

/**
 * Edits that were not applied, by key, with the hash that they started from. They may hold secrets,
 * so they are only ever in memory.
 * @type {Map<string, {config: Json, id: string, hash: string | null}>}
 */
const drafts = new Map();

addEventListener("beforeunload", (event) => drafts.size > 0 && event.preventDefault());

/** @param {Kind} kind */
function idHint({ ids, idParts }) {
  if (ids === "parts") return `As ${idParts.map((part) => part.field).join("/")}.`;
  if (ids === "name") return "Lowercase letters, digits, - and _.";
  return "It stays in the history for ever, so keep personal details out of it.";
}

/**
 * @param {{kind: Kind, schema: Json, id: string | null, resource?: Resource, readOnly: boolean}} options
 *   Without `id`, it asks for one where the kind needs it.
 */
export function resourceEditor({ kind, schema, id, resource, readOnly }) {
  const draftKey = `${kind.kind}/${id ?? ""}`;
  const draft = drafts.get(draftKey);
  const hash = draft ? draft.hash : (resource?.hash ?? null);
  const stored = [resource?.config, blank(schema, schema), {}].find(isObject);
  const editor = configEditor(draft?.config ?? stored, {
    schema,
    takesSecrets: kind.takesSecrets,
    readOnly,
  });
  if (readOnly) return editor.element;

  const asksForId = !id && kind.ids !== "none" && !kind.configNamesId;
  const idInput = input({ required: true, maxlength: 600, value: draft?.id });

  function keepDraft() {
    if (JSON.stringify(editor.config()) === JSON.stringify(stored)) drafts.delete(draftKey);
    else drafts.set(draftKey, { config: editor.config(), id: idInput.value, hash });
  }

  function discard() {
    drafts.delete(draftKey);
    refresh();
  }

  async function planAndReview() {
    const changes = [
      { kind: kind.kind, id: asksForId ? idInput.value : id, op: "set", config: editor.config() },
    ];
    editor.showIssues([]);
    const plan = await call("plan_settings", { changes });
    const [{ key, refusal }] = plan.changes;
    /** @type {Issue[]} */
    const issues = refusal?.data?.issues ?? [];
    if (issues.length && issues.every((issue) => issue.path.startsWith("/config"))) {
      return editor.showIssues(
        issues.map((issue) => ({ ...issue, path: issue.path.slice("/config".length) })),
      );
    }
    if (refusal) throw new Refusal(refusal);
    const result = await review("Review the plan", { changes, expected: { [key]: hash }, plan });
    if (result) drafts.delete(draftKey);
    if (result && result !== "held") go(settingHref(key));
  }

  const element = form(
    [
      draft && notice("info", "These are your edits from before. They have not been applied."),
      asksForId && h("div.card.padded", labelled("Id", idInput, idHint(kind))),
      editor.element,
    ],
    [button("Discard edits", discard, "quiet"), submitButton("Review changes")],
    planAndReview,
  );
  element.classList.add("sticky-actions");
  for (const type of ["input", "change", "click", "keyup"])
    editor.element.addEventListener(type, keepDraft);
  idInput.addEventListener("input", keepDraft);
  return element;
}
