// Shows a diff. The server compares arrays and strings whole, so this finds what changed inside.
import { align } from "./align.js";
import { h, lines } from "./dom.js";
import { icon } from "./icons.js";
import { namesIn, outline } from "./json.js";
import { count } from "./words.js";
/** @import { Child } from "./dom.js" */
/** @import { DiffEntry, Json } from "./types.js" */

const contextLines = 3;
const longestInline = 40;

/** @param {string} pointer */
export const pathView = (pointer) =>
  h(
    "code.path",
    pointer
      ? namesIn(pointer).map((name, index) => [index > 0 && h("span.step", " › "), name || '""'])
      : "(all)",
  );

/** @param {Json} value */
export const valueView = (value) => h("pre.value", lines(outline(value).join("\n")));

/** @param {string} line */
const wordsOf = (line) => line.match(/[\p{L}\p{N}]+|\s+|[^]/gu) ?? [];

/** Both lines, with the words that differ marked. @param {string} before @param {string} after */
function markWords(before, after) {
  const runs = align(wordsOf(before), wordsOf(after));
  /** @param {"removed" | "added"} side */
  const marked = (side) =>
    runs.map((run) => [run.kept.join(""), run[side].length > 0 && h("mark", run[side].join(""))]);
  return [marked("removed"), marked("added")];
}

/** @param {string[]} texts */
const keptLines = (texts) => texts.map((text) => h("div.line", text));

/** @param {string[]} texts @param {number} head @param {number} tail How many to show at each end. */
function foldedLines(texts, head, tail) {
  const folded = texts.slice(head, Math.max(0, texts.length - tail));
  if (folded.length < 4) return keptLines(texts);
  const rest = h("div");
  const fold = h("details.fold", h("summary", count(folded.length, "unchanged line")), rest);
  fold.addEventListener("toggle", () => keptLines(folded).forEach((line) => rest.append(line)), {
    once: true,
  });
  return [keptLines(texts.slice(0, head)), fold, keptLines(texts.slice(texts.length - tail))];
}

/** @param {string[]} before @param {string[]} after */
function lineDiff(before, after) {
  return h(
    "div.lines",
    align(before, after).map((run, index) => {
      /** @type {Child[]} */
      const removed = [...run.removed];
      /** @type {Child[]} */
      const added = [...run.added];
      for (let i = 0; i < Math.min(removed.length, added.length); i++) {
        [removed[i], added[i]] = markWords(run.removed[i], run.added[i]);
      }
      return [
        foldedLines(
          run.kept,
          index > 0 ? contextLines : 0,
          removed.length + added.length > 0 ? contextLines : 0,
        ),
        removed.map((line) => h("del.line", line)),
        added.map((line) => h("ins.line", line)),
      ];
    }),
  );
}

/** @param {DiffEntry} entry */
function entryView({ path, before, after }) {
  const sides = [before, after];
  const isProse =
    sides.every((side) => side === undefined || typeof side === "string") &&
    sides.some((side) => side?.includes("\n"));
  const [old, now] = sides.map((side) =>
    side === undefined ? [] : isProse ? side.split("\n") : outline(side),
  );
  if ([old, now].some((side) => side.length > 1 || side[0]?.length > longestInline)) {
    return h("div.diff-entry.block", pathView(path), lineDiff(old, now));
  }
  return h(
    "div.diff-entry",
    pathView(path),
    h(
      "div.inline-change",
      old.length ? h("del", old[0]) : h("span.muted", "not set"),
      icon("arrow"),
      h("span.for-readers", "becomes"),
      now.length ? h("ins", now[0]) : h("span.muted", "removed"),
    ),
  );
}

/** @param {DiffEntry[]} diff */
export const diffView = (diff) => h("div.diff", diff.map(entryView));
