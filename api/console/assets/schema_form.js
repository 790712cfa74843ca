// A form made from a schema. It edits the config in place, one slot at a time, so whatever it
// does not show, or the person does not touch, stays exactly as it was.
import { readKind } from "./api.js";
import { button, checkable, input } from "./controls.js";
import { fill, focusWithin, h, uniqueId } from "./dom.js";
import {
  choiceInput,
  jsonInput,
  numberInput,
  secretInput,
  switchInput,
  textInput,
  tickInputs,
} from "./form_inputs.js";
import { icon } from "./icons.js";
import { isMask, outline, own, pointerTo, setOwn } from "./json.js";
import {
  blank,
  choicesOf,
  flatten,
  propertiesOf,
  schemaOfExtra,
  typeOfSchema,
  typeOfValue,
} from "./schema.js";
import { badge, described } from "./widgets.js";
import { humanize } from "./words.js";
/** @import { Child } from "./dom.js" */
/** @import { Slot } from "./form_inputs.js" */
/** @import { Json } from "./types.js" */

// Only chooses a password field. The server decides what it seals.
const secretName =
  /(passw(or)?d|passphrase|secret|token|(api|private|secret)[_-]?key|authorization)$|^(auth|pin)$/i;
const mostListedItems = 200;

/** @param {Json} schema */
function rangeOf({ minimum, maximum }) {
  const [low, high] = [minimum, maximum].map((bound) => bound?.toLocaleString("en"));
  return low && high
    ? `${low} to ${high}.`
    : low
      ? `At least ${low}.`
      : high
        ? `At most ${high}.`
        : "";
}

/** @type {(name: "cross" | "up", label: string, onclick: () => void) => HTMLElement} */
const iconButton = (name, label, onclick) =>
  h(
    "button.button.quiet.square",
    { type: "button", "aria-label": label, title: label, onclick },
    icon(name),
  );

export class SchemaForm {
  /** @type {Map<string, Promise<string[]>>} */
  #idsByKind = new Map();
  #root;
  #takesSecrets;

  /** @param {Json} schema @param {boolean} takesSecrets */
  constructor(schema, takesSecrets) {
    this.#root = schema;
    this.#takesSecrets = takesSecrets;
  }

  /** Each field has its JSON Pointer in `data-path`. @param {Json} config An object. */
  render(config) {
    return this.#members(config, flatten(this.#root, this.#root), "");
  }

