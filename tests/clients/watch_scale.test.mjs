// Many watchers on real sockets, while writers go on and the server is stopped and killed.
import assert from "node:assert/strict";
import { once } from "node:events";
import http from "node:http";
import { it } from "node:test";

import { noteKind, setNote } from "./support/changes.mjs";
import { serverForTest } from "./support/server.mjs";

const watchers = 1000;
const batches = 10_000;
const writers = 32;
const restarts = new Map([
  [3000, "SIGTERM"],
  [7000, "SIGKILL"],
]);

const connectionLost = (error) => ["ECONNRESET", "ECONNREFUSED", "EPIPE"].includes(error.code);
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

it(
  "each of 1,000 watchers gets 10,000 batches once and in order, across restarts",
  { timeout: 600_000 },
  async (test) => {
    const server = await serverForTest(test, { serveArgs: ["--request-timeout", "600"] });
    const { seq: base } = await server.apply([noteKind]);
    let serving = Promise.resolve();
    let over = false;
    test.after(() => (over = true));

    /** Runs `attempt` until it is neither cut off nor false. */
    async function persist(attempt) {
      while (!over) {
        await serving;
        try {
          if (await attempt()) return;
        } catch (error) {
          if (!connectionLost(error)) throw error;
        }
      }
    }

    // The text of each event as the first watcher got it. Comparing with it is far cheaper than
    // parsing ten million events, and the texts themselves are checked at the end.
    const texts = [];
    let connections = 0;

    async function follow(onOpen) {
      let cursor;
      let count = 0;
      const take = (block) => {
        if (block === texts[count] || block.includes("\ndata: ")) {
          texts[count] ??= block;
          if (block !== texts[count]) assert.equal(block, texts[count]);
          count++;
        }
        if (block.startsWith("id: ")) cursor = block;
      };
      await persist(async () => {
        const headers = { authorization: `Bearer ${server.ownerKey}` };
        if (cursor) headers["last-event-id"] = cursor.match(/^id: (.*)/)[1];
        const request = http.get(`${server.url}/v1/watch`, { headers, agent: false });
        const [response] = await once(
          request.on("error", () => {}),
          "response",
        );
        assert.equal(response.statusCode, 200);
        connections++;
        let unread = "";
        for await (const piece of response) {
          const blocks = (unread + piece.toString("latin1")).split("\n\n");
          unread = blocks.pop();
          blocks.forEach(take);
          if (cursor) onOpen();
          if (count > batches) return true;
        }
        return false;
      });
      return count;
    }

    const counts = [];
    await Promise.all(
      times(watchers, () => new Promise((open, fail) => counts.push(follow(open).catch(fail)))),
    );

    const written = [];
    async function write(number) {
      const key = `note/${number}`;
      const args = { changes: [setNote(`${number}`, { number })], expected: { [key]: null } };
      await persist(async () => {
        const done = await server.answer("apply_settings", { ...args, idempotencyKey: key });
        const change = { key, action: "create", hash: done.applied[0].hash, config: { number } };
        written[done.seq - base - 1] = { seq: done.seq, changes: [change] };
        return true;
      });
    }

    let next = 0;
    await Promise.all(
      times(writers, async () => {
        for (let number = next++; number < batches; number = next++) {
          if (restarts.has(number)) {
            serving = server.stop(restarts.get(number)).then(() => server.start());
          }
          await write(number);
        }
      }),
    );
    // One more, before which a repeat of the last batch would show.
    await write(batches);

    assert.deepEqual(await Promise.all(counts), Array(watchers).fill(batches + 1));
    assert.ok(connections >= 2 * watchers);
    const received = texts.map((text) => {
      const [, id, data] = text.match(/^id: \w+:(\d+)\ndata: (.*)$/);
      const { seq, changes } = JSON.parse(data);
      assert.equal(Number(id), seq);
      return { seq, changes };
    });
    assert.deepEqual(received, written);
  },
);
