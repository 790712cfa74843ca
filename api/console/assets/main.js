// Starts the console, and shows the page that the address names.
import { onSessionLost, Refusal, request } from "./api.js";
import { button } from "./controls.js";
import { closeDialogs } from "./dialog.js";
import { fill, h } from "./dom.js";
import { failure, skeleton } from "./loading.js";
import { accountPage } from "./page_account.js";
import { connectPage } from "./page_connect.js";
import { inboxPage } from "./page_inbox.js";
import { keysPage } from "./page_keys.js";
import { kindsPage } from "./page_kinds.js";
import { membersPage } from "./page_members.js";
import { proposalPage } from "./page_proposal.js";
import { newResourcePage, settingsPage } from "./page_resource.js";
import { invitationPage, otherTenantPage, renewSession, signInPage } from "./page_sign_in.js";
import { timelinePage } from "./page_timeline.js";
import { currentRoute, href, refresh } from "./router.js";
import { sessionOrNull, setSession } from "./session.js";
import { entrance, shell } from "./shell.js";
import { restoreTheme } from "./theme.js";
import { pageHeader } from "./widgets.js";
/** @import { Child } from "./dom.js" */
/** @import { Route } from "./router.js" */

const app = /** @type {HTMLElement} */ (document.getElementById("app"));

/** @param {Route} route @returns {Child | Promise<Child>} */
function pageFor({ path: [area = "proposals", name, ...rest], query }) {
  switch (area) {
    case "proposals":
      return name ? proposalPage(name) : inboxPage(query);
    case "settings":
      return name ? settingsPage(name, rest.join("/") || null, query) : kindsPage();
    case "new":
      return name ? newResourcePage(name) : kindsPage();
    case "timeline":
      return timelinePage(query);
    case "members":
      return membersPage();
    case "keys":
      return keysPage();
    case "connect":
      return connectPage();
    case "account":
      return accountPage();
    default:
      return pageHeader({
        title: "There is no such page",
        lead: h("a", { href: href("proposals") }, "Go to the approvals"),
      });
  }
}

/** @param {Route} route @returns {[HTMLElement, () => Child | Promise<Child>]} */
function frameAndPage(route) {
  const session = sessionOrNull();
  const tenant = route.query.get("tenant");
  if (route.path[0] === "invitation")
    return [entrance(app), () => invitationPage(route.path[1] ?? "")];
  if (!session) return [entrance(app), () => signInPage(tenant)];
  if (tenant && tenant !== session.tenant) return [entrance(app), () => otherTenantPage(tenant)];
  return [shell(app, route), () => pageFor(route)];
}

let visits = 0;

async function showRoute() {
  const visit = ++visits;
  closeDialogs();
  const [main, load] = frameAndPage(currentRoute());
  fill(main, skeleton());
  /** @type {Child} */
  let page;
  try {
    page = await load();
  } catch (error) {
    page = [
      pageHeader({ title: "This page cannot be shown" }),
      failure(error, button("Try again", refresh, "small")),
    ];
  }
  if (visit !== visits) return;
  fill(main, page);
  const heading = main.querySelector("h1");
  document.title = `${heading?.textContent} · settled`;
  scrollTo(0, 0);
  /** @type {HTMLElement | null} */ (main.querySelector("[data-first]") ?? heading)?.focus({
    preventScroll: true,
  });
}

async function start() {
  try {
    setSession(await request("/auth/session"));
  } catch (error) {
    if (!(error instanceof Refusal) || error.status !== 401) {
      return fill(entrance(app), failure(error, button("Try again", start, "small")));
    }
  }
  addEventListener("hashchange", showRoute);
  await showRoute();
}

restoreTheme();
onSessionLost(renewSession);
start();
