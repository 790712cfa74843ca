// `settled watch`.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { describe, it } from "node:test";

import { deleteNote, noteKind, setNote } from "./support/changes.mjs";
import { listenForTest } from "./support/http.mjs";
import { assertOutcome, program } from "./support/program.mjs";
import { serverForTest } from "./support/server.mjs";

function linesOf(stream) {
  const lines = createInterface({ input: stream })[Symbol.asyncIterator]();
  return async () => (await lines.next()).value;
}

/** Resolves once the command says that it is watching. */
async function startWatch(test, args, env) {
  const child = spawn(program, ["watch", ...args], { env });
  const status = once(child, "close").then(([code]) => code);
  test.after(() => child.kill());
  const [line, remark] = [linesOf(child.stdout), linesOf(child.stderr)];
  assert.match(await remark(), /^Watching after \w+:\d+\.$/);
  return { line, remark, status, batch: async () => JSON.parse(await line()) };
}

describe("settled watch", { timeout: 120_000 }, () => {
  it("prints each batch once as it comes, also across a restart", async (test) => {
    const server = await serverForTest(test);
    await server.apply([noteKind]);
    const watch = await startWatch(test, ["note", "--json"], server.environment());

    // Applied on another port, so that the command can only get it by resuming.
    const { port } = new URL(server.url);
    await server.stop();
    await server.start();
    const missed = await server.apply([setNote("a", { n: 1 })]);
    const { cursor } = await server.answer("get_settings");
    await server.stop();
    await server.start(port);
    const { time, ...batch } = await watch.batch();
    assert.match(time, /^\d{4}-.*Z$/);
    const { hash } = missed.applied[0];
    const changes = [{ key: "note/a", action: "create", hash, config: { n: 1 } }];
    assert.deepEqual(batch, { seq: missed.seq, changes, cursor });
    assert.match(await watch.remark(), /Reconnecting/);

    await server.apply([{ ...noteKind, id: "unwatched" }]);
    const { seq } = await server.apply([setNote("b", {})]);
    assert.equal((await watch.batch()).seq, seq);
    const resuming = ["note", "--json", "--after", cursor];
    const later = await startWatch(test, resuming, server.environment());
    assert.equal((await later.batch()).seq, seq);
  });

  it("shows changes to people, with their text as text", async (test) => {
    const server = await serverForTest(test);
    await server.apply([noteKind]);
    const watch = await startWatch(test, [], server.environment());
    const { seq } = await server.apply([setNote("a", { text: "\u001b[2J\u009b\u202e\n" })]);
    assert.match(await watch.line(), new RegExp(`^#${seq}  \\S+Z  \\w+:${seq}$`));
    assert.equal(await watch.line(), "  + note/a  create");
    assert.equal(await watch.line(), String.raw`      {"text":"\u001b[2J\u009b\u202e\n"}`);
    await server.apply([deleteNote("a")]);
    await watch.line();
    assert.equal(await watch.line(), "  - note/a  delete");
  });

  it("exits 1 on a refusal, at first or later, and 3 without a server", async (test) => {
    const server = await serverForTest(test);
    assertOutcome(await server.run(["watch", "no such&kind"]), { status: 1, stderr: /kinds\.0/ });
    assertOutcome(await server.run(["watch", "--json", "--after", "0123456789abcdef:1"]), {
      status: 1,
      stdout: /"code":"CURSOR_FORKED"/,
    });
    const { id, key } = await server.answer("create_key", { class: "app", name: "watcher" });
    const watch = await startWatch(test, ["--json"], server.environment(key));
    await server.answer("revoke_key", { id });
    assert.equal((await watch.batch()).code, "INVALID_KEY");
    assert.equal(await watch.status, 1);

    await server.stop();
    assertOutcome(await server.run(["watch"]), { status: 3, stderr: /cannot reach http/ });
    const env = { SETTLED_URL: server.url.replace("//", "//proxy:hunter2@") };
    assertOutcome(await server.run(["watch"], { env }), { status: 3, stderr: /reach the server:/ });
  });

  it("drops an event that was cut off, and waits out a proxy's error", async (test) => {
    const event = (seq) => `id: e:${seq}\ndata: {"seq":${seq},"changes":[]}\n\n`;
    const stream = (response) => response.writeHead(200, { "content-type": "text/event-stream" });
    const answers = [
      (response) => stream(response).end(`id: e:0\n\n${event(1)}${event(2).slice(0, -3)}`),
      (response) => response.writeHead(502).end("<html>"),
      (response) => stream(response).write(event(2)),
    ];
    const asked = [];
    const url = await listenForTest(test, (request, response) => {
      asked.push(new URL(request.url, "http://localhost").searchParams.get("after"));
      answers.shift()(response);
    });
    const watch = await startWatch(test, ["--json"], { SETTLED_URL: url, SETTLED_KEY: "key" });
    assert.deepEqual([(await watch.batch()).seq, (await watch.batch()).seq], [1, 2]);
    assert.deepEqual(asked, ["", "e:1", "e:1"]);
  });
});
