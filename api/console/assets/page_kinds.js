// The kinds that the member may read.
import { call } from "./api.js";
import { input } from "./controls.js";
import { fill, h } from "./dom.js";
import { icon } from "./icons.js";
import { href, settingHref } from "./router.js";
import { badge, described, emptyState, pageHeader, section } from "./widgets.js";
/** @import { KindSummary } from "./types.js" */

const ownKinds = [
  "kind",
  "member",
  "team",
  "access-key",
  "limits",
  "change-control",
  "sign-in",
  "webhook",
  "connector",
];
const platformKinds = ["deployment", "knowledge-corpus", "branding-image"];
const groups = ["Your kinds", "Platform", "Projects", "settled itself"];

/** @param {KindSummary} summary */
function groupOf({ kind, scope, areas }) {
  if (ownKinds.includes(kind)) return "settled itself";
  if (scope === "project") return "Projects";
  return areas.length || platformKinds.includes(kind) ? "Platform" : "Your kinds";
}

/** @param {KindSummary} summary */
const kindTile = ({ kind, description, write }) =>
  h(
    "li",
    h(
      "a.card.tile",
      { href: settingHref(kind) },
      h("div.spread", h("strong", kind), !write && badge("Read-only")),
      h("p.muted.clamped", described(description)),
    ),
  );

export async function kindsPage() {
  const kinds = (await call("get_settings")).kinds.filter((summary) => summary.read);
  kinds.sort((first, second) => first.kind.localeCompare(second.kind));
  const search = input({
    type: "search",
    placeholder: "Find a kind",
    "aria-label": "Find a kind",
    oninput: show,
  });
  const listing = h("div.stack.loose");
  function show() {
    const found = kinds.filter(({ kind, description }) =>
      `${kind} ${description}`.toLowerCase().includes(search.value.toLowerCase()),
    );
    fill(
      listing,
      !found.length && emptyState("sliders", "No kind matches"),
      groups.map((group) => {
        const members = found.filter((summary) => groupOf(summary) === group);
        return members.length > 0 && section(group, h("ul.tiles", members.map(kindTile)));
      }),
    );
  }
  show();
  return [
    pageHeader({
      title: "Settings",
      lead: "Every change is planned first, and can be taken back.",
      actions: [
        search,
        kinds.some(({ kind, write }) => kind === "kind" && write) &&
          h("a.button", { href: href("new/kind") }, icon("plus"), "Define a kind"),
      ],
    }),
    listing,
  ];
}