  /** The first page of a kind's ids, or none if the person may not read it. @param {string} kind */
  #suggestions(kind) {
    if (!this.#idsByKind.has(kind)) {
      this.#idsByKind.set(
        kind,
        readKind(kind).then(
          (page) => page.resources.map((each) => each.id ?? ""),
          () => [],
        ),
      );
    }
    return this.#idsByKind.get(kind);
  }

  /** @param {Slot} slot */
  #isSecret({ schema, name, get }) {
    if (isMask(get()) || schema["x-secret"]) return true;
    const isText =
      typeof (get() ?? "") === "string" && (typeOfSchema(schema) ?? "string") === "string";
    const namedSo = this.#takesSecrets && schema["x-secret"] !== false && secretName.test(name);
    return namedSo && isText && !choicesOf(schema) && !get()?.includes("{{");
  }

  /** The choices, if the array is a set of them. @param {Slot} slot */
  #ticksFor({ schema, get }) {
    const choices = schema.prefixItems ? undefined : choicesOf(flatten(schema.items, this.#root));
    const areWords = choices?.every((choice) => typeof choice === "string");
    return areWords && choices?.filter((choice) => get().includes(choice)).length === get().length
      ? choices
      : undefined;
  }

  /** JSON is the fallback for all that no input can hold faithfully. @param {Slot} slot */
  #widgetFor(slot) {
    const { schema } = slot;
    const value = slot.get();
    if (value === null && schema.nullable) return "null";
    if (this.#isSecret(slot)) return "secret";
    if (choicesOf(schema)) return "choice";
    const isOpen = !schema.type && !schema.anyOf && !schema.oneOf;
    const type =
      typeOfSchema(schema) ?? (isOpen && typeof value !== "object" ? typeof value : "json");
    if (value !== undefined && typeOfValue(value) !== type) return "json";
    if (type === "boolean") return slot.required || "default" in schema ? "switch" : "choice";
    if (type === "array" && value && this.#ticksFor(slot)) return "ticks";
    if (type === "array") return schema.items && !(value?.length > mostListedItems) ? type : "json";
    if (type !== "object") return type;
    return schema.properties ||
      schema.patternProperties ||
      typeof schema.additionalProperties === "object"
      ? type
      : "json";
  }

  /** @param {Slot} slot @param {string} widget @param {() => void} redraw @returns {Child} */
  #control(slot, widget, redraw) {
    const { schema } = slot;
    switch (widget) {
      case "null":
        return null;
      case "secret":
        return secretInput(slot);
      case "choice":
        return choiceInput(slot);
      case "ticks":
        return tickInputs(slot, this.#ticksFor(slot) ?? []);
      case "switch":
        return switchInput(slot);
      case "number":
        return numberInput(slot);
      case "string":
        return textInput(slot, schema["x-ref"] && this.#suggestions(schema["x-ref"]));
      case "object":
      case "array":
        if (slot.get() !== undefined) {
          return widget === "array"
            ? this.#items(slot.get(), schema, slot.path)
            : this.#members(slot.get(), schema, slot.path);
        }
        return h(
          "div.inline",
          h(
            "span.muted",
            "default" in schema
              ? [
                  "Default: ",
                  h(
                    "code",
                    outline(schema.default)
                      .map((line) => line.trim())
                      .join(" "),
                  ),
                ]
              : "Not set",
          ),
          button("Set", () => (slot.set(blank(schema, this.#root)), redraw()), "small"),
        );
      default:
        return jsonInput(slot);
    }
  }

  /** @param {Omit<Slot, "id">} place @param {string} label @param {Child} [tools] Those of a list's item or a map's entry. */
  #field(place, label, tools) {
    const slot = { ...place, id: uniqueId() };
    const { schema } = slot;
    const element = h("div.field", { "data-path": slot.path });
    const redraw = () => (draw(), focusWithin(element));
    const draw = () => {
      const widget = this.#widgetFor(slot);
      const isNested = (widget === "object" || widget === "array") && slot.get() !== undefined;
      const hint = [
        schema.description,
        widget === "number" && rangeOf(schema),
        schema["x-ref"] && `The id of a ${schema["x-ref"]}.`,
      ]
        .filter(Boolean)
        .join(" ");
      const nullBox = h("input", { type: "checkbox", checked: widget === "null" });
      nullBox.addEventListener(
        "change",
        () => (slot.set(nullBox.checked ? null : blank(schema, this.#root)), redraw()),
      );
      element.classList.toggle("nested", isNested);
      if (["object", "array", "ticks", "secret", "null"].includes(widget)) {
        element.role = "group";
        element.setAttribute("aria-labelledby", `${slot.id}-label`);
      }
      const allTools = h(
        "div.field-tools",
        schema.nullable && checkable(nullBox, "None"),
        (isNested || widget === "ticks") &&
          !slot.required &&
          button("Unset", () => (slot.set(undefined), redraw()), "small quiet"),
        tools,
      );
      fill(
        element,
        h(
          "div.field-label",
          h("label", { id: `${slot.id}-label`, for: slot.id, title: slot.path }, label),
          schema.deprecated && badge("Deprecated"),
          hint && h("p.hint", { id: `${slot.id}-hint` }, described(hint)),
        ),
        h("div.field-control", this.#control(slot, widget, redraw)),
        allTools,
      );
      if (hint)
        element.querySelector(`#${slot.id}`)?.setAttribute("aria-describedby", `${slot.id}-hint`);
    };
    draw();
    return element;
  }

  /** @param {Json} object @param {Json} schema @param {string} path */
  #members(object, schema, path) {
    const element = h("div.fields");
    const declared = propertiesOf(schema);
    /** @type {(name: string, inner: Json, required: boolean) => Omit<Slot, "id">} */
    const place = (name, inner, required) => ({
      name,
      required,
      path: pointerTo(path, name),
      schema: flatten(inner, this.#root),
      get: () => own(object, name),
      set: (value) => setOwn(object, name, value),
    });
    /** @param {string} name */
    const extraField = (name) => {
      const remove = iconButton("cross", `Remove ${name}`, () => {
        setOwn(object, name, undefined);
        field.remove();
        focusWithin(element.lastElementChild);
      });
      const field = this.#field(place(name, schemaOfExtra(schema, name), true), name, remove);
      return field;
    };
    const newName = input({
      placeholder: "Name of a new entry",
      "aria-label": "Name of a new entry",
    });
    const add = () => {
      const name = newName.value;
      if (!name || declared.has(name) || Object.hasOwn(object, name)) return newName.select();
      setOwn(object, name, blank(schemaOfExtra(schema, name), this.#root));
      newName.value = "";
      const field = extraField(name);
      element.lastElementChild?.before(field);
      focusWithin(field);
    };
    newName.addEventListener(
      "keydown",
      (event) => event.key === "Enter" && (event.preventDefault(), add()),
    );
    const isOpen =
      schema.patternProperties || (schema.additionalProperties ?? !schema.else) !== false;
    fill(
      element,
      [...declared].map(([name, inner]) => {
        const slot = place(name, inner, !!schema.required?.includes(name));
        return (
          (!slot.schema.deprecated || slot.get() !== undefined) &&
          this.#field(slot, slot.schema.title ?? humanize(name))
        );
      }),
      Object.keys(object)
        .filter((name) => !declared.has(name))
        .map(extraField),
      isOpen && h("div.inline.adder", newName, button([icon("plus"), "Add entry"], add, "small")),
    );
    return element;
  }

  /** @param {Json[]} array @param {Json} schema @param {string} path */
  #items(array, schema, path) {
    const element = h("div.fields.items");
    /** @param {number} index */
    const schemaAt = (index) => schema.prefixItems?.[index] ?? schema.items;
    /** @param {number} focused */
    const redraw = (focused) => (draw(), focusWithin(element.children[focused]));
    /** @param {Json} _item @param {number} index */
    const itemField = (_item, index) =>
      this.#field(
        {
          name: "",
          required: true,
          path: pointerTo(path, index),
          schema: flatten(schemaAt(index), this.#root),
          get: () => array[index],
          set: (value) => (array[index] = value),
        },
        `Item ${index + 1}`,
        [
          index > 0 &&
            iconButton("up", `Move item ${index + 1} up`, () => {
              array.splice(index - 1, 2, array[index], array[index - 1]);
              redraw(index - 1);
            }),
          iconButton(
            "cross",
            `Remove item ${index + 1}`,
            () => (array.splice(index, 1), redraw(index)),
          ),
        ],
      );
    const add = () => redraw(array.push(blank(schemaAt(array.length), this.#root)) - 1);
    const draw = () =>
      fill(
        element,
        array.map(itemField),
        !(array.length >= schema.maxItems) &&
          h("div.adder", button([icon("plus"), "Add item"], add, "small")),
      );
    draw();
    return element;
  }
}
