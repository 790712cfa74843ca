// All that happened, newest first. The filters are in the address, so a view can be shared.
import { call } from "./api.js";
import { riskChart } from "./chart.js";
import { form, input, labelled, select, submitButton } from "./controls.js";
import { h } from "./dom.js";
import { risks } from "./effects.js";
import { eventList } from "./event_view.js";
import { deferred } from "./loading.js";
import { go, href } from "./router.js";
import { badge, pageHeader } from "./widgets.js";
import { fromLocalInput, humanize, toLocalInput } from "./words.js";

/** @typedef {Record<string, string | undefined>} Filter */

const filterNames = ["key", "kind", "actor", "risk", "type", "outcome", "via", "from", "to"];
const eventTypes = [
  "batch",
  "proposal",
  "decision",
  "break-glass",
  "sign-in",
  "reveal",
  "intent",
  "outcome",
  "delivery",
  "recovery",
  "genesis",
];
const dayMillis = 86_400_000;
const usualDays = 30;

/** @param {Filter} filter */
function filterForm(filter) {
  /** @type {(name: string, values: string[]) => HTMLSelectElement} */
  const choice = (name, values) => select([["", "Any"], ...values], filter[name]);
  const controls = Object.entries({
    key: input({ value: filter.key, placeholder: "service/prod/api" }),
    kind: input({ value: filter.kind, placeholder: "governance" }),
    actor: input({ value: filter.actor, placeholder: "Address or key id" }),
    risk: choice("risk", risks),
    type: choice("type", eventTypes),
    outcome: choice("outcome", ["applied", "stopped", "held", "decided"]),
    via: choice("via", ["mcp", "rest", "cli", "console", "server"]),
    from: input({ type: "datetime-local", step: 1, value: toLocalInput(filter.from) }),
    to: input({ type: "datetime-local", step: 1, value: toLocalInput(filter.to) }),
  });
  const active = filterNames.filter((name) => filter[name]);
  return h(
    "details.card.filters",
    { open: active.some((name) => name !== "from" && name !== "to") },
    h(
      "summary",
      "Filters",
      active.map((name) => badge(name, "info")),
    ),
    form(
      h(
        "div.filter-grid",
        controls.map(([name, control]) => labelled(humanize(name), control)),
      ),
      [h("a.button.quiet", { href: href("timeline") }, "Clear"), submitButton("Filter")],
      () =>
        go(
          href(
            "timeline",
            Object.fromEntries(
              controls.map(([name, { type, value }]) => [
                name,
                type === "datetime-local" ? fromLocalInput(value) : value.trim(),
              ]),
            ),
          ),
        ),
    ),
  );
}

/** In the reader's time zone. @param {number} days How many ago. @param {Date} [since] */
const midnight = (days, since = new Date()) =>
  new Date(since.getFullYear(), since.getMonth(), since.getDate() - days);

/** A bar is an hour of a day, a day of some weeks, or else a sixtieth. @param {Filter} filter */
function chartPeriod(filter) {
  const to = filter.to ?? new Date(midnight(-1).getTime() - 1).toISOString().replace("Z", "999Z");
  const from =
    filter.from ?? midnight(usualDays - 1, new Date(Date.parse(to) || Date.now())).toISOString();
  const days = Math.round((Date.parse(to) - Date.parse(from)) / dayMillis);
  return { from, to, buckets: days === 1 ? 24 : days >= 7 && days <= 90 ? days : 60 };
}

/** @param {Filter} filter Only its period counts. */
function activityCard(filter) {
  const period = chartPeriod(filter);
  /** @type {[string, number][]} */
  const presets = [
    ["Today", 1],
    ["7 days", 7],
    ["30 days", usualDays],
    ["90 days", 90],
  ];
  return h(
    "section.card.padded.stack",
    h(
      "div.spread",
      h("h2", "All changes by risk"),
      h(
        "nav.segmented",
        { "aria-label": "Period" },
        presets.map(([label, days]) => {
          const from = midnight(days - 1).toISOString();
          return h(
            "a",
            {
              href: href("timeline", { ...filter, from, to: null }),
              "aria-current": !filter.to && from === period.from && "true",
            },
            label,
          );
        }),
      ),
    ),
    deferred(async () => {
      const { buckets, partial } = await call("get_activity", period);
      return [
        riskChart(buckets, (bucket) =>
          href("timeline", { ...filter, from: bucket.from, to: bucket.to }),
        ),
        partial && h("p.hint", "Only what your role may read in full is counted."),
      ];
    }),
  );
}

/** @param {URLSearchParams} query */
export async function timelinePage(query) {
  const seq = Number(query.get("seq"));
  if (seq) {
    return [
      pageHeader({ trail: [["Timeline", href("timeline")]], title: `Event ${seq}` }),
      await eventList({ from: seq, to: seq }, { open: true }),
    ];
  }
  const filter = Object.fromEntries(
    filterNames.map((name) => [name, query.get(name) || undefined]),
  );
  return [
    pageHeader({ title: "Timeline", lead: "Who changed what, when and why." }),
    activityCard(filter),
    filterForm(filter),
    deferred(() => eventList(filter)),
  ];
}
