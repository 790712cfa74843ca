// One config, edited as a form or as JSON, with the plan's issues at their fields.
import { fill, focusWithin, h, uniqueId } from "./dom.js";
import { editableJson, isObject, parseJson } from "./json.js";
import { SchemaForm } from "./schema_form.js";
/** @import { Issue, Json } from "./types.js" */

/**
 * Input that cannot be read is invalid to the browser, which blocks the enclosing form.
 * @param {Json} initial Is not changed.
 * @param {{schema: Json, takesSecrets: boolean, readOnly: boolean}} options
 */
export function configEditor(initial, { schema, takesSecrets, readOnly }) {
  let config = structuredClone(initial);
  const schemaForm = new SchemaForm(schema, takesSecrets);
  const body = h("fieldset.editor-body", { disabled: readOnly, "aria-label": "Config" });

  function jsonArea() {
    const area = h("textarea.code.whole", {
      "aria-label": "Config as JSON",
      spellcheck: "false",
      autocapitalize: "off",
      rows: 16,
    });
    area.value = editableJson(config);
    area.addEventListener("input", () => {
      try {
        const parsed = parseJson(area.value);
        if (!isObject(parsed)) throw new Error("A config is a JSON object.");
        config = parsed;
        area.setCustomValidity("");
      } catch (error) {
        area.setCustomValidity(error instanceof Error ? error.message : "This is not JSON.");
      }
    });
    return area;
  }

  const modes = ["Form", "JSON"].map((mode) =>
    h("button", { type: "button", onclick: () => show(mode) }, mode),
  );

  /** @param {string} mode */
  function show(mode) {
    const invalid = /** @type {HTMLInputElement | null} */ (body.querySelector(":invalid"));
    if (invalid) return void invalid.reportValidity();
    for (const each of modes) each.ariaPressed = String(each.textContent === mode);
    fill(body, mode === "JSON" ? jsonArea() : schemaForm.render(config));
  }

  /** Each goes to the nearest field around its path. @param {Issue[]} issues With pointers into the config. */
  function showIssues(issues) {
    body.querySelectorAll(".issue").forEach((issue) => issue.remove());
    for (const control of body.querySelectorAll("[aria-invalid]")) control.ariaInvalid = null;
    const fields = /** @type {HTMLElement[]} */ ([
      ...body.querySelectorAll("[data-path]"),
    ]).reverse();
    for (const { path, message } of issues) {
      const field = fields.find(({ dataset }) => `${path}/`.startsWith(`${dataset.path}/`));
      const isExact = (field?.dataset.path ?? "") === path;
      const issue = h(
        "p.issue",
        { id: uniqueId(), role: "alert" },
        !isExact && [h("code", path), " "],
        message,
      );
      (field?.querySelector(".field-control") ?? body).append(issue);
      const control = isExact ? field?.querySelector("label")?.control : null;
      control?.setAttribute("aria-invalid", "true");
      control?.setAttribute("aria-errormessage", issue.id);
    }
    focusWithin(body.querySelector(".issue")?.parentElement);
    body.querySelector(".issue")?.scrollIntoView({ block: "center" });
  }

  show("Form");
  return {
    element: h(
      "div.card.editor",
      h(
        "header.spread",
        h("h2", readOnly ? "Config (read-only)" : "Config"),
        h("div.segmented", { role: "group", "aria-label": "Show as" }, modes),
      ),
      body,
    ),
    config: () => config,
    showIssues,
  };
}
