// The proposals that wait for a person, and those that have been decided.
import { call } from "./api.js";
import { headline } from "./change_view.js";
import { h } from "./dom.js";
import { effectsOf, effectTitle } from "./effects.js";
import { icon } from "./icons.js";
import { paged } from "./loading.js";
import { statusBadge } from "./proposal_status.js";
import { href, proposalHref } from "./router.js";
import { mayChange } from "./session.js";
import { actorName, emptyState, pageHeader, riskBadge, section, tabs, timeAgo } from "./widgets.js";
import { excerpt } from "./words.js";
/** @import { Child } from "./dom.js" */
/** @import { Proposal } from "./types.js" */

/** @param {Proposal} proposal */
function proposalRow(proposal) {
  const effects = [...effectsOf(proposal.changes).keys()].map(effectTitle).join(" · ");
  return h(
    "li",
    h(
      "a.row.proposal",
      { href: proposalHref(proposal.id), "data-tone": proposal.risk },
      h(
        "div.grow",
        h("div.inline", riskBadge(proposal.risk), statusBadge(proposal)),
        h("strong", effects || headline(proposal.changes)),
        effects && h("p", headline(proposal.changes)),
        proposal.reason && h("p.muted.clamped", excerpt(proposal.reason)),
        h("p.meta", proposal.id, " · ", actorName(proposal.actor), " · ", timeAgo(proposal.time)),
      ),
      icon("right"),
    ),
  );
}

/** @param {string | undefined} status @param {Child} empty */
const proposalList = (status, empty) =>
  paged(
    h("ul.card.rows"),
    async (cursor) => {
      const { proposals, nextCursor } = await call("list_proposals", { status, cursor });
      return { rows: proposals.map(proposalRow), nextCursor };
    },
    empty,
  );

async function waitingLists() {
  const [pending, unreviewed] = await Promise.all([
    proposalList("pending", null),
    proposalList("unreviewed", null),
  ]);
  if (pending || unreviewed)
    return [pending, unreviewed && section("Emergency changes to review", unreviewed)];
  return emptyState(
    "check",
    "Nothing is waiting",
    "When a change needs a person's approval, it appears here.",
    mayChange() && h("a.button", { href: href("connect") }, "Connect an agent"),
  );
}

/** @param {URLSearchParams} query */
export async function inboxPage(query) {
  const showsAll = query.get("show") === "all";
  return [
    pageHeader({
      title: "Approvals",
      lead: "Changes that are held until a person decides.",
      actions: h("a.button", { href: href("settings/change-control") }, "Approval rules"),
    }),
    tabs("Proposals", [
      ["Waiting", href("proposals"), !showsAll],
      ["All", href("proposals", { show: "all" }), showsAll],
    ]),
    await (showsAll
      ? proposalList(undefined, emptyState("inbox", "No proposals yet"))
      : waitingLists()),
  ];
}
