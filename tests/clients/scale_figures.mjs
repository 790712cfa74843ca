// Times the past as users meet it, over REST and in the console, at ten thousand events and at a
// million. docs/performance.md has the method. Not a test: `./run scale` runs it.
import assert from "node:assert/strict";
import http from "node:http";

import { acceptInvitation, launchChromium, newPage, visit } from "./support/chromium.mjs";
import { Server } from "./support/server.mjs";

const writers = 50;
const keysPerWriter = 20;
const pool = new http.Agent({ keepAlive: true });
const below = (/** @type {number} */ bound) => Math.floor(Math.random() * bound);
const median = (/** @type {number[]} */ times) => times.sort((a, b) => a - b)[times.length >> 1];

/**
 * Leaner than Server.call(), so that the client is a small part of what is timed.
 * @param {Server} server @param {string} name @param {object} args
 * @returns {Promise<{status: number, text: string}>}
 */
function post(server, name, args, key = server.ownerKey) {
  return new Promise((resolve, reject) => {
    const options = { method: "POST", agent: pool, headers: { authorization: `Bearer ${key}` } };
    const request = http.request(`${server.url}/v1/${name}`, options, (response) => {
      let text = "";
      response.setEncoding("utf8").on("data", (piece) => (text += piece));
      response.on("end", () => resolve({ status: response.statusCode, text }));
    });
    request.on("error", reject).end(JSON.stringify(args));
  });
}

/** @param {Server} server @param {number} size */
async function fill(server, size) {
  const set = (kind, id, config) => ({ kind, id, op: "set", config });
  const plenty = 1e9;
  await server.apply([
    set("kind", "service", { schema: {} }),
    set("kind", "flag", { schema: {}, baseRisk: "high" }),
    set("kind", "rare", { schema: {} }),
    set("limits", null, {
      agentAppliesPerMinute: plenty,
      agentApplyBurst: plenty,
      agentRequestsPerMinute: plenty,
    }),
    ...Array.from({ length: 20 }, (_, n) => set("rare", `r${n}`, {})),
  ]);
  const login = [set("governance", "login_policy", {})];
  const expected = { "governance/login_policy": null };
  let seq = 0;

  async function propose(reason) {
    const held = await post(
      server,
      "apply_settings",
      { changes: login, expected, reason },
      server.agentKey,
    );
    return JSON.parse(held.text).data.proposal;
  }
  // Writer 0 has one busy key. Even writers are agents, and every tenth sets flags.
  async function write(writer) {
    const hashes = {};
    while (seq < size) {
      const [kind, draw] = [writer % 10 === 9 ? "flag" : "service", below(100)];
      const id = `w${writer}/${writer === 0 ? 0 : below(keysPerWriter)}`;
      const key = `${kind}/${id}`;
      if (draw === 0) {
        const proposal = await propose(`${key} ${seq} ${Math.random()}`);
        await post(server, "decide_proposal", { id: proposal, decision: "reject" });
        continue;
      }
      const config = { image: `registry.example/api:${seq}`, region: "eu-west", replicas: draw };
      const batch = {
        changes: [set(kind, id, config)],
        expected: { [key]: draw < 5 ? "old" : (hashes[key] ?? null) },
      };
      const sent = await post(
        server,
        "apply_settings",
        batch,
        writer % 2 === 0 ? server.agentKey : server.ownerKey,
      );
      const answer = JSON.parse(sent.text);
      hashes[key] = answer.applied[0]?.hash ?? hashes[key];
      seq = Math.max(seq, answer.seq);
    }
  }
  await Promise.all(Array.from({ length: writers }, (_, writer) => write(writer)));
  return { server, size, proposal: await propose("Still waiting") };
}

/** @typedef {Awaited<ReturnType<typeof fill>>} Ledger */

const anyId = () => `w${1 + below(8)}/${below(keysPerWriter)}`;
const anyPoint = (/** @type {Ledger} */ { size }) => 5000 + below(size - 5100);

