// Modal dialogs. The browser keeps the focus inside one, and returns it afterwards.
import { button, form, submitButton } from "./controls.js";
import { h, uniqueId } from "./dom.js";
import { icon } from "./icons.js";
/** @import { Child } from "./dom.js" */

/**
 * @template Result
 * @param {string} title
 * @param {(close: (result?: Result) => void) => Child} content
 * @param {string} [classes]
 * @returns {Promise<Result | undefined>} Undefined if it was dismissed.
 */
export function openDialog(title, content, classes) {
  return new Promise((resolve) => {
    const titleId = uniqueId();
    const dialog = h("dialog", { class: classes, "aria-labelledby": titleId });
    /** @param {Result} [result] */
    function close(result) {
      dialog.close();
      dialog.remove();
      resolve(result);
    }
    dialog.addEventListener("close", () => close());
    dialog.append(
      h(
        "header",
        h("h2", { id: titleId }, title),
        h(
          "button.button.quiet.square",
          { type: "button", "aria-label": "Close", onclick: () => close() },
          icon("cross"),
        ),
      ),
      h("div.dialog-body.stack", content(close)),
    );
    document.body.append(dialog);
    dialog.showModal();
  });
}

/**
 * A dialog around one form. It stays open if `submit` throws or gives undefined.
 * @template Result
 * @param {{title: string, content: Child, action: string, danger?: boolean,
 *   submit: () => Promise<Result | undefined>}} options
 * @returns {Promise<Result | undefined>}
 */
export const formDialog = ({ title, content, action, danger, submit }) =>
  openDialog(title, (close) =>
    form(
      content,
      [button("Cancel", () => close()), submitButton(action, danger ? "danger" : "primary")],
      async () => {
        const result = await submit();
        if (result !== undefined) close(result);
      },
    ),
  );

/** @param {string} title @param {Child} content */
export const showDialog = (title, content) =>
  openDialog(title, (close) => [
    content,
    h(
      "div.actions.form-actions",
      button("Done", () => close(), "primary"),
    ),
  ]);

export const closeDialogs = () =>
  document.querySelectorAll("dialog").forEach((dialog) => dialog.close());
