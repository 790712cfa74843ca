// Events of the history, by day. Each opens to show its changes.
import { call } from "./api.js";
import { changeView, namesOf } from "./change_view.js";
import { button } from "./controls.js";
import { h } from "./dom.js";
import { icon } from "./icons.js";
import { paged } from "./loading.js";
import { verdictOf } from "./proposal_status.js";
import { revert, undoCredential } from "./revert.js";
import { href, proposalHref, settingHref } from "./router.js";
import { mayChange } from "./session.js";
import {
  actorName,
  avatar,
  badge,
  emptyState,
  facts,
  notice,
  quote,
  riskBadge,
} from "./widgets.js";
import { excerpt, fullTime, humanize } from "./words.js";
/** @import { LedgerEvent } from "./types.js" */

/** @typedef {{focusKey?: string, mayRestore?: boolean, open?: boolean}} EventOptions */

/** @type {Record<string, string>} */
const verbs = {
  create: "Created",
  update: "Changed",
  delete: "Deleted",
  act: "Acted on",
  unchanged: "Left unchanged",
  reveal: "Read the secrets of",
};

/** @type {Record<string, string>} */
const signInSteps = {
  invited: "Made an invitation",
  "password-set": "Set a password",
  failed: "A sign-in failed",
  "timed-out": "A session timed out",
};

/** @param {LedgerEvent} event */
function summaryOf({ type, applied, intended = [], refused = [], decision, proposal, step }) {
  if (type === "genesis") return "Began the ledger";
  if (type === "proposal") return `Proposed changing ${namesOf(intended)}`;
  if (decision) return `${humanize(verdictOf(decision))} ${proposal ?? "a proposal"}`;
  if (step) return signInSteps[step] ?? humanize(step);
  if (type === "delivery") {
    return applied.length
      ? `Delivered to ${namesOf(applied)}`
      : `Could not deliver to ${namesOf(refused)}`;
  }
  if (applied.length) {
    const [{ action = "update" }] = applied;
    return `${applied.every((change) => change.action === action) ? verbs[action] : "Changed"} ${namesOf(applied)}`;
  }
  if (refused.length) return `Was refused ${namesOf(refused)}`;
  return intended.length ? `Set out to change ${namesOf(intended)}` : humanize(type);
}

/** @param {LedgerEvent} event @param {EventOptions} options */
function eventActions({ seq, time, type, actor, applied }, { focusKey, mayRestore }) {
  const altered = applied.filter(({ action = "" }) =>
    ["create", "update", "delete"].includes(action),
  );
  const isRevision = focusKey && altered.some((change) => change.key === focusKey);
  const isUndoable = mayChange() && altered.length > 0 && type !== "genesis";
  return h(
    "div.actions",
    isRevision &&
      h(
        "a.button.small",
        { href: settingHref(focusKey, { tab: "past", from: seq }) },
        "Compare with now",
      ),
    isRevision &&
      mayRestore &&
      button(
        "Revert to this state",
        () => revert(`Revert ${focusKey} to event ${seq}`, { to: seq, keys: [focusKey] }),
        "small",
      ),
    isUndoable &&
      button(
        [icon("undo"), "Undo this batch"],
        () => revert(`Undo event ${seq}`, { undo: [seq] }),
        "small",
      ),
    isUndoable &&
      actor &&
      actor.class !== "person" &&
      button("Undo all that this key did", () => undoCredential(actor.credential, time), "small"),
  );
}

/** @param {LedgerEvent} event @param {EventOptions} options */
function eventDetails(event, options) {
  const { actor, proposal, applied, refused = [], reason, comment } = event;
  const shown = applied.filter((change) => !options.focusKey || change.key === options.focusKey);
  return h(
    "div.event-details.stack",
    reason && quote(reason),
    comment && quote(comment),
    facts([
      ["Time", fullTime(event.time)],
      [
        "Credential",
        actor?.credential &&
          h(
            "a",
            { href: href("timeline", { actor: actor.credential }) },
            h("code", actor.credential),
          ),
      ],
      ["Client", event.client],
      ["Ticket", event.ticket],
      ["Proposal", proposal && h("a", { href: proposalHref(proposal) }, proposal)],
      ["Approved by", event.approvals.map((approval) => actorName(approval.actor)).join(", ")],
      ["Also changed", namesOf(applied.filter((change) => !shown.includes(change)))],
    ]),
    event.partial && notice("plain", "This event also has changes that you may not read."),
    refused.length > 0 &&
      notice(
        "critical",
        "Refused",
        h(
          "ul",
          refused.map(({ key, code }) => h("li", h("code", key ?? "(malformed id)"), ": ", code)),
        ),
      ),
    shown.map(changeView),
    eventActions(event, options),
  );
}

/** @param {LedgerEvent} event @param {EventOptions} options */
function eventRow(event, options) {
  const { seq, time, actor, via, outcome, risk, reason } = event;
  const details = h(
    "details.event",
    { open: options.open },
    h(
      "summary.row",
      avatar(actor),
      h(
        "div.grow",
        h("strong", summaryOf(event)),
        reason && h("p.muted.one-line", excerpt(reason)),
        h(
          "p.meta",
          actorName(actor),
          ` · ${via} · `,
          h(
            "time",
            { datetime: time },
            new Date(time).toLocaleTimeString(undefined, { timeStyle: "short" }),
          ),
          ` · #${seq}`,
        ),
      ),
      h(
        "div.inline.marks",
        event.breakGlass && badge("Emergency", "high"),
        ["stopped", "held", "unknown"].includes(outcome) &&
          badge(humanize(outcome), outcome === "held" ? "info" : "plain"),
        risk !== "low" && event.type !== "decision" && riskBadge(risk),
      ),
      icon("right"),
    ),
  );
  details.addEventListener("toggle", () => details.append(eventDetails(event, options)), {
    once: true,
  });
  return h("li", details);
}

/** @param {object} filter Arguments of get_history. @param {EventOptions} options */
export function eventList(filter, options = {}) {
  let lastDay = "";
  /** @param {LedgerEvent} event */
  function withDay(event) {
    const day = new Date(event.time).toLocaleDateString(undefined, { dateStyle: "full" });
    const heading = day === lastDay ? [] : [h("li.day", h("h2", day))];
    lastDay = day;
    return [...heading, eventRow(event, options)];
  }
  return paged(
    h("ol.card.rows"),
    async (cursor) => {
      const { events, nextCursor } = await call("get_history", { ...filter, cursor });
      return { rows: events.flatMap(withDay), nextCursor };
    },
    emptyState("clock", "No events", "Nothing that you may read matches."),
  );
}
