// The ways into a session, and out of one.
import { Refusal, request } from "./api.js";
import { button, form, input, labelled, submitButton } from "./controls.js";
import { formDialog } from "./dialog.js";
import { h } from "./dom.js";
import { failure } from "./loading.js";
import { href, refresh } from "./router.js";
import { session, setSession } from "./session.js";
import { pageHeader } from "./widgets.js";
/** @import { Session } from "./types.js" */

const currentPassword = () =>
  input({ type: "password", autocomplete: "current-password", required: true });

/** Tells a password manager whose password it is. @param {string} email */
export const usernameHint = (email) =>
  input({ autocomplete: "username", value: email, hidden: true });

/** A new password, typed twice. @param {number} minLength */
export function newPasswordControls(minLength) {
  const [password, again] = [0, 1].map(() =>
    input({ type: "password", autocomplete: "new-password", required: true, minlength: minLength }),
  );
  const compare = () =>
    again.setCustomValidity(again.value === password.value ? "" : "The passwords differ.");
  password.oninput = again.oninput = compare;
  return {
    password,
    element: [
      labelled("New password", password, `At least ${minLength} characters.`),
      labelled("Repeat it", again),
    ],
  };
}

/** The address stays, so the page that was asked for follows. @param {string | null} tenant */
export function signInPage(tenant) {
  const email = input({
    inputmode: "email",
    autocomplete: "username",
    required: true,
    "data-first": true,
  });
  const password = currentPassword();
  const organisation = input({ value: tenant });
  return [
    pageHeader({
      title: "Sign in",
      lead: "Review what your agents want to change, and see all that has changed.",
    }),
    form(
      [
        labelled("E-mail address", email),
        labelled("Password", password),
        labelled("Organisation", organisation, "Optional, unless this server has several."),
      ],
      submitButton("Sign in"),
      async () => {
        setSession(
          await request("/auth/sign-in", {
            tenant: organisation.value.trim() || undefined,
            email: email.value.trim(),
            password: password.value,
          }),
        );
        refresh();
      },
    ),
    h("p.hint", "No password yet, or forgotten it? Ask an admin for an invitation link."),
  ];
}

/** @param {string} token */
export async function invitationPage(token) {
  let invitation;
  try {
    invitation = await request("/auth/invitation", { token });
  } catch (error) {
    return [
      pageHeader({ title: "This invitation cannot be used" }),
      failure(error),
      h("a", { href: href("proposals") }, "Go to the console"),
    ];
  }
  const { password, element } = newPasswordControls(invitation.minPasswordLength);
  password.dataset.first = "";
  return [
    pageHeader({
      title: `Join ${invitation.tenant}`,
      lead: ["Choose a password for ", h("strong", invitation.email), "."],
    }),
    form(
      [usernameHint(invitation.email), element],
      submitButton("Accept and sign in"),
      async () => {
        await request("/auth/accept", { token, password: password.value });
        // The token leaves the browser's history, and an earlier member's drafts leave its memory.
        history.replaceState(null, "", href("proposals"));
        location.reload();
      },
    ),
  ];
}

/** Loads the console afresh, so that nothing of the session stays in memory. */
export async function signOut() {
  try {
    await request("/auth/sign-out", {});
  } catch (error) {
    if (!(error instanceof Refusal) || error.status === 0 || error.status >= 500) throw error;
  }
  location.reload();
}

/** Proposals are numbered in each tenant, so the same id here would be another one. @param {string} tenant */
export const otherTenantPage = (tenant) => [
  pageHeader({
    title: "This link is for another organisation",
    lead: [
      "It belongs to ",
      h("strong", tenant),
      ", and you are signed in to ",
      h("strong", session().tenant),
      ".",
    ],
  }),
  form(
    null,
    [h("a.button", { href: href("proposals") }, "Stay here"), submitButton("Sign out and switch")],
    signOut,
  ),
];

/** @param {Session} other */
const isSameMember = (other) =>
  other.tenant === session().tenant && other.member.id === session().member.id;

async function signInAgain() {
  const { tenant, member } = session();
  // Another tab may have signed in already.
  /** @type {Session | undefined} */
  let renewed = await request("/auth/session").catch(() => undefined);
  if (!renewed || !isSameMember(renewed)) {
    const password = currentPassword();
    password.autofocus = true;
    renewed = await formDialog({
      title: "Your session has ended",
      content: [
        h(
          "p",
          "Sign in again as ",
          h("strong", member.email),
          " to go on. What you have entered is kept.",
        ),
        usernameHint(member.email),
        labelled("Password", password),
        h(
          "div",
          button("Sign in as someone else", () => location.reload(), "small"),
        ),
      ],
      action: "Sign in",
      submit: () =>
        request("/auth/sign-in", { tenant, email: member.email, password: password.value }),
    });
  }
  if (!renewed || !isSameMember(renewed)) return false;
  setSession(renewed);
  return true;
}

/** @type {Promise<boolean> | null} */
let renewal = null;

/** All calls that find the session ended wait for one dialog. */
export const renewSession = () => (renewal ??= signInAgain().finally(() => (renewal = null)));
