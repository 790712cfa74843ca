// Labelled controls, and forms that call the server.
import { h, uniqueId } from "./dom.js";
import { whileBusy } from "./loading.js";
/** @import { Attributes, Child } from "./dom.js" */

/** @param {Child} label @param {HTMLElement} control @param {Child} [hint] */
export function labelled(label, control, hint) {
  control.id = uniqueId();
  if (hint) control.setAttribute("aria-describedby", `${control.id}-hint`);
  return h(
    "div.control",
    h("label", { for: control.id }, label),
    control,
    hint && h("p.hint", { id: `${control.id}-hint` }, hint),
  );
}

/** @param {Attributes} [attributes] */
export const input = (attributes) =>
  h("input", { autocomplete: "off", autocapitalize: "off", spellcheck: "false", ...attributes });

/** @param {(string | [value: string, label: string])[]} choices @param {string | null} [chosen] */
export const select = (choices, chosen) =>
  h(
    "select",
    choices.map((choice) => {
      const [value, label] = typeof choice === "string" ? [choice, choice] : choice;
      return h("option", { value, selected: value === chosen }, label);
    }),
  );

/** @param {HTMLInputElement} box @param {Child} label @param {Child} [hint] */
export const checkable = (box, label, hint) =>
  h("label.checkable", box, h("span", label, hint && h("span.hint", hint)));

/** @param {Child} label @param {() => unknown} onclick @param {string} [classes] */
export const button = (label, onclick, classes) =>
  h("button.button", { type: "button", class: classes, onclick }, label);

/** @param {Child} label @param {string} classes */
export const submitButton = (label, classes = "primary") =>
  h("button.button", { class: classes }, label);

/**
 * Submits once at a time, and shows a refusal above `actions`.
 * @param {Child} content @param {Child} actions @param {() => unknown} submit
 */
export function form(content, actions, submit) {
  const errors = h("div.errors");
  const element = h("form.stack", content, errors, h("div.actions.form-actions", actions));
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    whileBusy(element, errors, submit);
  });
  return element;
}

/** The reason and ticket that a change is recorded with. */
export function noteControls() {
  const reason = h("textarea", { rows: 1, maxlength: 2000 });
  const ticket = input({ maxlength: 200 });
  return {
    reason,
    ticket,
    element: h("div.note-controls", labelled("Reason", reason), labelled("Ticket", ticket)),
    values: () => ({ reason: reason.value, ticket: ticket.value }),
  };
}
