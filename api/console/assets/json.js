// JSON values as the server stores them.
import { escapeInvisible } from "./invisible.js";
/** @import { Json } from "./types.js" */

/** @param {Json} value */
export const isObject = (value) =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** What a stored secret reads as. @param {Json} value */
export const isMask = (value) =>
  isObject(value) &&
  value.masked === true &&
  Object.keys(value).every((name) => ["masked", "preview", "ref"].includes(name));

/** Never an inherited member, such as `constructor`. @param {Json} object @param {string} name */
export const own = (object, name) =>
  isObject(object) && Object.hasOwn(object, name) ? object[name] : undefined;

/** Also for `__proto__`. Undefined removes. @param {Json} object @param {string} name @param {Json} value */
export function setOwn(object, name, value) {
  if (value === undefined) delete object[name];
  else
    Object.defineProperty(object, name, {
      value,
      enumerable: true,
      writable: true,
      configurable: true,
    });
}

/** @param {string} pointer @param {string | number} name */
export const pointerTo = (pointer, name) =>
  `${pointer}/${String(name).replaceAll("~", "~0").replaceAll("/", "~1")}`;

/** @param {string} pointer */
export const namesIn = (pointer) =>
  pointer
    .split("/")
    .slice(1)
    .map((name) => name.replaceAll("~1", "/").replaceAll("~0", "~"));

/** JSON to be edited by hand. @param {Json} value */
export const editableJson = (value) => escapeInvisible(JSON.stringify(value, null, 2) ?? "");

/** Throws also for a number that would not survive being sent. @param {string} text @returns {Json} */
export const parseJson = (text) =>
  JSON.parse(text, (_name, value) => {
    if (typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER) {
      if (Math.abs(value) < 1e21 || !Number.isFinite(value))
        throw new Error("A number is too large.");
    }
    return value;
  });

/**
 * A value to be read, with a line for each member and element. It has no commas, which would
 * make the line before an added one differ too.
 * @param {Json} value
 * @returns {string[]}
 */
export function outline(value) {
  if (isMask(value))
    return [`secret ${value.preview ?? "••••"}${value.ref ? ` (${value.ref.slice(0, 12)})` : ""}`];
  if (typeof value !== "object" || value === null) return [JSON.stringify(value)];
  const [open, close] = Array.isArray(value) ? "[]" : "{}";
  const inner = Object.entries(value).flatMap(([name, member]) => {
    const label = Array.isArray(value)
      ? ""
      : `${/^[\w$-]+$/.test(name) ? name : JSON.stringify(name)}: `;
    return outline(member).map((line, index) => `  ${index === 0 ? label : ""}${line}`);
  });
  return inner.length ? [open, ...inner, close] : [open + close];
}
