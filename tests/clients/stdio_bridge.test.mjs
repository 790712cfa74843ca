// `settled mcp` against scripted servers, which can stall, stream and misbehave at will.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { EventEmitter, on, once } from "node:events";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { describe, it } from "node:test";

import { listenForTest } from "./support/http.mjs";
import { initializeRequest, legacyRequest, modern, modernRequest } from "./support/mcp.mjs";
import { program } from "./support/program.mjs";
import { serverForTest } from "./support/server.mjs";

const nextOf = (iterator) => async () => (await iterator.next()).value;

function startBridge(test, env) {
  const child = spawn(program, ["mcp"], { env, stdio: ["pipe", "pipe", "ignore"] });
  const ended = once(child, "close");
  test.after(() => child.kill());
  const nextLine = nextOf(createInterface({ input: child.stdout })[Symbol.asyncIterator]());
  return {
    sendText: (line) => child.stdin.write(`${line}\n`),
    send: (message) => child.stdin.write(`${JSON.stringify(message)}\n`),
    receive: async () => JSON.parse(await nextLine()),
    /** Ends its input, and asserts that it exits cleanly with nothing more to say. */
    async finish() {
      child.stdin.end();
      assert.equal(await nextLine(), undefined);
      assert.deepEqual(await ended, [0, null]);
    },
    endInput: () => child.stdin.end(),
  };
}

/** A bridge whose posts the test takes with `nextPost` and answers by hand. */
async function scriptedBridge(test, env = {}) {
  const posts = new EventEmitter();
  const next = nextOf(on(posts, "post"));
  const url = await listenForTest(test, async (request, response) => {
    const message = JSON.parse(await text(request));
    const answer = (body, status = 200) =>
      response
        .writeHead(status, { "content-type": "application/json" })
        .end(JSON.stringify(body, null, 1));
    const succeed = (result = {}) => answer({ jsonrpc: "2.0", id: message.id, result });
    const { headers, socket } = request;
    posts.emit("post", { message, headers, socket, response, answer, succeed });
  });
  const bridge = startBridge(test, { SETTLED_URL: url, SETTLED_KEY: "the-key", ...env });
  return { ...bridge, nextPost: async () => (await next())[0] };
}

const cancellation = (requestId) => ({
  jsonrpc: "2.0",
  method: "notifications/cancelled",
  params: { requestId },
});

