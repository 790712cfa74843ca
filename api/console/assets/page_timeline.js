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
const eventTypes = ["batch", "proposal", "decision", "break-glass", "sign-in", "reveal", "intent", "outcome", "delivery", "recovery", "genesis"];
const dayMillis = 86_400_000;
const usualDays = 30;
const bars = 60;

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
  return h("details.card.filters", { open: active.some((name) => name !== "from" && name !== "to") },
    h("summary", "Filters", active.map((name) => badge(name, "info"))),
    form(h("div.filter-grid", controls.map(([name, control]) => labelled(humanize(name), control))),
      [h("a.button.quiet", { href: href("timeline") }, "Clear"), submitButton("Filter")],
      () => go(href("timeline", Object.fromEntries(controls.map(([name, { type, value }]) =>
        [name, type === "datetime-local" ? fromLocalInput(value) : value.trim()]))))));
}

/** @param {Filter} filter Only its period counts. */
function activityCard(filter) {
  const daysAgo = (/** @type {number} */ days, end = Date.now()) => new Date(end - days * dayMillis).toISOString();
  const from = filter.from ?? daysAgo(usualDays, Date.parse(filter.to ?? "") || undefined);
  const shownDays = filter.to ? 0 : Math.round((Date.now() - Date.parse(from)) / dayMillis);
  /** @type {[string, number][]} */
  const periods = [["Day", 1], ["Week", 7], ["Month", usualDays], ["Year", 365]];
  return h("section.card.padded.stack",
    h("div.spread", h("h2", "All changes by risk"),
      h("nav.segmented", { "aria-label": "Period" }, periods.map(([label, days]) =>
        h("a", { href: href("timeline", { ...filter, from: daysAgo(days), to: null }), "aria-current": days === shownDays && "true" }, label)))),
    deferred(async () => {
      const { buckets } = await call("get_activity", { from, to: filter.to ?? new Date().toISOString(), buckets: bars });
      if (!buckets.length) return h("p.muted", "No changes in this period.");
      return riskChart(buckets, (bucket) => href("timeline", { ...filter, from: bucket.from, to: bucket.to }));
    }));
}

/** @param {URLSearchParams} query */
export async function timelinePage(query) {
  const seq = Number(query.get("seq"));
  if (seq) {
    return [pageHeader({ trail: [["Timeline", href("timeline")]], title: `Event ${seq}` }), await eventList({ from: seq, to: seq }, { open: true })];
  }
  const filter = Object.fromEntries(filterNames.map((name) => [name, query.get(name) || undefined]));
  return [
    pageHeader({ title: "Timeline", lead: "Who changed what, when and why." }),
    activityCard(filter),
    filterForm(filter),
    deferred(() => eventList(filter)),
  ];
}
