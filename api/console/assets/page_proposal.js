// One proposal, in the order in which a person should judge it: effects, who and why, the diff.
import { call, Refusal } from "./api.js";
import { changeView, headline } from "./change_view.js";
import { button, labelled } from "./controls.js";
import { formDialog } from "./dialog.js";
import { h } from "./dom.js";
import { effectsPanel, riskiestFirst } from "./effects.js";
import { icon } from "./icons.js";
import { isCoolingOff, statusBadge, statusOf, verdictOf } from "./proposal_status.js";
import { revert } from "./revert.js";
import { eventHref, href, refresh } from "./router.js";
import { mayChange } from "./session.js";
import {
  actorName,
  avatar,
  facts,
  notice,
  pageHeader,
  quote,
  section,
  timeAgo,
  toast,
} from "./widgets.js";
import { count, fullTime } from "./words.js";
/** @import { Proposal } from "./types.js" */

/** @typedef {{label: string, decision: "approve" | "reject" | "withdraw", consequence: string}} Choice */

/** @param {Proposal} proposal @returns {Choice[]} */
function choicesFor(proposal) {
  const { you, notBefore, approvalsNeeded = 0, approvalsGiven = 0 } = proposal;
  const isReview = proposal.type === "break-glass";
  const remaining = approvalsNeeded - approvalsGiven - 1;
  /** @type {[boolean | undefined, Choice][]} */
  const choices = [
    [
      you?.mayApprove,
      {
        decision: "approve",
        label: isReview ? "Accept" : "Approve",
        consequence: isReview
          ? "This records that the emergency change was justified."
          : remaining > 0
            ? `It will still need ${count(remaining, "more approval")}.`
            : notBefore && Date.parse(notBefore) > Date.now()
              ? `The changes will be applied on ${fullTime(notBefore)}.`
              : "The changes will be applied at once.",
      },
    ],
    [
      you?.mayReject,
      {
        decision: "reject",
        label: isReview ? "Dispute" : "Reject",
        consequence: isReview
          ? "This records your objection. It does not undo the change."
          : "Nothing will be changed. Its author sees your comment.",
      },
    ],
    [
      you?.mayWithdraw,
      { decision: "withdraw", label: "Withdraw", consequence: "It can then no longer be applied." },
    ],
  ];
  return choices.filter(([allowed]) => allowed).map(([, choice]) => choice);
}

/** @param {Proposal} proposal @param {Choice} choice */
async function decide({ id, risk, changes }, { label, decision, consequence }) {
  const comment = h("textarea", { rows: 2, maxlength: 2000 });
  let hasMoved = false;
  const decided = await formDialog({
    title: `${label} ${id}?`,
    content: [
      decision === "approve" && effectsPanel(risk, changes),
      h("p", consequence),
      labelled("Comment", comment, "Optional. It stays in the history."),
    ],
    action: label,
    danger: decision !== "approve",
    submit: () =>
      (decision === "withdraw"
        ? call("withdraw_proposal", { id, comment: comment.value })
        : call("decide_proposal", { id, decision, comment: comment.value })
      ).catch((error) => {
        hasMoved ||= error instanceof Refusal && error.status === 409;
        throw error;
      }),
  });
  if (decided) toast(`${id}: ${statusOf(decided).label.toLowerCase()}.`);
  if (decided || hasMoved) refresh();
}

/** @param {Proposal} proposal */
function decisionCard(proposal) {
  const { status, you, appliedSeq, approvalsNeeded, approvalsGiven, notBefore, expires } = proposal;
  const isPending = status === "pending";
  const choices = choicesFor(proposal);
  return h(
    "aside.card.padded.stack.decision",
    { "aria-label": "Decision" },
    h("h2", "Decision"),
    isPending && h("p.muted", statusOf(proposal).meaning),
    facts([
      [
        "Approvals",
        !!approvalsNeeded &&
          (isPending ? `${approvalsGiven} of ${approvalsNeeded}` : `${approvalsNeeded} needed`),
      ],
      ["From", proposal.someoneElse && "Someone other than its author"],
      [
        isCoolingOff(proposal) ? "Applies" : "Not before",
        isPending && notBefore && fullTime(notBefore),
      ],
      ["Expires", isPending && !isCoolingOff(proposal) && expires && timeAgo(expires)],
      ["Applied as", appliedSeq && h("a", { href: eventHref(appliedSeq) }, `Event ${appliedSeq}`)],
    ]),
    proposal.decisions.map(({ actor, decision, time, comment }) =>
      h(
        "div.verdict",
        h(
          "p",
          h("strong", actorName(actor)),
          ` ${verdictOf(decision)} `,
          h("span.muted", timeAgo(time)),
        ),
        comment && quote(comment),
      ),
    ),
    you?.whyNot && notice("plain", "You cannot approve this.", h("p", you.whyNot)),
    choices.length > 0 &&
      h(
        "div.decision-bar",
        choices.map((choice) =>
          button(
            [choice.decision === "approve" && icon("check"), choice.label],
            () => decide(proposal, choice),
            { approve: "primary", reject: "", withdraw: "quiet" }[choice.decision],
          ),
        ),
      ),
    !!appliedSeq &&
      mayChange() &&
      button([icon("undo"), "Undo"], () =>
        revert(`Undo event ${appliedSeq}`, { undo: [appliedSeq] }),
      ),
  );
}

/** @param {Proposal} proposal @param {string | undefined} keyName */
const authorCard = ({ actor, time, reason, ticket, client, via }, keyName) =>
  h(
    "section.card.padded.stack",
    { "aria-label": "Who and why" },
    h(
      "div.byline",
      avatar(actor),
      h("div", h("strong", actorName(actor)), h("p.meta", fullTime(time))),
    ),
    reason ? quote(reason) : h("p.muted", "No reason was given."),
    facts([
      ["Ticket", ticket],
      ["Client", client],
      ["Via", via === "console" ? "Console" : via.toUpperCase()],
      [
        keyName ? "Key" : "Credential",
        actor &&
          h(
            "a",
            { href: href("timeline", { actor: actor.credential }) },
            keyName ?? h("code", actor.credential),
          ),
      ],
    ]),
  );

/** @param {string} id */
export async function proposalPage(id) {
  const [{ proposals }, { keys }] = await Promise.all([
    call("list_proposals", { id }),
    call("list_keys"),
  ]);
  const [proposal] = proposals;
  const { label, tone, meaning } = statusOf(proposal);
  return [
    pageHeader({
      trail: [["Approvals", href("proposals")]],
      title: headline(proposal.changes),
      lead: h(
        "div.inline",
        statusBadge(proposal),
        h("span", proposal.id, " · ", timeAgo(proposal.time)),
      ),
    }),
    proposal.status !== "pending" && notice(tone, label, h("p", meaning)),
    h(
      "div.with-aside",
      h(
        "div.stack",
        effectsPanel(proposal.risk, proposal.changes),
        authorCard(proposal, keys.find((key) => key.id === proposal.actor?.credential)?.name),
        section(
          count(proposal.changes.length, "change"),
          riskiestFirst(proposal.changes).map(changeView),
        ),
      ),
      decisionCard(proposal),
    ),
  ];
}
