// How to connect an agent over MCP.
import { button } from "./controls.js";
import { fill, h } from "./dom.js";
import { icon } from "./icons.js";
import { makeKey, shownOnce } from "./page_keys.js";
import { href } from "./router.js";
import { mayChange, session } from "./session.js";
import { copyable, pageHeader } from "./widgets.js";
/** @import { Child } from "./dom.js" */

/** @param {string} url @param {string} key @returns {[client: string, place: string, text: string][]} */
function clientConfigs(url, key) {
  const json = (/** @type {object} */ value) => JSON.stringify(value, null, 2);
  const remote = { type: "http", url: `${url}/mcp`, headers: { Authorization: `Bearer ${key}` } };
  return [
    [
      "Claude Code",
      "In a terminal",
      `claude mcp add --transport http settled ${url}/mcp \\\n  --header "Authorization: Bearer ${key}"`,
    ],
    ["VS Code", "mcp.json", json({ servers: { settled: remote } })],
    ["HTTP", "Any other client's MCP settings", json({ mcpServers: { settled: remote } })],
    [
      "stdio",
      "Any other client's MCP settings; needs the program settled",
      json({
        mcpServers: {
          settled: {
            command: "settled",
            args: ["mcp"],
            env: { SETTLED_URL: url, SETTLED_KEY: key },
          },
        },
      }),
    ],
  ];
}

/** @param {string} title @param {Child[]} content */
const step = (title, ...content) => h("li.card.padded.stack", h("h2", title), content);

export function connectPage() {
  const url = session().publicUrl || location.origin;
  let key = "<your agent key>";
  let chosen = 0;
  const config = h("div");
  const clients = clientConfigs(url, key).map(([client], index) =>
    h("button", { type: "button", onclick: () => ((chosen = index), showConfig()) }, client),
  );

  function showConfig() {
    const [, place, text] = clientConfigs(url, key)[chosen];
    clients.forEach((each, index) => (each.ariaPressed = String(index === chosen)));
    fill(config, copyable(place, text));
  }

  const keyHolder = h(
    "div.stack",
    { tabindex: -1 },
    mayChange() &&
      h(
        "div",
        button(
          [icon("key"), "Make an agent key"],
          async () => {
            const made = await makeKey("agent");
            if (!made) return;
            key = made;
            fill(keyHolder, shownOnce(key));
            keyHolder.focus();
            showConfig();
          },
          "primary",
        ),
      ),
  );

  showConfig();
  return [
    pageHeader({
      title: "Connect an agent",
      lead: "Any MCP client can read, plan and change settings. You stay in charge of what matters.",
    }),
    h(
      "ol.steps.stack",
      step(
        "Make a key",
        h(
          "p.muted",
          "The agent acts with your role, and never sees a secret. You can limit it to some settings.",
        ),
        keyHolder,
      ),
      step(
        "Add settled to your client",
        copyable("MCP URL", `${url}/mcp`),
        h("div.segmented", { role: "group", "aria-label": "Client" }, clients),
        config,
      ),
      step(
        "Ask it for a change",
        h(
          "p.muted",
          "Try “What settings can you see in settled?”. By default its critical changes wait in ",
          h("a", { href: href("proposals") }, "Approvals"),
          ", and all that it does is in the ",
          h("a", { href: href("timeline", { via: "mcp" }) }, "Timeline"),
          ", where you can undo it.",
        ),
      ),
    ),
  ];
}
