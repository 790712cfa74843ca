// Who set each field of a resource, and what it was at any time.
import { call, readResource } from "./api.js";
import { button, form, input, labelled, submitButton } from "./controls.js";
import { diffView, pathView, valueView } from "./diff_view.js";
import { h } from "./dom.js";
import { icon } from "./icons.js";
import { paged } from "./loading.js";
import { revert } from "./revert.js";
import { eventHref, go, settingHref } from "./router.js";
import { actorName, emptyState, notice, section, timeAgo } from "./widgets.js";
import { excerpt, fromLocalInput, fullTime, toLocalInput } from "./words.js";
/** @import { BlamedField, Kind, Resource } from "./types.js" */

/** @param {BlamedField} field */
const blameRow = ({ path, value, actor, time, seq, reason, orEarlier }) =>
  h(
    "li.row.blame",
    h("div", pathView(path), valueView(value)),
    h(
      "div",
      h("p", orEarlier ? "Unchanged since at least" : actorName(actor)),
      reason && h("p.muted.clamped", excerpt(reason)),
      h("p.meta", h("a", { href: eventHref(seq) }, `Event ${seq}`), " · ", timeAgo(time)),
    ),
  );

/** @param {string} key @param {Resource | undefined} resource */
export async function blameTab(key, resource) {
  const empty = emptyState("person", "No field is stored");
  if (!resource) return empty;
  const shown = h("div.stack");
  // A busy resource has any number of revisions, so the page looks far back only when asked.
  const show = async (/** @type {number | undefined} */ within) => {
    const further = h("div");
    const rows = await paged(
      h("ul.card.rows"),
      async (cursor) => {
        /** @type {{fields: BlamedField[], nextCursor: string | null}} */
        const { fields, nextCursor } = await call("blame_setting", { key, within, cursor });
        if (fields.some((field) => field.orEarlier)) {
          further.replaceChildren(button("Look further back", () => show(undefined)));
        }
        return { rows: fields.map(blameRow), nextCursor };
      },
      empty,
    );
    shown.replaceChildren(h("div", rows), further);
  };
  await show(200);
  return shown;
}

/** @param {string} point */
const isSeq = (point) => /^\d+$/.test(point);

/** @param {string} point */
const pointName = (point) => (isSeq(point) ? `event ${point}` : fullTime(point));

/** A point, given as a time or as an event's number. @param {string} label @param {string} point */
function pointControls(label, point) {
  const time = input({
    type: "datetime-local",
    step: 1,
    value: isSeq(point) ? "" : toLocalInput(point),
  });
  const seq = input({ type: "number", min: 1, value: isSeq(point) ? point : "" });
  time.oninput = () => (seq.value = "");
  seq.oninput = () => (time.value = "");
  return {
    element: h("div.point", labelled(label, time), labelled("or event", seq)),
    value: () => seq.value || fromLocalInput(time.value),
  };
}

/** @param {Kind} kind @param {string | null} id @param {string} key @param {string} from @param {string} to */
async function comparison(kind, id, key, from, to) {
  const [
    then,
    {
      changes: [change],
    },
  ] = await Promise.all([
    readResource(kind.kind, id, from),
    call("diff_settings", { from, to, keys: [key] }),
  ]);
  const restore = () => revert(`Revert ${key} to ${pointName(from)}`, { to: from, keys: [key] });
  return [
    section(
      `From ${pointName(from)} to ${to ? pointName(to) : "now"}`,
      change
        ? h("div.change", diffView(change.diff))
        : notice("plain", "It is the same at both points."),
    ),
    section(
      `As it was at ${pointName(from)}`,
      then
        ? h("div.card.padded", valueView(then.config))
        : notice("plain", "Nothing was stored then."),
      kind.write && h("div", button([icon("undo"), "Revert to this state"], restore)),
    ),
  ];
}

/** @param {Kind} kind @param {string | null} id @param {string} key @param {URLSearchParams} query */
export async function pastTab(kind, id, key, query) {
  const [from, to] = [query.get("from") ?? "", query.get("to") ?? ""];
  const [first, second] = [
    pointControls("As it was at", from),
    pointControls("Compared with (now if empty)", to),
  ];
  return [
    h(
      "div.card.padded",
      form(h("div.columns", first.element, second.element), submitButton("Show"), () =>
        go(settingHref(key, { tab: "past", from: first.value(), to: second.value() })),
      ),
    ),
    from
      ? await comparison(kind, id, key, from, to)
      : emptyState(
          "clock",
          "Choose a time",
          "See what this was then, what has changed since, and go back to it.",
        ),
  ];
}
