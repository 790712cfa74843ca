import assert from "node:assert/strict";
import { describe, it } from "node:test";

import { noteKind, setNote } from "./support/changes.mjs";
import { serverForSuite } from "./support/server.mjs";

const together = (count, client) => Promise.all(Array.from({ length: count }, (_, i) => client(i)));

describe("racing clients", { timeout: 120_000 }, () => {
  const server = serverForSuite();
  const read = async (...ids) =>
    (await server.answer("get_settings", { kinds: ["note"], ids })).resources;

  it("lose no update when 64 increment one key", async () => {
    await server.apply([noteKind, setNote("counter", { count: 0 })]);
    const written = await together(64, async () => {
      // Each refusal means that another client has finished.
      for (let attempt = 0; attempt < 64; attempt++) {
        const [{ config, hash }] = await read("counter");
        const response = await server.call("apply_settings", {
          changes: [setNote("counter", { count: config.count + 1 })],
          expected: { "note/counter": hash },
        });
        if (response.status === 200) return config.count + 1;
        assert.equal(response.body.code, "SETTINGS_STALE");
      }
      assert.fail("refused more often than others wrote");
    });
    assert.equal(new Set(written).size, 64);
    assert.equal((await read("counter"))[0].config.count, 64);
  });

  it("apply once what they all send under one idempotency key", async () => {
    const { seq } = await server.apply([noteKind]);
    const answers = await together(64, () =>
      server.answer("apply_settings", {
        changes: [setNote("once", {})],
        expected: { "note/once": null },
        idempotencyKey: "shared",
      }),
    );
    for (const answer of answers) assert.deepEqual(answer, answers[0]);
    assert.equal((await server.answer("get_settings")).seq, seq + 1);
  });

  it("never read half of a batch, or less than was answered", async () => {
    const pair = (round) => [setNote("left", { round }), setNote("right", { round })];
    await server.apply([noteKind, ...pair(0)]);
    let answered = 0;
    const writer = async () => {
      for (; answered < 60; answered++) await server.apply(pair(answered + 1));
    };
    const reader = async () => {
      for (let least = answered; least < 60; least = answered) {
        const [left, right] = await read("left", "right");
        assert.equal(left.config.round, right.config.round);
        assert.ok(left.config.round >= least);
      }
    };
    await Promise.all([writer(), together(4, reader)]);
  });
});
