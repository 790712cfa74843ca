// Keys: a member's own, or for an admin everyone's.
import { call } from "./api.js";
import { button, checkable, input, labelled, select } from "./controls.js";
import { formDialog, showDialog } from "./dialog.js";
import { h } from "./dom.js";
import { icon } from "./icons.js";
import { undoCredential } from "./revert.js";
import { unlessHeld } from "./review.js";
import { href, refresh } from "./router.js";
import { isAdmin, mayChange, seesMembers, session } from "./session.js";
import {
  avatar,
  badge,
  copyable,
  emptyState,
  notice,
  pageHeader,
  timeAgo,
  toast,
} from "./widgets.js";
import { humanize } from "./words.js";
/** @import { AccessKey } from "./types.js" */

const scopes = [
  "mcp:connect",
  "settings:read",
  "settings:write",
  "audit:read",
  "connectors:read",
  "connectors:write",
  "credits:spend",
  "admin",
];
const prefixHint = "Key prefixes such as service/staging/, with commas between them.";

/** @param {string[]} list */
const unlessEmpty = (list) => (list.length ? list : undefined);

/** @param {HTMLInputElement} control */
const prefixesIn = (control) =>
  unlessEmpty(
    control.value
      .split(",")
      .map((prefix) => prefix.trim())
      .filter(Boolean),
  );

/**
 * Asks what the key may do, and makes it.
 * @param {string} [fixedClass]
 * @returns {Promise<string | undefined>} The key, which the server gives this once.
 */
export async function makeKey(fixedClass) {
  const name = input({ required: true, maxlength: 200, autofocus: true });
  const keyClass = select(
    [
      ["agent", "Agent: never sees a secret"],
      ["app", "App: a service or a pipeline"],
      ["person", "Person: for the command line"],
    ],
    fixedClass,
  );
  const [prefixes, reveal, member] = [
    input(),
    input(),
    input({ inputmode: "email", placeholder: session().member.email }),
  ];
  const expires = input({ type: "date" });
  const scopeBoxes = scopes.map((value) => h("input", { type: "checkbox", value }));
  const revealControl = labelled("May read the secrets of", reveal, `Optional. ${prefixHint}`);
  revealControl.hidden = true;
  keyClass.onchange = () => (revealControl.hidden = keyClass.value !== "app");

  const made = await formDialog({
    title: fixedClass ? `New ${fixedClass} key` : "New key",
    content: [
      labelled("Name", name, "What will use it."),
      !fixedClass && labelled("Class", keyClass),
      labelled("Limited to", prefixes, `Optional. ${prefixHint}`),
      isAdmin() && revealControl,
      labelled("Expires", expires, "Optional. At the end of that day, UTC."),
      h(
        "details.stack",
        h("summary", "More options"),
        h(
          "div.stack",
          isAdmin() && labelled("For the member", member),
          h(
            "fieldset.choices",
            h("legend", "Scopes (none ticked: the usual ones of its class)"),
            scopeBoxes.map((box) => checkable(box, box.value)),
          ),
        ),
      ),
    ],
    action: "Make the key",
    submit: () =>
      unlessHeld(
        call("create_key", {
          name: name.value,
          class: keyClass.value,
          member: member.value.trim(),
          prefixes: prefixesIn(prefixes),
          reveal: revealControl.hidden ? undefined : prefixesIn(reveal),
          scopes: unlessEmpty(scopeBoxes.filter((box) => box.checked).map((box) => box.value)),
          expires: expires.value,
        }),
      ),
  });
  return made === "held" ? undefined : made?.key;
}

/** @param {string} key */
export const shownOnce = (key) => [
  notice("high", "Copy it now.", h("p", "It is not stored, and cannot be shown again.")),
  copyable("Key", key),
];

async function makeAndShowKey() {
  const key = await makeKey();
  if (!key) return;
  await showDialog("Your new key", shownOnce(key));
  refresh();
}

/** @param {AccessKey} key */
async function revoke({ id, name }) {
  const result = await formDialog({
    title: "Revoke this key?",
    content: h(
      "p",
      h("strong", name),
      " stops working at once, and for good. What it changed stays.",
    ),
    action: "Revoke",
    danger: true,
    submit: () => unlessHeld(call("revoke_key", { id })),
  });
  if (!result || result === "held") return;
  toast("The key is revoked.");
  refresh();
}

/** @param {AccessKey} key */
function keyRow(key) {
  const { id, member, prefixes, reveal, expires, time } = key;
  const hasExpired = !!expires && Date.parse(expires) < Date.now();
  return h(
    "li.row.wrapping",
    avatar({ ...member, class: key.class, credential: id }),
    h(
      "div.grow",
      h(
        "div.inline",
        h("strong", key.name),
        badge(humanize(key.class)),
        hasExpired && badge("Expired", "high"),
        !!reveal?.length && badge("Reads secrets", "critical"),
      ),
      h(
        "p.meta",
        h("code", id),
        " · ",
        member.email ?? member.id,
        " · made ",
        timeAgo(time),
        expires && !hasExpired && [" · expires ", timeAgo(expires)],
      ),
      h(
        "p.meta",
        key.scopes.length === scopes.length ? "All scopes" : key.scopes.join(", "),
        !!prefixes?.length && ` · only ${prefixes.join(", ")}`,
        !!reveal?.length && ` · secrets of ${reveal.join(", ")}`,
      ),
    ),
    h(
      "div.actions",
      h("a.button.small.quiet", { href: href("timeline", { actor: id }) }, "Activity"),
      mayChange() && [
        button("Undo its changes", () => undoCredential(id, time), "small"),
        button("Revoke", () => revoke(key), "small destructive"),
      ],
    ),
  );
}

export async function keysPage() {
  const { keys } = await call("list_keys");
  return [
    pageHeader({
      title: "Keys",
      lead: `${seesMembers() ? "Every member's" : "Your"} keys, for agents, apps and the command line.`,
      actions: mayChange() && button([icon("plus"), "New key"], makeAndShowKey, "primary"),
    }),
    keys.length ? h("ul.card.rows", keys.reverse().map(keyRow)) : emptyState("key", "No keys yet"),
  ];
}
