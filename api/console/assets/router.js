// Addresses within the console: `#/<segment>/…?<query>`.

/** @typedef {{path: string[], query: URLSearchParams}} Route */
/** @typedef {Record<string, string | number | null | undefined>} Query */

/** @param {string} segment */
function decoded(segment) {
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment;
  }
}

/** @returns {Route} */
export function currentRoute() {
  const [, path, query] = location.hash.match(/^#?([^?]*)\??(.*)$/) ?? [];
  return { path: path.split("/").filter(Boolean).map(decoded), query: new URLSearchParams(query) };
}

/** @param {string} path Not yet encoded. @param {Query} query Empty values are left out. */
export function href(path, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value || value === 0);
  const search = new URLSearchParams(
    given.map(([name, value]) => [name, String(value)]),
  ).toString();
  return `#/${path.split("/").map(encodeURIComponent).join("/")}${search && `?${search}`}`;
}

/** @param {string} key @param {Query} [query] */
export const settingHref = (key, query) => href(`settings/${key}`, query);

/** @param {string} id */
export const proposalHref = (id) => href(`proposals/${id}`);

/** @param {number} seq */
export const eventHref = (seq) => href("timeline", { seq });

/** Loads the current page again. */
export const refresh = () => void dispatchEvent(new HashChangeEvent("hashchange"));

/** @param {string} address */
export function go(address) {
  if (location.hash === address) refresh();
  else location.hash = address;
}
