// Waiting for the server, and showing why it refused.
import { Refusal } from "./api.js";
import { fill, h } from "./dom.js";
import { notice } from "./widgets.js";
/** @import { Child } from "./dom.js" */
/** @import { Issue } from "./types.js" */

/** A bug is reported to the browser's console too. @param {unknown} error @param {Child} [action] */
export function failure(error, action) {
  if (!(error instanceof Refusal)) reportError(error);
  const { message, hint, data } =
    error instanceof Refusal
      ? error
      : { message: "Something went wrong in the console.", hint: String(error), data: {} };
  /** @type {Issue[]} */
  const issues = [
    ...(data.issues ?? []),
    ...(data.places ?? []).map((/** @type {{pointer: string, kind: string}} */ place) => ({
      path: place.pointer,
      message: place.kind,
    })),
  ];
  const shown = notice(
    "critical",
    message,
    issues.length > 0
      ? h(
          "ul",
          issues.map((issue) => h("li", h("code", issue.path), " ", issue.message)),
        )
      : hint && h("p", hint),
    action,
  );
  shown.setAttribute("role", "alert");
  return shown;
}

export const skeleton = () =>
  h(
    "div.skeleton",
    { role: "progressbar", "aria-label": "Loading" },
    h("span"),
    h("span"),
    h("span"),
  );

/** A part of a page that arrives by itself, and can be tried again. @param {() => Promise<Child>} load */
export function deferred(load) {
  const holder = h("div.stack");
  async function attempt() {
    fill(holder, skeleton());
    try {
      fill(holder, await load());
    } catch (error) {
      fill(
        holder,
        failure(error, h("button.button.small", { type: "button", onclick: attempt }, "Try again")),
      );
    }
  }
  attempt();
  return holder;
}

/**
 * Runs `work` unless `control` is still busy, and shows a failure in `errors`. The control stays
 * enabled, since a disabled one would lose the focus.
 * @param {Element} control @param {Element} errors @param {() => unknown} work
 */
export async function whileBusy(control, errors, work) {
  if (control.hasAttribute("aria-busy")) return;
  control.setAttribute("aria-busy", "true");
  fill(errors);
  try {
    await work();
  } catch (error) {
    fill(errors, failure(error));
    errors.scrollIntoView({ block: "nearest" });
  } finally {
    control.removeAttribute("aria-busy");
  }
}

/**
 * Fills `list` a page at a time, each at the reader's request. A page may be short or empty.
 * @param {HTMLElement} list
 * @param {(cursor?: string) => Promise<{rows: HTMLElement[], nextCursor?: string | null}>} loadPage
 * @param {Child} empty
 */
export async function paged(list, loadPage, empty) {
  let { rows, nextCursor } = await loadPage();
  if (!rows.length && !nextCursor) return empty;
  list.append(...rows);
  const errors = h("div.errors");
  async function showMore() {
    ({ rows, nextCursor } = await loadPage(nextCursor ?? undefined));
    list.append(...rows);
    rows[0]?.setAttribute("tabindex", "-1");
    rows[0]?.focus();
    more.hidden = !nextCursor;
  }
  const more = h("button.button.more", { type: "button", hidden: !nextCursor }, "Show more");
  more.addEventListener("click", () => whileBusy(more, errors, showMore));
  return [list, errors, more];
}
