// Taking changes back. A revert is a new batch, reviewed like any other.
import { call } from "./api.js";
import { button, input, labelled } from "./controls.js";
import { formDialog, openDialog } from "./dialog.js";
import { fill, h } from "./dom.js";
import { deferred } from "./loading.js";
import { reviewForm } from "./review.js";
import { refresh } from "./router.js";
import { emptyState, notice } from "./widgets.js";
import { fromLocalInput, fullTime, toLocalInput } from "./words.js";
/** @import { Child } from "./dom.js" */
/** @import { Conflict } from "./types.js" */

/** @param {Conflict[]} conflicts @param {Child} action */
const conflictNotice = (conflicts, action) =>
  notice(
    "high",
    "Not everything can simply be taken back.",
    h(
      "ul",
      conflicts.map(({ key, path, seq, message }) =>
        h(
          "li",
          key && h("code", key, path && ` ${path}`),
          " ",
          message,
          !!seq && ` (event ${seq})`,
        ),
      ),
    ),
    action,
  );

/** @param {string} title Also the suggested reason. @param {object} target Arguments of plan_revert. */
export async function revert(title, target) {
  const result = await openDialog(
    title,
    (close) => {
      const holder = h("div", { tabindex: -1 });
      /** @param {boolean} overwrite */
      const planned = (overwrite) =>
        deferred(async () => {
          const { changes, expected, conflicts } = await call("plan_revert", {
            ...target,
            overwrite: overwrite || undefined,
          });
          const overwritable =
            !overwrite && conflicts.some((conflict) => conflict.code === "CHANGED_LATER");
          const preface =
            conflicts.length > 0 &&
            conflictNotice(
              conflicts,
              overwritable &&
                button(
                  "Overwrite the later changes too",
                  () => {
                    fill(holder, planned(true));
                    holder.focus();
                  },
                  "small",
                ),
            );
          if (changes.length)
            return reviewForm({ changes, expected, reason: title, preface }, close);
          return (
            preface ||
            emptyState("check", "Nothing to take back", "The settings are like that already.")
          );
        });
      fill(holder, planned(false));
      return holder;
    },
    "wide",
  );
  if (result && result !== "held") refresh();
}

/** Asks since when. @param {string} credential @param {string} since The suggested time. */
export async function undoCredential(credential, since) {
  const time = input({
    type: "datetime-local",
    step: 1,
    required: true,
    value: toLocalInput(since),
  });
  const chosen = await formDialog({
    title: "Undo all that a key did",
    content: [
      h(
        "p",
        "Plans taking back every change made with ",
        h("code", credential),
        ". You will see the plan first. The key keeps working until it is revoked.",
      ),
      labelled("Since", time),
    ],
    action: "Plan the undo",
    submit: async () => fromLocalInput(time.value),
  });
  if (chosen)
    await revert(`Undo ${credential} since ${fullTime(chosen)}`, { credential, since: chosen });
}
