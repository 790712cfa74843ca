// What a batch does to people and systems, in plain words.
import { h } from "./dom.js";
import { icon } from "./icons.js";
import { riskBadge } from "./widgets.js";
import { count, humanize } from "./words.js";
/** @import { Outcome, Risk } from "./types.js" */

const builtInEffects = new Map([
  ["breaks-dependents", ["Breaks what depends on it", "Whatever relies on this stops working."]],
  [
    "changes-serving-account",
    [
      "Changes who serves requests",
      "Requests go to another model, endpoint or account, which may see their data and bill for them.",
    ],
  ],
  [
    "grants-admin",
    [
      "Makes someone an admin",
      "They will be able to change members, keys and the rules for approval.",
    ],
  ],
  ["grants-secrets", ["Gives access to secrets", "A key will be able to read secrets in clear."]],
  [
    "irreversible",
    ["Cannot be undone", "Reverting the setting will not bring back what it deletes."],
  ],
  [
    "may-lock-out-members",
    ["May lock members out", "Some people may be unable to sign in until they meet the new rules."],
  ],
  [
    "reaches-vendor",
    ["Calls an outside service", "A request goes to the provider, possibly with your key."],
  ],
  [
    "redirects-secret",
    [
      "Sends a secret to a new address",
      "A stored secret will be used with a URL or host that it was not entered for.",
    ],
  ],
  [
    "removes-human-approval",
    ["Removes a human check", "Something that waits for a person today will go ahead without one."],
  ],
  [
    "requires-empty-corpus",
    ["Changes the embedding model", "This works only while the knowledge corpus is empty."],
  ],
  ["resets-password", ["Resets a password", "Whoever has the link can sign in as this member."]],
  ["restart-required", ["Needs a restart", "It takes effect once the deployment is restarted."]],
  ["revokes-access", ["Takes access away", "A member or a key loses access at once."]],
  [
    "signs-out-members",
    ["Signs members out", "People who have been idle will have to sign in again."],
  ],
  [
    "staged-cooldown",
    ["Waits out a cooling-off period", "It can be cancelled until the period is over."],
  ],
  [
    "stops-announcements",
    ["Stops announcements", "A webhook will no longer be told of proposals and changes."],
  ],
  [
    "weakens-protection",
    ["Weakens a protection", "A safeguard that is on today will be loosened or switched off."],
  ],
]);

/** @type {Risk[]} */
export const risks = ["low", "high", "critical"];

/** A kind of the tenant's own names its effects itself. @param {string} effect */
export const effectTitle = (effect) => builtInEffects.get(effect)?.[0] ?? humanize(effect);

/** Otherwise in their order. @param {Outcome[]} changes */
export const riskiestFirst = (changes) =>
  [...risks].reverse().flatMap((risk) => changes.filter((change) => change.risk === risk));

/** The keys that raise each effect, riskiest change first. @param {Outcome[]} changes */
export function effectsOf(changes) {
  /** @type {Map<string, string[]>} */
  const keysByEffect = new Map();
  for (const { key, effects = [] } of riskiestFirst(changes)) {
    for (const effect of effects)
      keysByEffect.set(effect, [...(keysByEffect.get(effect) ?? []), key]);
  }
  return keysByEffect;
}

/** @param {Risk} risk @param {Outcome[]} changes */
export function effectsPanel(risk, changes) {
  const mostKeys = 3;
  const effects = [...effectsOf(changes)];
  return h(
    "section.effects",
    { "data-tone": risk, "aria-label": "Effects" },
    h("div.spread", h("h2", "Effects"), riskBadge(risk)),
    effects.length === 0
      ? h(
          "p",
          risk === "low"
            ? "No effects beyond the change itself."
            : `No particular effect is flagged, but changing these settings is of ${risk} risk.`,
        )
      : h(
          "ul",
          effects.map(([effect, keys]) =>
            h(
              "li",
              icon("warning"),
              h(
                "div",
                h("strong", effectTitle(effect)),
                builtInEffects.has(effect) && h("p", builtInEffects.get(effect)?.[1]),
                h(
                  "p.sources",
                  keys.slice(0, mostKeys).join(", "),
                  keys.length > mostKeys && ` and ${count(keys.length - mostKeys, "other")}`,
                ),
              ),
            ),
          ),
        ),
  );
}
