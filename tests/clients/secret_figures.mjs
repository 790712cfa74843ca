// Prints how long large configs with secrets take over REST: `node secret_figures.mjs`.
import assert from "node:assert/strict";

import { noteKind, setNote } from "./support/changes.mjs";
import { Server } from "./support/server.mjs";

const rounds = 7;
const sizes = [100 * 1024, 1024 * 1024];

const nearMisses =
  "sk-short AKIAab xoxb-1 ghp_1 Bearer x rk_live_1 eyJabcdefghi.eyJ a://u:p/@ ?token=1 KEY- ";
const number = (index, digits) => String(index).padStart(digits, "0");

function ofEntries(bytes, entry) {
  const count = Math.floor((bytes - 2) / (JSON.stringify(entry(0)).length + '"m00000":,'.length));
  return Object.fromEntries(
    Array.from({ length: count }, (_, i) => [`m${number(i, 5)}`, entry(i)]),
  );
}

const configs = {
  "no secrets": (bytes) => ofEntries(bytes, (i) => ({ greeting: number(i, 75) })),
  "a secret per 100 bytes": (bytes) => ofEntries(bytes, (i) => ({ password: number(i, 75) })),
  "a URL and a secret per 100 bytes": (bytes) =>
    ofEntries(bytes, (i) => ({
      url: `https://h${number(i, 5)}.example.com`,
      password: number(i, 40),
    })),
  "near misses, one text": (bytes) => ({
    text: nearMisses.repeat((bytes - 20) / nearMisses.length),
  }),
  "near misses, many texts": (bytes) => ofEntries(bytes, () => nearMisses),
};

/** Milliseconds from the sending of a body that is already text. */
async function timed(server, name, args) {
  const body = JSON.stringify(args);
  const start = performance.now();
  const response = await fetch(`${server.url}/v1/${name}`, {
    method: "POST",
    headers: { authorization: `Bearer ${server.ownerKey}`, "content-type": "application/json" },
    body,
  });
  const text = await response.text();
  const elapsed = performance.now() - start;
  assert.ok(response.ok && !text.includes('"refusal"'), text.slice(0, 500));
  return elapsed;
}

/** Milliseconds by step, for one new resource. */
async function timeSteps(server, id, config) {
  const read = async () =>
    (await server.answer("get_settings", { kinds: ["note"], ids: [id] })).resources[0];
  const times = {};
  for (const step of ["create", "resend", "keep"]) {
    const stored = await read();
    const sent = step === "keep" ? { ...stored.config, [Object.keys(config)[0]]: 1 } : config;
    const changes = [setNote(id, sent)];
    const expected = { [`note/${id}`]: stored?.hash ?? null };
    times[`plan ${step}`] = await timed(server, "plan_settings", { changes });
    times[`apply ${step}`] = await timed(server, "apply_settings", { changes, expected });
  }
  return times;
}

const server = new Server();
try {
  await server.create();
  await server.apply([noteKind]);
  const table = {};
  let made = 0;
  for (const [name, make] of Object.entries(configs)) {
    const runs = sizes.map(() => []);
    for (let round = 0; round < rounds; ++round) {
      for (const [i, bytes] of sizes.entries())
        runs[i].push(await timeSteps(server, `n${++made}`, make(bytes)));
    }
    table[name] = {};
    for (const step of Object.keys(runs[0][0])) {
      const medians = runs.map(
        (list) => list.map((run) => run[step]).sort((a, b) => a - b)[rounds >> 1],
      );
      table[name][step] = medians.map((median) => median.toFixed(1)).join(" / ");
    }
  }
  console.log("Median milliseconds for 100 KiB / 1 MiB");
  console.table(table);
} finally {
  await server.dispose();
}
