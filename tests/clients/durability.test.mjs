import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { describe, it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { noteKind, setNote } from "./support/changes.mjs";
import { exchange } from "./support/http.mjs";
import { assertOutcome, program, runSettled } from "./support/program.mjs";
import { serverForTest } from "./support/server.mjs";

const creating = (id, config = {}) => ({
  changes: [setNote(id, config)],
  expected: { [`note/${id}`]: null },
  idempotencyKey: id,
});

const offline = (server, command, ...args) => runSettled([command, "--data", server.data, ...args]);

async function serverWithNotes(test) {
  const server = await serverForTest(test);
  await server.apply([noteKind]);
  return server;
}

/** Sixteen clients create notes until the server goes away. `answered` maps keys to hashes. */
function startLoad(server, name) {
  const answered = new Map();
  let next = 0;
  const client = async () => {
    while (next < 100_000) {
      const response = await server.call("apply_settings", creating(`${name}-${next++}`)).catch(() => {});
      if (!response) return;
      assert.equal(response.status, 200, response.text);
      answered.set(response.body.applied[0].key, response.body.applied[0].hash);
    }
  };
  const ended = Promise.all(Array.from({ length: 16 }, client));
  const reached = async (count) => {
    while (answered.size < count) assert.ok(!(await Promise.race([ended, sleep(5)])), server.log);
  };
  return { answered, ended, reached };
}

async function storedHashes(server) {
  const stored = new Map();
  for (let cursor; cursor !== null; ) {
    const page = await server.answer("get_settings", { kinds: ["note"], cursor });
    for (const { key, hash } of page.resources) stored.set(key, hash);
    cursor = page.nextCursor;
  }
  return stored;
}

async function assertKept(server, answered) {
  const stored = await storedHashes(server);
  for (const [key, hash] of answered) assert.equal(stored.get(key), hash, key);
}

/** Serves the stopped server's ledger from a process whose files cannot grow past 256 KiB. */
async function serveOnFullDisk(test, server) {
  const serve = [program, "serve", "--data", server.data, "--listen", "127.0.0.1:0"];
  const child = spawn("sh", ["-c", 'trap "" XFSZ; ulimit -f 512; exec "$@"', "sh", ...serve], {
    stdio: ["ignore", "pipe", "ignore"],
  });
  test.after(() => child.kill("SIGKILL"));
  const [printed] = await once(child.stdout, "data");
  [, server.url] = String(printed).match(/serving on (\S+)/);
  return child;
}

describe("durability", { timeout: 180_000 }, () => {
  it("keeps every answered apply through kill -9 under load, again and again", async (test) => {
    const server = await serverWithNotes(test);
    for (const round of [1, 2, 3]) {
      const load = startLoad(server, `round${round}`);
      await load.reached(100 * round);
      await server.stop("SIGKILL");
      await load.ended;
      assertOutcome(await offline(server, "verify"));
      await server.start();
      await assertKept(server, load.answered);
    }
  });

  it("verifies beside a server under load, which on SIGTERM answers all it stored", async (test) => {
    const server = await serverWithNotes(test);
    const load = startLoad(server, "load");
    for (const round of [1, 2, 3]) {
      await load.reached(100 * round);
      assertOutcome(await offline(server, "verify"), { stdout: /The log is sound/ });
    }
    assert.equal(await server.stop(), 0);
    await load.ended;
    assertOutcome(await offline(server, "verify"), { stdout: /The projections match a replay/ });
    await server.start();
    assert.deepEqual(await storedHashes(server), load.answered);
  });

  it("answers the same after its projections are deleted, damaged or rebuilt", async (test) => {
    const server = await serverWithNotes(test);
    const first = await server.answer("apply_settings", creating("a", { value: 1 }));
    await server.apply([setNote("a", { value: 2 }), setNote("b", {})], { reason: "Why not" });
    await server.apply([{ kind: "note", id: "b", op: "delete" }], {}, { key: server.agentKey });
    await server.call("apply_settings", creating("a", { value: 3 }));
    await server.call("apply_settings", { ...creating("a"), idempotencyKey: "stale" });
    const revoked = await server.answer("create_key", { class: "app", name: "old" });
    await server.answer("revoke_key", { id: revoked.id });
    const other = await server.answer("create_tenant", { name: "other", owner: "o@example.com" });

    const kinds = (await server.answer("get_settings")).kinds.map(({ kind }) => kind);
    const calls = [
      ["get_settings", {}],
      ["get_settings", { kinds }],
      ["get_settings", { kinds, at: first.seq + 1 }],
      ["plan_settings", { changes: [setNote("a", {}), setNote("b", {})] }],
      ["get_docs", {}],
      ["get_history", {}],
      ["get_history", { key: "note/a" }],
      ["get_history", { kind: "note", outcome: "stopped", via: "rest" }],
      ["get_checkpoint", {}],
      ["get_proof", { seq: first.seq }],
      ["get_proof", { fromSize: 2 }],
      ["apply_settings", creating("a", { value: 1 })],
    ];
    const answers = async () => {
      assert.equal((await server.call("get_settings", {}, { key: revoked.key })).status, 401);
      return Promise.all([
        server.answer("get_history", {}, { key: other.ownerKey }),
        ...calls.map(([name, args]) => server.answer(name, args)),
      ]);
    };
    const before = await answers();
    for (const disturb of [
      () => rm(join(server.data, "projections"), { recursive: true }),
      () => writeFile(join(server.data, "projections", "CURRENT"), "damaged"),
      async () => assertOutcome(await offline(server, "rebuild")),
    ]) {
      await server.stop();
      await disturb();
      await server.start();
      assert.deepEqual(await answers(), before);
    }
  });

  it("calls a failed write's outcome unknown, then only reads, and loses nothing", async (test) => {
    const server = await serverWithNotes(test);
    await server.stop();
    const child = await serveOnFullDisk(test, server);
    const answered = new Map();
    let args, response;
    for (let i = 0; i < 100; i++) {
      args = creating(`big-${i}`, { text: "some words ".repeat(2000) });
      response = await server.call("apply_settings", args);
      if (response.status !== 200) break;
      answered.set(response.body.applied[0].key, response.body.applied[0].hash);
    }
    assert.deepEqual([response.status, response.body.code], [503, "OUTCOME_UNKNOWN"]);
    assert.ok(answered.size > 0);

    const later = await server.call("apply_settings", creating("later"));
    assert.deepEqual([later.status, later.body.code], [503, "DATABASE_UNAVAILABLE"]);
    assert.equal((await exchange(`${server.url}/readyz`, { method: "GET" })).status, 503);
    assert.deepEqual(await storedHashes(server), answered);
    child.kill();
    await once(child, "close");

    await server.start();
    await assertKept(server, answered);
    await server.answer("apply_settings", args);
    assert.equal((await storedHashes(server)).size, answered.size + 1);
    assertOutcome(await offline(server, "verify"));
  });

  it("lets no second process write a served ledger", async (test) => {
    const server = await serverForTest(test);
    const inUse = { status: 3, stderr: /is in use/ };
    assertOutcome(await offline(server, "serve", "--listen", "127.0.0.1:0"), inUse);
    assertOutcome(await offline(server, "rebuild"), inUse);
    assertOutcome(await offline(server, "recover", "--owner", "new@example.com"), inUse);
    await server.apply([noteKind]);
  });

  it("recovers ownership offline, and records that", async (test) => {
    const server = await serverForTest(test);
    await server.stop("SIGKILL");
    const recovered = await offline(server, "recover", "--owner", "new@example.com", "--json");
    assertOutcome(recovered);
    assertOutcome(await offline(server, "verify"));
    await server.start();
    const key = JSON.parse(recovered.stdout).ownerKey;
    const { events } = await server.answer("get_history", {}, { key });
    assert.deepEqual([events[0].type, events[0].via], ["recovery", "cli"]);
    await server.apply([noteKind], {}, { key });
  });
});