describe("the stdio bridge", { timeout: 60_000 }, () => {
  it("derives modern headers from the body", async (test) => {
    const bridge = await scriptedBridge(test);
    for (const [uri, header] of [
      ["settled://docs/settings", "settled://docs/settings"],
      ["ü\r\nX: 1", `=?base64?${Buffer.from("ü\r\nX: 1").toString("base64")}?=`],
    ]) {
      bridge.send(modernRequest("resources/read", { uri }));
      const { headers, succeed } = await bridge.nextPost();
      assert.equal(headers.authorization, "Bearer the-key");
      assert.equal(headers["mcp-protocol-version"], modern);
      assert.equal(headers["mcp-method"], "resources/read");
      assert.equal(headers["mcp-name"], header);
      succeed();
      assert.deepEqual(await bridge.receive(), { jsonrpc: "2.0", id: 1, result: {} });
    }
    await bridge.finish();
  });

  it("names the agreed legacy revision, and is silent about notifications", async (test) => {
    const bridge = await scriptedBridge(test);
    bridge.send(initializeRequest());
    bridge.send({ jsonrpc: "2.0", method: "notifications/initialized" });
    (await bridge.nextPost()).succeed({ protocolVersion: "2025-06-18" });
    await bridge.receive();
    const { headers, response } = await bridge.nextPost();
    assert.equal(headers["mcp-protocol-version"], "2025-06-18");
    assert.equal(headers["mcp-method"], undefined);
    response.writeHead(202).end();
    await bridge.finish();
  });

  it("lets a quick request overtake a slow one", async (test) => {
    const bridge = await scriptedBridge(test);
    bridge.send(modernRequest("tools/list", {}, "slow"));
    const slow = await bridge.nextPost();
    bridge.send(modernRequest("tools/list", {}, "quick"));
    (await bridge.nextPost()).succeed();
    assert.equal((await bridge.receive()).id, "quick");
    slow.succeed();
    assert.equal((await bridge.receive()).id, "slow");
  });

  it("relays a stream as it arrives, and ends it with its input", async (test) => {
    const bridge = await scriptedBridge(test);
    bridge.send(modernRequest("subscriptions/listen", { notifications: {} }));
    const { response } = await bridge.nextPost();
    response.writeHead(200, { "content-type": "text/event-stream; charset=utf-8" });
    response.write(': keep-alive\n\nevent: message\r\ndata: {"jsonrpc":"2.0",\r');
    response.write('\ndata:"method":"first"}\r\n\r\ndata: {"jsonrpc":"2.0","met');
    assert.equal((await bridge.receive()).method, "first");
    response.write('hod":"second"}\n\n');
    assert.equal((await bridge.receive()).method, "second");
    await bridge.finish();
  });

  it("follows a subscription's result with a cancellation", async (test) => {
    const bridge = await scriptedBridge(test);
    bridge.send(modernRequest("subscriptions/listen", { notifications: {} }, 7));
    const { response } = await bridge.nextPost();
    const result = { jsonrpc: "2.0", id: 7, result: { resultType: "complete" } };
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(`data: ${JSON.stringify(result)}\n\n`);
    assert.deepEqual(await bridge.receive(), result);
    const { method, params } = await bridge.receive();
    assert.deepEqual([method, params.requestId], ["notifications/cancelled", 7]);
    await bridge.finish();
  });

  it("cancels a modern request by closing its stream", async (test) => {
    const bridge = await scriptedBridge(test);
    bridge.send(modernRequest("tools/list", {}, 7));
    const { response } = await bridge.nextPost();
    bridge.send(cancellation(7));
    await once(response, "close");
    await bridge.finish();
  });

  it("cancels a legacy request by passing the notification on", async (test) => {
    const bridge = await scriptedBridge(test);
    bridge.send(legacyRequest("tools/list", {}, 7));
    await bridge.nextPost();
    bridge.send(cancellation(7));
    const { message, response } = await bridge.nextPost();
    assert.deepEqual(message, cancellation(7));
    response.writeHead(202).end();
    await bridge.finish();
  });

  it("answers what is under way when its input ends", async (test) => {
    const bridge = await scriptedBridge(test);
    bridge.send(modernRequest("tools/list"));
    bridge.endInput();
    (await bridge.nextPost()).succeed();
    assert.deepEqual((await bridge.receive()).result, {});
    await bridge.finish();
  });

  it("turns an answer that is not JSON-RPC into an error with the request's id", async (test) => {
    const bridge = await scriptedBridge(test);
    const refusal = { error: "Too many requests.", code: "RATE_LIMITED", hint: "Wait." };
    const stream = { "content-type": "text/event-stream" };
    const cases = [
      {
        act: (post) => post.answer(refusal, 429),
        code: -31001,
        says: /429: Too many requests. Wait./,
      },
      { act: (post) => post.response.writeHead(502).end("<html>"), code: -31001, says: /502/ },
      {
        act: (post) => post.response.writeHead(307, { location: "/x" }).end(),
        code: -31001,
        says: /307/,
      },
      { act: (post) => post.response.writeHead(200, stream).end(), code: -31001, says: /without/ },
      {
        act: (post) => post.answer({ jsonrpc: "2.0", error: { code: -32600, message: "No" } }, 400),
        code: -32600,
        says: /No/,
      },
      {
        act: (post) => post.response.writeHead(200).write("{", () => post.socket.destroy()),
        code: -31000,
        says: /may have been made/,
      },
    ];
    for (const [id, { act, code, says }] of cases.entries()) {
      bridge.send(modernRequest("tools/list", {}, id));
      act(await bridge.nextPost());
      const answer = await bridge.receive();
      assert.deepEqual({ id: answer.id, code: answer.error.code }, { id, code });
      assert.match(answer.error.message, says);
    }
    await bridge.finish();
  });

  it("answers bad JSON itself, skips blank lines, and goes on", async (test) => {
    const bridge = await scriptedBridge(test);
    bridge.sendText("\r\n{oops");
    assert.equal((await bridge.receive()).error.code, -32700);
    bridge.send(legacyRequest("ping"));
    (await bridge.nextPost()).succeed();
    assert.deepEqual((await bridge.receive()).result, {});
  });

  it("tells of a wrong key and of a server that is down", async (test) => {
    const server = await serverForTest(test);
    const bridge = startBridge(test, server.environment("wrong"));
    bridge.send(initializeRequest());
    assert.match((await bridge.receive()).error.message, /401.*SETTLED_KEY/);
    await server.stop();
    bridge.send([legacyRequest("ping", {}, "a"), legacyRequest("ping", {}, "b")]);
    const answers = await bridge.receive();
    assert.deepEqual(
      answers.map(({ id }) => id),
      ["a", "b"],
    );
    assert.equal(answers[0].error.code, -31000);
    assert.match(answers[0].error.message, /cannot reach .*settled serve/);
    await bridge.finish();
  });

  it("tells of a request that is too large, and goes on", async (test) => {
    const server = await serverForTest(test);
    const bridge = startBridge(test, server.environment());
    bridge.send(legacyRequest("ping", { padding: "x".repeat(5 << 20) }, "large"));
    const { id, error } = await bridge.receive();
    assert.deepEqual({ id, status: error.data.status }, { id: "large", status: 413 });
    bridge.send(legacyRequest("ping"));
    assert.deepEqual((await bridge.receive()).result, {});
  });

  it("answers each of many concurrent requests once", async (test) => {
    const server = await serverForTest(test);
    const bridge = startBridge(test, server.environment());
    const waiting = new Set(Array(150).keys());
    const call = { name: "get_settings", arguments: {} };
    for (const id of waiting) bridge.send(modernRequest("tools/call", call, id));
    while (waiting.size > 0) {
      const { id, result } = await bridge.receive();
      assert.ok(waiting.delete(id));
      assert.equal(result.isError, false);
    }
    await bridge.finish();
  });
});
