// Reads from a JSON Schema what a form needs. Validating is left to the server's plan.
import { isObject, namesIn, own, setOwn } from "./json.js";
/** @import { Json } from "./types.js" */

// A schema may refer to itself.
const mostDepth = 16;

/** @param {Json} first @param {Json} second Its keywords win, and both sides' properties count. */
function merged(first, second) {
  const both = {
    ...first,
    ...second,
    required: [...(first.required ?? []), ...(second.required ?? [])],
  };
  if (first.properties && second.properties) {
    both.properties = { ...first.properties };
    for (const [name, schema] of Object.entries(second.properties)) {
      const earlier = own(first.properties, name);
      setOwn(both.properties, name, earlier === undefined ? schema : { allOf: [earlier, schema] });
    }
  }
  return both;
}

/**
 * One object with what `$ref` and `allOf` add, and `nullable` in place of an alternative of null.
 * @param {Json} schema @param {Json} root @returns {Json}
 */
export function flatten(schema, root, depth = 0) {
  if (!isObject(schema) || depth > mostDepth) return {};
  const { $ref, allOf = [], ...rest } = schema;
  const parts = [...allOf];
  if ($ref)
    parts.push(
      namesIn(decodeURIComponent($ref.slice(1))).reduce((inner, name) => inner?.[name], root),
    );
  /** @type {Json[]} */
  const alternatives = rest.anyOf ?? rest.oneOf ?? [];
  const others = alternatives.filter((alternative) => alternative.type !== "null");
  if (others.length === 1) parts.push(others[0]);
  if (others.length < alternatives.length || [rest.type].flat().includes("null"))
    rest.nullable = true;
  return [...parts.map((part) => flatten(part, root, depth + 1)), rest].reduce(merged);
}

/** @param {Json} value */
export const typeOfValue = (value) =>
  value === null ? "null" : Array.isArray(value) ? "array" : typeof value;

/** The one type that it allows besides null, if there is one. @param {Json} flat */
export function typeOfSchema(flat) {
  const types = [flat.type ?? []].flat().filter((type) => type !== "null");
  if (types.length === 1) return types[0] === "integer" ? "number" : String(types[0]);
  if (types.length) return undefined;
  return flat.properties ? "object" : flat.items ? "array" : undefined;
}

/** @param {Json} flat @returns {Json[] | undefined} */
export const choicesOf = (flat) => ("const" in flat ? [flat.const] : flat.enum);

/**
 * Also those that only a condition brings in. The required ones come first, since a stored schema
 * has lost its author's order.
 * @param {Json} flat @returns {Map<string, Json>}
 */
export function propertiesOf(flat) {
  const properties = new Map();
  for (const branch of [
    flat,
    flat.then,
    flat.else,
    ...Object.values(flat.dependentSchemas ?? {}),
  ]) {
    for (const [name, schema] of Object.entries(branch?.properties ?? {})) {
      if (schema !== false && !properties.has(name)) properties.set(name, schema);
    }
  }
  const rank = (/** @type {string} */ name) => (flat.required?.includes(name) ? 0 : 1);
  return new Map([...properties].sort(([first], [second]) => rank(first) - rank(second)));
}

/** The schema of a member that no property declares. @param {Json} flat @param {string} name */
export function schemaOfExtra(flat, name) {
  for (const [pattern, schema] of Object.entries(flat.patternProperties ?? {})) {
    try {
      if (new RegExp(pattern, "u").test(name)) return schema;
    } catch {
      return {}; // RE2 has syntax that ECMAScript lacks.
    }
  }
  return flat.additionalProperties;
}

/** What a new value starts as: its default, or its required parts. @param {Json} schema @param {Json} root @returns {Json} */
export function blank(schema, root, depth = 0) {
  const flat = flatten(schema, root);
  if (flat.default !== undefined && flat.default !== null) return structuredClone(flat.default);
  if (choicesOf(flat)) return structuredClone(choicesOf(flat)?.[0]);
  switch (typeOfSchema(flat)) {
    case "object": {
      const object = {};
      for (const name of depth < mostDepth ? (flat.required ?? []) : []) {
        const property = own(flat.properties, name);
        const isNullable = flatten(property, root).nullable;
        setOwn(object, name, isNullable ? null : blank(property, root, depth + 1));
      }
      return object;
    }
    case "array":
      return [];
    case "boolean":
      return false;
    case "number":
      return flat.minimum ?? 0;
    default:
      return "";
  }
}
