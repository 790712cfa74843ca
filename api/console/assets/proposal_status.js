// Where a proposal stands, in words.
import { badge } from "./widgets.js";
/** @import { Proposal } from "./types.js" */
/** @import { Tone } from "./widgets.js" */

/** @type {Record<string, [label: string, tone: Tone, meaning: string]>} */
const statuses = {
  pending: [
    "Awaiting approval",
    "info",
    "Nothing has changed yet. The last approval applies exactly these changes.",
  ],
  cooling: [
    "Cooling off",
    "info",
    "It applies by itself when the period is over. Until then it can be cancelled.",
  ],
  applied: ["Applied", "good", "These changes were made."],
  rejected: ["Rejected", "critical", "Nothing was changed."],
  withdrawn: ["Withdrawn", "plain", "Its author took it back. Nothing was changed."],
  expired: ["Expired", "plain", "It was not approved in time. Nothing was changed."],
  stale: [
    "Stale",
    "high",
    "What it was made on has changed since, so it was not applied. Its author must propose it anew.",
  ],
  unreviewed: [
    "Emergency: needs review",
    "high",
    "This was applied without approval, by breaking the glass. Someone else must review it.",
  ],
  accepted: [
    "Emergency: accepted",
    "good",
    "This was applied without approval, and accepted afterwards.",
  ],
  disputed: [
    "Emergency: disputed",
    "critical",
    "This was applied without approval, and disputed afterwards. That did not undo it.",
  ],
};

/** @param {Proposal} proposal */
export const isCoolingOff = ({ status, notBefore, approvalsGiven = 0, approvalsNeeded = 0 }) =>
  status === "pending" && !!notBefore && approvalsGiven >= approvalsNeeded;

/** @param {Proposal} proposal */
export function statusOf(proposal) {
  const [label, tone, meaning] = statuses[isCoolingOff(proposal) ? "cooling" : proposal.status] ?? [
    proposal.status,
    "plain",
    "",
  ];
  return { label, tone, meaning };
}

/** @param {Proposal} proposal */
export const statusBadge = (proposal) => badge(statusOf(proposal).label, statusOf(proposal).tone);

/** @type {Record<string, string>} */
const verdicts = {
  approve: "approved",
  reject: "rejected",
  withdraw: "withdrew",
  expire: "closed as expired",
  stale: "closed as stale",
  accept: "accepted",
  dispute: "disputed",
};

/** What the decider did. @param {string} decision */
export const verdictOf = (decision) => verdicts[decision] ?? decision;