/** @type {Record<string, (ledger: Ledger) => [string, object]>} */
const calls = {
  "History: newest page": () => ["get_history", {}],
  "History: key": () => ["get_history", { key: `service/${anyId()}`, limit: 5 }],
  "History: kind": (ledger) => ["get_history", { kind: "flag", to: anyPoint(ledger) }],
  "History: actor": (ledger) => [
    "get_history",
    { actor: "owner@example.com", to: anyPoint(ledger) },
  ],
  "History: outcome": (ledger) => ["get_history", { outcome: "stopped", to: anyPoint(ledger) }],
  "History: risk and type": (ledger) => [
    "get_history",
    { risk: "high", type: "batch", to: anyPoint(ledger) },
  ],
  "History: four filters, no match": () => [
    "get_history",
    { via: "rest", risk: "critical", outcome: "applied", kind: "flag" },
  ],
  "History: only the oldest match": () => ["get_history", { kind: "rare" }],
  "Past read": (ledger) => [
    "get_settings",
    { kinds: ["service"], ids: [anyId()], at: anyPoint(ledger) },
  ],
  "Past listing": (ledger) => ["get_settings", { kinds: ["service"], at: anyPoint(ledger) }],
};

/** @type {Record<string, (ledger: Ledger) => string>} */
const pages = {
  Inbox: () => "#/proposals",
  "All proposals": () => "#/proposals?show=all",
  "One proposal": ({ proposal }) => `#/proposals/${proposal}`,
  Kinds: () => "#/settings",
  "A kind": () => "#/settings/service",
  "A resource": () => `#/settings/service/${anyId()}`,
  "The busy key's history": () => "#/settings/service/w0/0?tab=history",
  "The busy key's blame": () => "#/settings/service/w0/0?tab=blame",
  "Another key's blame": () => `#/settings/service/${anyId()}?tab=blame`,
  "The busy key at a point": (ledger) =>
    `#/settings/service/w0/0?tab=past&from=${anyPoint(ledger)}`,
  "Timeline, with its chart": () => "#/timeline",
  Members: () => "#/members",
  Keys: () => "#/keys",
};

/**
 * Prints a row of medians. The ledgers take turns, since a machine's speed drifts.
 * @param {string} name @param {Ledger[]} ledgers @param {number} rounds
 * @param {(ledger: Ledger) => Promise<number>} time
 */
async function printRow(name, ledgers, rounds, time) {
  const times = ledgers.map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, ledger] of ledgers.entries()) times[index].push(await time(ledger));
  }
  const [small, large] = times.map(median);
  console.log(
    `| ${name} | ${small.toPrecision(2)} | ${large.toPrecision(2)} | ${(large / small).toFixed(1)}× |`,
  );
}

/** @param {Ledger[]} ledgers */
async function timeCalls(ledgers) {
  for (const [name, draw] of Object.entries(calls)) {
    await printRow(name, ledgers, 301, async (ledger) => {
      const [capability, args] = draw(ledger);
      const start = performance.now();
      const { status, text } = await post(ledger.server, capability, args);
      JSON.parse(text);
      const time = performance.now() - start;
      assert.equal(status, 200, text);
      return time;
    });
  }
}

/** Within the page: from following the link until nothing is loading. @param {string} hash */
async function timeInPage(hash) {
  const start = performance.now();
  const followed = new Promise((resolve) =>
    addEventListener("hashchange", resolve, { once: true }),
  );
  location.hash = hash;
  await followed;
  do await new Promise((resolve) => setTimeout(resolve));
  while (document.querySelector(".skeleton") || !document.querySelector("h1"));
  document.body.getBoundingClientRect();
  return performance.now() - start;
}

/** @param {Ledger[]} ledgers */
async function timePages(ledgers) {
  const browser = await launchChromium();
  const tabs = new Map();
  for (const { server } of ledgers) {
    tabs.set(server, await newPage(browser));
    await acceptInvitation(tabs.get(server), server, server.signInLink);
  }
  for (const [name, link] of Object.entries(pages)) {
    await printRow(`Console: ${name}`, ledgers, 9, async (ledger) => {
      const tab = tabs.get(ledger.server);
      await visit(tab, ledger.server, "#/account");
      return tab.evaluate(timeInPage, link(ledger));
    });
  }
  await browser.close();
}

const servers = [0, 1].map(() => new Server({ serveArgs: ["--log-level", "warn"] }));
try {
  for (const server of servers) await server.create();
  const ledgers = [await fill(servers[0], 10_000), await fill(servers[1], 1_000_000)];
  console.log("| In ms | 10,000 | 1 million | Ratio |\n|---|--:|--:|--:|");
  await timeCalls(ledgers);
  await timePages(ledgers);
} finally {
  pool.destroy();
  for (const server of servers) await server.dispose();
}
