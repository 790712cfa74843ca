// The member's own account.
import { requestInSession } from "./api.js";
import { form, input, labelled, submitButton } from "./controls.js";
import { h } from "./dom.js";
import { newPasswordControls, signOut, usernameHint } from "./page_sign_in.js";
import { refresh } from "./router.js";
import { session, setSession } from "./session.js";
import { facts, pageHeader, toast } from "./widgets.js";
import { duration, humanize } from "./words.js";

export function accountPage() {
  const { tenant, member, minPasswordLength, idleTimeoutSeconds } = session();
  const current = input({ type: "password", autocomplete: "current-password", required: true });
  const { password, element } = newPasswordControls(minPasswordLength);

  async function changePassword() {
    const answer = await requestInSession("/auth/password", {
      current: current.value,
      password: password.value,
    });
    if (answer.csrf) setSession(answer);
    toast("Your password is changed.");
    refresh();
  }

  return [
    pageHeader({ title: "Account", actions: form(null, submitButton("Sign out", ""), signOut) }),
    h(
      "div.card.padded",
      facts([
        ["Name", member.name],
        ["E-mail address", member.email],
        ["Organisation", tenant],
        ["Role", humanize(member.role)],
        ["Signed out when idle for", duration(idleTimeoutSeconds)],
      ]),
    ),
    h(
      "section.card.padded.stack.narrow",
      h("h2", "Change your password"),
      form(
        [usernameHint(member.email), labelled("Current password", current), element],
        submitButton("Change password"),
        changePassword,
      ),
    ),
  ];
}
