// One change of a plan, a proposal or an event.
import { Refusal } from "./api.js";
import { diffView, valueView } from "./diff_view.js";
import { h } from "./dom.js";
import { effectTitle, riskiestFirst } from "./effects.js";
import { icon } from "./icons.js";
import { failure } from "./loading.js";
import { badge, keyLink, notice, riskBadge } from "./widgets.js";
import { count, humanize } from "./words.js";
/** @import { Outcome } from "./types.js" */

/** Such as "branding and 2 other settings". @param {{key: string | null}[]} changes */
export function namesOf(changes) {
  const others = changes.length > 1 ? ` and ${count(changes.length - 1, "other setting")}` : "";
  return changes.length ? `${changes[0].key ?? "an unnamed setting"}${others}` : "";
}

/** Names the riskiest change, so that a harmless one cannot stand for it. @param {Outcome[]} changes */
export function headline(changes) {
  const [{ action = "update" } = {}] = changes;
  const uniform = changes.every((change) => change.action === action);
  const verb =
    uniform && ["create", "delete"].includes(action)
      ? humanize(action)
      : uniform && action === "act"
        ? "Act on"
        : "Change";
  return `${verb} ${namesOf(riskiestFirst(changes))}`;
}

/** @param {Outcome} change */
export function changeView(change) {
  const { action = "refused", diff, effects = [], risk, refusal } = change;
  /** @type {(label: string, keys?: string[]) => HTMLElement | false} */
  const implied = (label, keys = []) =>
    keys.length > 0 && h("p", `${label} `, h("code", keys.join(", ")));
  return h(
    "article.change",
    h(
      "header",
      badge(
        humanize(action),
        action === "create" ? "good" : action === "delete" || refusal ? "critical" : "plain",
      ),
      keyLink(change.key),
      risk && risk !== "low" && riskBadge(risk),
    ),
    diffView(diff),
    h(
      "footer",
      refusal && failure(new Refusal(refusal)),
      change.diffTruncated &&
        notice("high", `Only the first ${diff.length} differences are shown.`),
      change.act && h("p", "Runs ", h("code", change.act), "."),
      !refusal &&
        !diff.length &&
        action !== "act" &&
        h("p", action === "unchanged" ? "It is like this already." : "No field differs."),
      implied("Also creates", change.alsoCreates),
      implied("Also deletes", change.alsoDeletes),
      effects.length > 0 &&
        h("p.raised", { "data-tone": risk }, icon("warning"), effects.map(effectTitle).join(" · ")),
      change.result && valueView(change.result),
    ),
  );
}
