// The inputs for single values. One writes to its slot only when the person changes it.
import { button, checkable, input, select } from "./controls.js";
import { fill, focusWithin, h, uniqueId } from "./dom.js";
import { icon } from "./icons.js";
import { hidesCharacters } from "./invisible.js";
import { editableJson, isMask, parseJson } from "./json.js";
import { choicesOf, typeOfSchema } from "./schema.js";
/** @import { Json } from "./types.js" */

/**
 * One place in a config.
 * @typedef {object} Slot
 * @property {string} id For the control that the label names.
 * @property {string} path
 * @property {string} name
 * @property {Json} schema Flattened.
 * @property {boolean} required
 * @property {() => Json} get Undefined if the place is empty.
 * @property {(value: Json) => void} set
 */

/** @param {Json} value */
const plain = (value) => (typeof value === "string" && value ? value : JSON.stringify(value));

/** @param {Slot} slot */
const placeholder = ({ schema, required }) =>
  "default" in schema ? `Default: ${plain(schema.default)}` : required ? "" : "Not set";

/**
 * Text that `parse` throws on blocks the form, and leaves the slot as it was.
 * @template {HTMLInputElement | HTMLTextAreaElement} Control
 * @param {Control} control @param {Slot} slot @param {string} text @param {(text: string) => Json} parse
 */
function bind(control, slot, text, parse) {
  Object.assign(control, { id: slot.id, value: text, placeholder: placeholder(slot) });
  control.addEventListener("input", () => {
    try {
      slot.set(parse(control.value));
      control.setCustomValidity("");
    } catch (error) {
      control.setCustomValidity(error instanceof Error ? error.message : "This is not valid.");
    }
  });
  return control;
}

/** @param {Slot} slot @param {string} text */
function parseUnlessEmpty(slot, text) {
  if (text.trim()) return parseJson(text);
  if (slot.required) throw new Error("Enter a value.");
  return undefined;
}

/** @param {Slot} slot */
export function jsonInput(slot) {
  const area = h("textarea.code", { spellcheck: "false", autocapitalize: "off", rows: 3 });
  return bind(area, slot, editableJson(slot.get()), (text) => parseUnlessEmpty(slot, text));
}

/** @param {Slot} slot */
export const numberInput = (slot) =>
  bind(input({ class: "number" }), slot, String(slot.get() ?? ""), (text) => {
    if (!/^\s*(-?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?)?\s*$/i.test(text))
      throw new Error("Enter a number.");
    return parseUnlessEmpty(slot, text.trim() && String(Number(text)));
  });

/** @param {Slot} slot @param {Promise<string[]>} [suggestions] */
export function textInput(slot, suggestions) {
  const value = slot.get() ?? "";
  if (hidesCharacters(value))
    return [
      jsonInput(slot),
      h("p.hint", "This text has invisible characters, so it is shown as JSON."),
    ];
  const keepsEmpty = slot.required || slot.get() === "";
  const isLong = value.includes("\n") || value.length > 100 || slot.schema.maxLength > 700;
  const control = bind(isLong ? h("textarea", { rows: 3 }) : input(), slot, value, (text) =>
    text || keepsEmpty ? text : undefined,
  );
  if (!suggestions) return control;
  const list = h("datalist", { id: uniqueId() });
  control.setAttribute("list", list.id);
  suggestions.then((ids) =>
    fill(
      list,
      ids.map((value) => h("option", { value })),
    ),
  );
  return [control, list];
}

/** A stored value that is not among the choices stays one. @param {Slot} slot */
export function choiceInput(slot) {
  const stored = slot.get();
  const choices = [...(choicesOf(slot.schema) ?? [true, false])];
  const indexOfStored = () =>
    choices.findIndex((choice) => JSON.stringify(choice) === JSON.stringify(stored));
  if (!slot.required) choices.unshift(undefined);
  if (indexOfStored() < 0) choices.unshift(stored);
  const control = select(
    choices.map((choice, index) => [
      String(index),
      choice === undefined ? placeholder(slot) : plain(choice),
    ]),
    String(indexOfStored()),
  );
  control.id = slot.id;
  control.addEventListener("change", () =>
    slot.set(structuredClone(choices[control.selectedIndex])),
  );
  return control;
}

/** Ticking adds at the end. @param {Slot} slot An array of distinct `choices`. @param {Json[]} choices */
export const tickInputs = (slot, choices) =>
  h(
    "div.choices",
    choices.map((choice) => {
      const box = h("input", { type: "checkbox", checked: slot.get().includes(choice) });
      box.addEventListener("change", () => {
        const others = slot.get().filter((/** @type {Json} */ each) => each !== choice);
        if (box.checked !== slot.get().includes(choice))
          slot.set(box.checked ? [...others, choice] : others);
      });
      return checkable(box, plain(choice));
    }),
  );

/** @param {Slot} slot */
export function switchInput(slot) {
  const checked = (slot.get() ?? slot.schema.default) === true;
  const box = h("input.switch", { type: "checkbox", role: "switch", id: slot.id, checked });
  box.addEventListener("change", () => slot.set(box.checked));
  return box;
}

/** A password field that also takes pasted lines, as of a PEM key. @param {(text: string) => void} onText */
export function passwordInput(onText) {
  const control = input({ type: "password", autocomplete: "new-password" });
  // A password field drops line breaks, so it holds this sign for each.
  const lineBreak = "\u2424";
  control.addEventListener("input", () => onText(control.value.replaceAll(lineBreak, "\n")));
  control.addEventListener("paste", (event) => {
    const pasted = event.clipboardData?.getData("text") ?? "";
    if (!pasted.trim().includes("\n")) return;
    event.preventDefault();
    control.setRangeText(
      pasted.replace(/\r?\n/g, lineBreak),
      control.selectionStart ?? 0,
      control.selectionEnd ?? 0,
      "end",
    );
    control.dispatchEvent(new Event("input", { bubbles: true }));
  });
  return {
    control,
    show: (/** @type {string} */ text) => (control.value = text.replaceAll("\n", lineBreak)),
  };
}

/** A stored secret stays its mask until another is typed. @param {Slot} slot */
export function secretInput(slot) {
  const mask = isMask(slot.get()) ? slot.get() : undefined;
  const isText = (typeOfSchema(slot.schema) ?? "string") === "string";
  const holder = h("div.inline");

  function showMask() {
    slot.set(mask);
    fill(
      holder,
      h("span.sealed", icon("lock"), h("code", mask.preview ?? "••••"), "Stored"),
      button("Replace", () => (showEntry(), focusWithin(holder)), "small"),
      !slot.required &&
        button(
          "Remove",
          () => (slot.set(undefined), showEntry(true), focusWithin(holder)),
          "small quiet",
        ),
    );
  }

  function showEntry(removed = false) {
    const whenEmpty = removed ? undefined : (mask ?? (slot.required ? "" : undefined));
    const { control, show } = passwordInput((text) => {
      try {
        slot.set(!text ? whenEmpty : isText ? text : parseJson(text));
        control.setCustomValidity("");
      } catch {
        control.setCustomValidity("Enter this secret as JSON.");
      }
    });
    control.id = slot.id;
    control.placeholder = removed
      ? "Will be removed"
      : isText
        ? "New secret"
        : "New secret, as JSON";
    if (!mask && slot.get() !== undefined)
      show(typeof slot.get() === "string" ? slot.get() : JSON.stringify(slot.get()));
    fill(
      holder,
      control,
      mask && button("Keep the stored one", () => (showMask(), focusWithin(holder)), "small quiet"),
    );
  }

  if (mask) showMask();
  else showEntry();
  return holder;
}
