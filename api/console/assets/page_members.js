// The tenant's members. A member is a resource, so each change here is planned like any other.
import { call, readKind, Refusal } from "./api.js";
import { button, checkable, input, labelled, select } from "./controls.js";
import { formDialog, showDialog } from "./dialog.js";
import { h } from "./dom.js";
import { icon } from "./icons.js";
import { paged } from "./loading.js";
import { review } from "./review.js";
import { href, refresh, settingHref } from "./router.js";
import { isAdmin, ranksAtLeast, session } from "./session.js";
import { badge, copyable, emptyState, pageHeader } from "./widgets.js";
import { fullTime, humanize } from "./words.js";
/** @import { Resource } from "./types.js" */

const roles = {
  member: "reads, and changes what a kind opens to all",
  editor: "also edits projects",
  developer: "also changes most settings",
  admin: "also manages kinds, members and keys",
  owner: "everything",
  auditor: "reads everything, changes nothing",
  disabled: "nothing",
};

/** An id is permanent, so it says nothing of the person. */
const newMemberId = () =>
  `m-${[...crypto.getRandomValues(new Uint8Array(6))].map((byte) => byte.toString(16).padStart(2, "0")).join("")}`;

/** @param {string} email */
async function invite(email) {
  const invitation = await formDialog({
    title: "Make an invitation link?",
    content: h(
      "p",
      "Whoever opens it chooses the password of ",
      h("strong", email),
      ". It also serves for a forgotten password.",
    ),
    action: "Make the link",
    submit: () => call("invite_member", { member: email }),
  });
  if (!invitation) return;
  await showDialog("Invitation link", [
    h(
      "p",
      "Send it to ",
      h("strong", email),
      ` yourself. It works once, until ${fullTime(invitation.expires)}, and is not shown again.`,
    ),
    copyable("Link", invitation.url),
  ]);
}

/** @param {Resource[]} teams @param {Resource} [member] */
async function editMember(teams, member) {
  const stored = member?.config ?? { role: "member" };
  const id = member?.id ?? newMemberId();
  const email = input({ inputmode: "email", required: true, value: stored.email });
  const name = input({ maxlength: 200, value: stored.name });
  const offered = Object.entries(roles).filter(
    ([role]) => role !== "owner" || ranksAtLeast("owner"),
  );
  const role = select(
    offered.map(([role, meaning]) => [role, `${humanize(role)}: ${meaning}`]),
    stored.role,
  );
  const config = structuredClone(stored);
  email.oninput = () => (config.email = email.value.trim());
  name.oninput = () => (config.name = name.value || undefined);
  role.onchange = () => (config.role = role.value);

  /** @param {Resource} team */
  function teamBox(team) {
    const box = h("input", { type: "checkbox", checked: !!stored.teams?.includes(team.id) });
    box.onchange = () => {
      const others = (config.teams ?? []).filter((/** @type {string} */ each) => each !== team.id);
      config.teams = box.checked ? [...others, team.id] : others;
    };
    return checkable(box, team.config.name ?? team.id);
  }

  const result = await formDialog({
    title: member ? "Edit a member" : "Add a member",
    content: [
      labelled("E-mail address", email),
      labelled("Name", name, "Optional."),
      labelled("Role", role),
      teams.length > 0 && h("fieldset.choices", h("legend", "Teams"), teams.map(teamBox)),
    ],
    action: "Review",
    async submit() {
      const changes = [{ kind: "member", id, op: "set", config }];
      const plan = await call("plan_settings", { changes });
      if (plan.changes[0].refusal) throw new Refusal(plan.changes[0].refusal);
      return review("Review the plan", {
        changes,
        plan,
        expected: { [`member/${id}`]: member?.hash ?? null },
      });
    },
  });
  if (!result || result === "held") return;
  if (!member && config.role !== "disabled") await invite(config.email);
  refresh();
}

/** @param {Resource} member */
async function removeMember({ id, key, hash, config }) {
  const result = await review(`Remove ${config.email}`, {
    changes: [{ kind: "member", id, op: "delete" }],
    expected: { [key]: hash },
  });
  if (result && result !== "held") refresh();
}

/** @param {Resource[]} teams @param {Resource} member */
function memberRow(teams, member) {
  const { email, name, role, teams: memberOf = [] } = member.config;
  const isManaged = ranksAtLeast(role === "owner" ? "owner" : "admin");
  return h(
    "li.row.wrapping",
    h("span.avatar", icon("person")),
    h(
      "div.grow",
      h(
        "div.inline",
        h("a.title", { href: settingHref(member.key, { tab: "history" }) }, name ?? email),
        badge(humanize(role), role === "owner" || role === "admin" ? "info" : "plain"),
        member.id === session().member.id && badge("You", "good"),
      ),
      h(
        "p.meta",
        [name && email, memberOf.length > 0 && `Teams: ${memberOf.join(", ")}`]
          .filter(Boolean)
          .join(" · "),
      ),
    ),
    h(
      "div.actions",
      h("a.button.small.quiet", { href: href("timeline", { actor: member.id }) }, "Activity"),
      isManaged && [
        role !== "disabled" && button("Invite", () => invite(email), "small"),
        button("Edit", () => editMember(teams, member), "small"),
        button("Remove", () => removeMember(member), "small destructive"),
      ],
    ),
  );
}

export async function membersPage() {
  const teams = (await readKind("team")).resources;
  return [
    pageHeader({
      title: "Members",
      lead: "People and services. A key acts with the role that its member has at that moment.",
      actions: [
        h("a.button", { href: settingHref("team") }, "Teams"),
        isAdmin() && button([icon("plus"), "Add a member"], () => editMember(teams), "primary"),
      ],
    }),
    await paged(
      h("ul.card.rows"),
      async (cursor) => {
        const { resources, nextCursor } = await readKind("member", { cursor });
        return { rows: resources.map((member) => memberRow(teams, member)), nextCursor };
      },
      emptyState("people", "No members"),
    ),
  ];
}
