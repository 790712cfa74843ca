// Builds nodes. A string is always text, and its invisible characters are always spelled out.
import { codePointOf, spelled, splitAtInvisible } from "./invisible.js";

/**
 * @typedef {Node | string | number | boolean | null | undefined | {length: number, [index: number]: Child}} Child
 * @typedef {Record<string, string | number | boolean | null | undefined | ((event: any) => unknown)>} Attributes
 */
/**
 * @template {string} Selector
 * @typedef {Selector extends `${infer Tag}.${string}` ? ElementOf<Tag>
 *   : Selector extends keyof HTMLElementTagNameMap ? HTMLElementTagNameMap[Selector]
 *   : HTMLElement} ElementOf
 */

const shownAttributes = new Set(["title", "aria-label", "placeholder", "alt"]);

/** @param {Element} parent @param {Child} child */
function append(parent, child) {
  if (child === null || child === undefined || typeof child === "boolean") return;
  if (child instanceof Node) return parent.append(child);
  if (typeof child === "object") return Array.from(child).forEach((each) => append(parent, each));
  if (parent instanceof HTMLOptionElement || parent instanceof SVGElement) {
    return parent.append(spelled(String(child)));
  }
  splitAtInvisible(String(child)).forEach((run, index) => {
    if (run) parent.append(index % 2 ? h("span.invisible", codePointOf(run)) : run);
  });
}

/** @param {Element} element @param {string[]} classes @param {(Attributes | Child)[]} content */
function build(element, classes, content) {
  for (const part of content) {
    if (!part || Object.getPrototypeOf(part) !== Object.prototype) {
      append(element, /** @type {Child} */ (part));
      continue;
    }
    for (const [name, value] of Object.entries(part)) {
      if (value === false || value === null || value === undefined) continue;
      const text = value === true ? "" : String(value);
      if (typeof value === "function") element.addEventListener(name.slice("on".length), value);
      else element.setAttribute(name, shownAttributes.has(name) ? spelled(text) : text);
    }
  }
  for (const name of classes) element.classList.add(name);
}

/**
 * `h("a.button", {href, onclick}, "Text")`. Booleans and null add nothing.
 * @template {string} Selector
 * @param {Selector} selector A tag with its classes.
 * @param {(Attributes | Child)[]} content Never pass a stored value that may be an object.
 */
export function h(selector, ...content) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  build(element, classes, content);
  return /** @type {ElementOf<Selector>} */ (element);
}

/** As h(). @param {string} selector @param {(Attributes | Child)[]} content */
export function svg(selector, ...content) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  build(element, classes, content);
  return element;
}

/** Replaces an element's children. @param {Element} element @param {Child[]} children */
export function fill(element, ...children) {
  element.replaceChildren();
  append(element, children);
}

/** Text whose line breaks are shown as such. @param {string} text @returns {Child} */
export const lines = (text) =>
  text.split("\n").map((line, index) => [index > 0 && document.createTextNode("\n"), line]);

let lastId = 0;
export const uniqueId = () => `id-${++lastId}`;

/** Focuses the first control inside. @param {Element | null | undefined} element */
export function focusWithin(element) {
  const control =
    element?.querySelector("input, select, textarea") ?? element?.querySelector("button");
  if (control instanceof HTMLElement) control.focus();
}
