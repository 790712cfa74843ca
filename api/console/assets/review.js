// The one way in which the console applies a batch: plan it, show the plan, and ask.
import { call, readResource, Refusal } from "./api.js";
import { changeView } from "./change_view.js";
import { button, checkable, form, noteControls, submitButton } from "./controls.js";
import { openDialog } from "./dialog.js";
import { fill, h } from "./dom.js";
import { effectsPanel } from "./effects.js";
import { deferred } from "./loading.js";
import { go, proposalHref } from "./router.js";
import { ranksAtLeast } from "./session.js";
import { notice, toast } from "./widgets.js";
import { count, duration } from "./words.js";
/** @import { Child } from "./dom.js" */
/** @import { Applied, Change, Expected, Plan, Requirement } from "./types.js" */

/**
 * @typedef {object} Batch
 * @property {Change[]} changes
 * @property {Expected} expected The hashes that the person saw. A key left out takes the plan's.
 * @property {Plan} [plan] If it has just been planned.
 * @property {string} [reason] A suggestion.
 * @property {Child} [preface]
 */

/**
 * Resolves to "held", and opens the proposal, if change control holds what `send` asks for.
 * @template Answer
 * @param {Promise<Answer>} send
 * @returns {Promise<Answer | "held">}
 */
export async function unlessHeld(send) {
  try {
    return await send;
  } catch (error) {
    if (!(error instanceof Refusal) || error.code !== "APPROVAL_REQUIRED") throw error;
    toast("Proposed. Nothing has changed yet.");
    go(proposalHref(error.data.proposal));
    return "held";
  }
}

/** @param {Requirement} requires */
const holdNotice = ({ approvals, someoneElse, coolingOffSeconds }) =>
  notice(
    "info",
    "This will be held as a proposal.",
    h(
      "p",
      approvals > 0 &&
        `It needs ${count(approvals, "approval")}${someoneElse ? " from someone else" : ""}. `,
      coolingOffSeconds > 0 &&
        `It can be cancelled for ${duration(coolingOffSeconds)} before it applies.`,
    ),
  );

/** No emergency shortens a cooling-off period. @param {Plan} plan */
async function mayBreakGlass({ needsApproval, requires }) {
  if (!needsApproval || !requires?.approvals || requires.coolingOffSeconds) return false;
  return ranksAtLeast((await readResource("change-control", null))?.config.breakGlass ?? "member");
}

const newIdempotencyKey = () => `console-${crypto.getRandomValues(new Uint32Array(3)).join("-")}`;

/**
 * The content of a review dialog.
 * @param {Batch} batch
 * @param {(result?: Applied | "held") => void} close
 */
export async function reviewForm({ changes, expected, plan: given, reason = "", preface }, close) {
  const holder = h("div", { tabindex: -1 });
  const note = noteControls();
  note.reason.value = reason;
  // Kept while an attempt's outcome is unknown, so that trying again cannot apply twice.
  let idempotencyKey = newIdempotencyKey();

  /** @param {Plan} plan */
  async function show(plan) {
    /** @type {Expected} */
    const planned = Object.fromEntries(
      plan.changes.map((entry) => [entry.key, entry.currentHash ?? null]),
    );
    const moved = Object.keys(planned).filter(
      (key) => Object.hasOwn(expected, key) && expected[key] !== planned[key],
    );
    expected = { ...planned, ...expected };
    const applicable = plan.ok && plan.changes.some((entry) => entry.action !== "unchanged");
    const breakGlass = h("input", { type: "checkbox", onchange: showChoice });
    const submit = submitButton("");

    function showChoice() {
      note.reason.required = breakGlass.checked || !!plan.requires?.reason;
      note.ticket.required = !breakGlass.checked && !!plan.requires?.ticket;
      submit.className = `button ${breakGlass.checked ? "danger" : "primary"}`;
      fill(
        submit,
        breakGlass.checked ? "Break the glass" : plan.needsApproval ? "Propose" : "Apply",
      );
    }

    async function apply() {
      const args = {
        changes,
        expected: planned,
        ...note.values(),
        idempotencyKey,
        breakGlass: breakGlass.checked || undefined,
      };
      try {
        const result = await unlessHeld(call("apply_settings", args));
        if (result !== "held") toast(`Applied as event ${result.seq}.`);
        close(result);
      } catch (error) {
        if (!(error instanceof Refusal) || error.status === 0 || error.status >= 500) throw error;
        idempotencyKey = newIdempotencyKey();
        if (error.code !== "SETTINGS_STALE") throw error;
        await show(await call("plan_settings", { changes }));
        holder.focus();
      }
    }

    showChoice();
    fill(
      holder,
      form(
        [
          preface,
          applicable &&
            moved.length > 0 &&
            notice(
              "high",
              "Someone changed this while you were working.",
              h(
                "p",
                `The differences below are against what ${moved.join(", ")} holds now, so they may undo that change.`,
              ),
              checkable(h("input", { type: "checkbox", required: true }), "Apply over it"),
            ),
          applicable && effectsPanel(plan.risk, plan.changes),
          plan.changes.map(changeView),
          applicable && [
            plan.needsApproval && plan.requires && holdNotice(plan.requires),
            note.element,
            (await mayBreakGlass(plan)) &&
              checkable(
                breakGlass,
                "This is an emergency: apply it without approval",
                "It stays open until someone else has reviewed it.",
              ),
          ],
        ],
        [button(applicable ? "Cancel" : "Back", () => close()), applicable && submit],
        () => applicable && apply(),
      ),
    );
  }

  await show(given ?? (await call("plan_settings", { changes })));
  return holder;
}

/**
 * @param {string} title @param {Batch} batch
 * @returns {Promise<Applied | "held" | undefined>} Undefined if nothing was sent.
 */
export const review = (title, batch) =>
  openDialog(title, (close) => deferred(() => reviewForm(batch, close)), "wide");
