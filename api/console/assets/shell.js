// What stands around a page.
import { call } from "./api.js";
import { fill, h } from "./dom.js";
import { icon } from "./icons.js";
import { href } from "./router.js";
import { mayChange, seesMembers, session } from "./session.js";
import { toggleTheme } from "./theme.js";
/** @import { IconName } from "./icons.js" */
/** @import { Route } from "./router.js" */

const logo = () => h("img", { src: "/console/logo.svg", alt: "", width: 28, height: 28 });

const themeButton = () =>
  h(
    "button.button.quiet.square",
    {
      type: "button",
      "aria-label": "Switch between light and dark",
      title: "Light or dark",
      onclick: toggleTheme,
    },
    icon("moon"),
  );

const waiting = h("span.waiting");

/** Asked once for each page shown. A timer would keep an idle session alive. */
async function countWaiting() {
  try {
    const pages = await Promise.all(
      ["pending", "unreviewed"].map((status) => call("list_proposals", { status })),
    );
    const total = pages.flatMap((page) => page.proposals).length;
    fill(
      waiting,
      total > 0 && [
        total,
        pages.some((page) => page.nextCursor) && "+",
        h("span.for-readers", " waiting"),
      ],
    );
  } catch {
    fill(waiting); // The page itself says what is wrong.
  }
}

/** The frame for someone signed in. @param {HTMLElement} app @param {Route} route @returns {HTMLElement} Where the page goes. */
export function shell(app, { path: [area = "proposals"] }) {
  const { tenant, member } = session();
  const current = area === "new" ? "settings" : area;
  /** @type {(path: string, name: IconName, label: string) => HTMLElement} */
  const link = (path, name, label) =>
    h(
      "a",
      { href: href(path), "aria-current": path === current && "page" },
      icon(name),
      h("span", label),
      path === "proposals" && waiting,
    );
  const main = h("main.page.stack", { tabindex: -1 });
  fill(
    app,
    h(
      "div.shell",
      h("button.button.skip", { type: "button", onclick: () => main.focus() }, "Skip to the page"),
      h(
        "header.sidebar",
        h(
          "a.brand",
          { href: href("proposals") },
          logo(),
          h("span", h("strong", "settled"), h("small", tenant)),
        ),
        h(
          "nav",
          { "aria-label": "Main" },
          link("proposals", "inbox", "Approvals"),
          link("settings", "sliders", "Settings"),
          link("timeline", "clock", "Timeline"),
          seesMembers() && link("members", "people", "Members"),
          link("keys", "key", "Keys"),
          mayChange() && link("connect", "plug", "Connect"),
        ),
        h(
          "div.whoami",
          h(
            "a",
            { href: href("account"), "aria-label": `Account of ${member.email}` },
            h("span.avatar", icon("person")),
            h("span.name", h("strong", member.name || member.email), h("small", member.role)),
          ),
          themeButton(),
        ),
      ),
      main,
    ),
  );
  countWaiting();
  return main;
}

/** The frame for someone who is not. @param {HTMLElement} app @returns {HTMLElement} Where the page goes. */
export function entrance(app) {
  const main = h("main.card.padded.stack");
  fill(
    app,
    h(
      "div.entrance",
      h("header.spread", h("span.brand", logo(), h("strong", "settled")), themeButton()),
      main,
    ),
  );
  return main;
}
