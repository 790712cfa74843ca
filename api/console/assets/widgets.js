// The small pieces that every page is made of.
import { fill, h, lines } from "./dom.js";
import { icon } from "./icons.js";
import { settingHref } from "./router.js";
import { fullTime, humanize, relativeTime } from "./words.js";
/** @import { Child } from "./dom.js" */
/** @import { IconName } from "./icons.js" */
/** @import { Actor, Risk } from "./types.js" */

/** @typedef {Risk | "good" | "info" | "plain"} Tone */

/** @param {string} text @param {Tone} tone */
export const badge = (text, tone = "plain") => h("span.badge", { "data-tone": tone }, text);

/** @param {Risk} risk */
export const riskBadge = (risk) =>
  h("span.badge.risk", { "data-tone": risk }, `${humanize(risk)} risk`);

/** @param {Tone} tone @param {Child} title @param {Child[]} body */
export const notice = (tone, title, ...body) =>
  h(
    "div.notice",
    { "data-tone": tone },
    icon(tone === "good" ? "check" : tone === "high" || tone === "critical" ? "warning" : "info"),
    h("div", h("strong", title), body),
  );

/** @param {IconName} name @param {string} title @param {Child} [text] @param {Child} [action] */
export const emptyState = (name, title, text, action) =>
  h("div.empty", icon(name), h("strong", title), text && h("p", text), action);

/** @param {string} time */
export const timeAgo = (time) =>
  h("time", { datetime: time, title: fullTime(time) }, relativeTime(time));

/** @param {string} key */
export const keyLink = (key) => h("a.key", { href: settingHref(key) }, key);

/** A description, in which backticks mark code. @param {string} text */
export const described = (text) =>
  text.split(/`([^`]+)`/).map((run, index) => (index % 2 ? h("code", run) : run));

/** What someone wrote. @param {string} text */
export const quote = (text) => h("blockquote", lines(text));

/** @param {Actor} actor */
export function actorName(actor) {
  if (!actor) return "The server";
  const member = actor.email ?? actor.id;
  return actor.class === "person" ? member : `An ${actor.class} of ${member}`;
}

/** @param {Actor} actor */
export const avatar = (actor) =>
  h(
    "span.avatar",
    { "data-class": actor?.class },
    icon(actor?.class === "agent" ? "agent" : actor?.class === "person" ? "person" : "server"),
  );

/**
 * @param {{title: Child, lead?: Child, trail?: [string, string][], actions?: Child}} header
 *   `trail` has the label and address of each page above.
 */
export const pageHeader = ({ title, lead, trail, actions }) =>
  h(
    "header.page-header",
    trail &&
      h(
        "nav.trail",
        { "aria-label": "Breadcrumb" },
        trail.map(([label, href]) => [h("a", { href }, label), icon("right")]),
      ),
    h(
      "div.spread",
      h("div", h("h1", { tabindex: -1 }, title), lead && h("div.lead", lead)),
      actions && h("div.actions", actions),
    ),
  );

/** @param {Child} title @param {Child[]} content */
export const section = (title, ...content) => h("section.stack", h("h2", title), content);

/** @param {string} label @param {[label: string, href: string, current: boolean][]} entries */
export const tabs = (label, entries) =>
  h(
    "nav.tabs",
    { "aria-label": label },
    entries.map(([text, href, current]) =>
      h("a", { href, "aria-current": current && "page" }, text),
    ),
  );

/** Pairs without a value are left out. @param {[string, Child][]} pairs */
export const facts = (pairs) =>
  h(
    "dl.facts",
    pairs.map(([term, value]) => !!value && h("div", h("dt", term), h("dd", value))),
  );

/** @param {string} message */
export function toast(message) {
  const element = h("div.toast", icon("check"), h("span", message));
  document.getElementById("toasts")?.replaceChildren(element);
  setTimeout(() => element.remove(), 5000);
}

/** @param {string} label @param {string} text */
export function copyable(label, text) {
  const shown = h("pre", lines(text));
  const state = h("span", { "aria-live": "polite" }, "Copy");
  async function copy() {
    try {
      await navigator.clipboard.writeText(text);
      fill(state, "Copied");
    } catch {
      // Plain HTTP has no clipboard.
      getSelection()?.selectAllChildren(shown);
      fill(state, "Selected");
    }
  }
  return h(
    "figure.copyable",
    h(
      "figcaption",
      label,
      h("button.button.small.quiet", { type: "button", onclick: copy }, icon("copy"), state),
    ),
    shown,
  );
}
