// Names, counts and times in English.

const acronyms = /\b(api|url|id|sso|eu|pii|mime|ip)(?=s?\b)/gi;

/** `rotationDays` and `may-lock-out` as words. @param {string} name */
export function humanize(name) {
  const words = name.replace(
    /([a-z0-9])([A-Z])(?=[a-z])/g,
    (_, end, start) => `${end} ${start.toLowerCase()}`,
  );
  return (
    words
      .replace(/(?<=.)[_-]+/g, " ")
      .replace(acronyms, (acronym) => acronym.toUpperCase())
      .replace(/^[a-z]/, (first) => first.toUpperCase()) || '""'
  );
}

/** @param {number} number @param {string} noun */
export const count = (number, noun) =>
  `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

/** Someone's words, quoted on one line. @param {string} text */
export const excerpt = (text) => `“${text.replace(/\s*\n\s*/g, " ")}”`;

/** @type {[string, number][]} */
const units = [
  ["day", 86400],
  ["hour", 3600],
  ["minute", 60],
  ["second", 1],
];

/** In its largest unit. @param {number} seconds */
export function duration(seconds) {
  const [unit, size] = units.find(([, size]) => seconds >= size) ?? ["second", 1];
  return count(Math.round(seconds / size), unit);
}

/** In the reader's time zone. @param {string} time */
export const fullTime = (time) =>
  new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });

/** @param {string} time */
export function relativeTime(time) {
  const ahead = (Date.parse(time) - Date.now()) / 1000;
  if (ahead > 5) return `in ${duration(ahead)}`;
  return ahead > -60 ? "just now" : `${duration(-ahead)} ago`;
}

/** What a `datetime-local` input takes. @param {string | null | undefined} time */
export function toLocalInput(time) {
  const date = new Date(time ?? "");
  if (Number.isNaN(date.getTime())) return "";
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 19);
}

/** @param {string} value Of a `datetime-local` input. */
export const fromLocalInput = (value) => (value ? new Date(value).toISOString() : undefined);
