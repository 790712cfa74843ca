// Measures what docs/watch.md reports: `node watch_figures.mjs`. It asserts nothing about time.
import { readFileSync } from "node:fs";
import net from "node:net";
import { setTimeout as sleep } from "node:timers/promises";

import { noteKind, setNote } from "./support/changes.mjs";
import { Server } from "./support/server.mjs";

const rounds = 5;
const writers = 64;
const writingMs = 3000;

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const quantile = (values, share) =>
  [...values].sort((a, b) => a - b)[Math.floor(share * values.length)];
const spread = (ms) =>
  `${quantile(ms, 0.5).toFixed(2)} ms, p99 ${quantile(ms, 0.99).toFixed(2)} ms`;
const report = (what, figure) => console.log(`${what.padEnd(56)} ${figure}`);

function residentMiB(server) {
  return readFileSync(`/proc/${server.pid}/status`, "utf8").match(/RssAnon:\s+(\d+)/)[1] / 1024;
}

// Bare sockets that read into one buffer, to leave the server most of the machine.
const buffer = Buffer.alloc(1 << 20);
function connect(server, onBytes) {
  const callback = (size) => void onBytes(buffer.subarray(0, size));
  const { port } = new URL(server.url);
  return net.connect({ host: "127.0.0.1", port, noDelay: true, onread: { buffer, callback } });
}
const head = (server, line) =>
  `${line}\r\nHost: localhost\r\nAuthorization: Bearer ${server.ownerKey}\r\n`;

/** A watcher that notes the newest seq it has seen, and when. */
async function watcher(server, query = "") {
  const state = { seq: -1, at: 0, onNews() {} };
  let tail = "";
  state.socket = connect(server, (bytes) => {
    tail = (tail + bytes.latin1Slice(Math.max(0, bytes.length - 600))).slice(-600);
    const id = tail.slice(tail.lastIndexOf("id: ")).match(/^id: \w+:(\d+)\n(.*\n)?\n$/);
    if (!id) return;
    Object.assign(state, { seq: Number(id[1]), at: performance.now() });
    state.onNews();
  });
  state.reach = async (seq) => {
    while (state.seq < seq) await new Promise((resolve) => (state.onNews = resolve));
  };
  state.socket.write(`${head(server, `GET /v1/watch${query} HTTP/1.0`)}\r\n`);
  await state.reach(0);
  return state;
}

/** A function that updates one key with a config of 120 bytes, and resolves to the seq. */
let keys = 0;
function writer(server) {
  const id = `w${keys++}`;
  let hash = null;
  let count = 0;
  let answered;
  const socket = connect(server, (bytes) => {
    const text = bytes.latin1Slice();
    hash = text.match(/"hash":"(\w+)"/)[1];
    answered(Number(text.match(/"seq":(\d+)/)[1]));
  }).on("error", () => {});
  return () => {
    const changes = [setNote(id, { count: count++, text: "x ".repeat(48) })];
    const body = JSON.stringify({ changes, expected: { [`note/${id}`]: hash } });
    const request = head(server, "POST /v1/apply_settings HTTP/1.1");
    socket.write(`${request}Content-Length: ${body.length}\r\n\r\n${body}`);
    return new Promise((resolve) => (answered = resolve));
  };
}

/** Resolves to the applies per second and the last seq. */
async function writeFlatOut(server) {
  const start = performance.now();
  let count = 0;
  let last = 0;
  await Promise.all(
    times(writers, async () => {
      for (const apply = writer(server); performance.now() - start < writingMs; count++) {
        const seq = await apply();
        last = Math.max(last, seq);
      }
    }),
  );
  return { rate: (1000 * count) / (performance.now() - start), last };
}

async function withWatchers(count, measure) {
  const server = new Server({ serveArgs: ["--log-level", "warn"] });
  const watchers = [];
  try {
    await server.create();
    await server.apply([noteKind]);
    const idleMiB = residentMiB(server);
    while (watchers.length < count) watchers.push(await watcher(server));
    return await measure(server, watchers, idleMiB);
  } finally {
    for (const { socket } of watchers) socket.destroy();
    await server.dispose();
  }
}

for (const count of [1, 1000]) {
  await withWatchers(count, async (server, watchers, idleMiB) => {
    const perWatcher = (1024 * (residentMiB(server) - idleMiB)) / count;
    if (count > 1) report("Memory for each idle watcher", `${perWatcher.toFixed(1)} KiB`);
    const apply = writer(server);
    const [answers, delays] = [[], []];
    for (let i = 0; i < 200; i++) {
      await sleep(20);
      const sent = performance.now();
      const seq = await apply();
      answers.push(performance.now() - sent);
      for (const each of watchers) await each.reach(seq);
      delays.push(Math.max(...watchers.map(({ at }) => at)) - sent);
    }
    report(`From sending an apply to the last of ${count} watchers`, spread(delays));
    report("  and to its own answer", spread(answers));
  });
}

const loads = [
  { name: "no watcher", count: 0 },
  { name: "1 watcher", count: 1 },
  { name: "1 stalled watcher", count: 1, stalled: true },
  { name: "1000 stalled watchers", count: 1000, stalled: true },
  { name: "1000 watchers", count: 1000 },
].map((load) => ({ ...load, runs: [] }));
for (let round = 0; round < rounds; round++) {
  for (const { count, stalled, runs } of loads) {
    await withWatchers(count, async (server, watchers) => {
      if (stalled) for (const { socket } of watchers) socket.pause();
      const { rate, last } = await writeFlatOut(server);
      const [memory, end] = [residentMiB(server), performance.now()];
      if (!stalled) for (const each of watchers) await each.reach(last);
      runs.push({ rate, memory, lag: performance.now() - end });
    });
  }
}
for (const { name, runs } of loads) {
  const all = (field) => runs.map((run) => run[field]);
  const median = (field) => Math.round(quantile(all(field), 0.5));
  report(
    `Applies with ${name}`,
    `${median("rate")}/s, ${median("memory")} MiB, caught up ${median("lag")} ms later`,
  );
}

await withWatchers(0, async (server) => {
  const { cursor, seq } = await server.answer("get_settings");
  let last = 0;
  while (last < 300_000) ({ last } = await writeFlatOut(server));
  await server.stop();
  await server.start();
  const start = performance.now();
  const late = await watcher(server, `?after=${cursor}`);
  await late.reach(last);
  const rate = Math.round((1000 * (last - seq)) / (performance.now() - start));
  report(`Catching up on ${last - seq} batches after a restart`, `${rate}/s`);

  // Connections are dealt to the threads in turn, so some of these share the writer's.
  const others = [];
  while (others.length < 8) others.push(await watcher(server, `?after=${cursor}`));
  const apply = writer(server);
  const answers = [];
  while (answers.length < 1000) {
    const sent = performance.now();
    await apply();
    answers.push(performance.now() - sent);
  }
  report("An apply while 8 watchers catch up", spread(answers));
  for (const { socket } of [late, ...others]) socket.destroy();
});
