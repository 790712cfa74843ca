import assert from "node:assert/strict";
import { once } from "node:events";
import net from "node:net";
import { afterEach, describe, it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { noteKind, setNote } from "./support/changes.mjs";
import { serverForSuite, serverForTest } from "./support/server.mjs";

const maxBodyBytes = 4 << 20;

/** A bare connection that collects all that the server sends. */
async function connect(server) {
  const socket = net.connect(new URL(server.url).port, "127.0.0.1").setNoDelay();
  await once(socket, "connect");
  const client = { socket, text: "" };
  socket.on("error", () => {}).on("data", (bytes) => (client.text += bytes));
  client.closed = new Promise((resolve) => socket.on("close", () => resolve(client.text)));
  client.until = async (pattern) => {
    while (!pattern.test(client.text)) await once(socket, "data");
  };
  return client;
}

const head = (server, name, ...headers) =>
  [`POST /v1/${name} HTTP/1.1`, "Host: localhost", `Authorization: Bearer ${server.ownerKey}`]
    .concat(headers, "", "")
    .join("\r\n");

const post = (server, name, body, ...headers) =>
  head(server, name, `Content-Length: ${Buffer.byteLength(body)}`, ...headers) + body;

const creation = (id) =>
  JSON.stringify({ changes: [setNote(id, {})], expected: { [`note/${id}`]: null } });

const statuses = (text) => [...text.matchAll(/HTTP\/1\.1 (\d{3}) /g)].map(([, code]) => +code);

function assertRefused(text, status, code) {
  assert.deepEqual(statuses(text), [status], text);
  assert.equal(JSON.parse(text.split("\r\n\r\n")[1]).code, code);
}

async function send(server, bytes) {
  const client = await connect(server);
  client.socket.write(bytes);
  return client.closed;
}

describe("HTTP from careless clients", { timeout: 120_000 }, () => {
  const server = serverForSuite();
  const chunked = () => head(server, "get_settings", "Transfer-Encoding: chunked");
  afterEach(() => server.answer("get_settings"));

  it("refuses what is not HTTP/1.1, or could be framed in two ways", async () => {
    for (const request of [
      "hello\r\n\r\n",
      "\x16\x03\x01\x02\x00\x01\x00\x01",
      "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n",
      head(server, "get_settings", "No colon"),
      head(server, "get_settings", "Content-Length: -1"),
      head(server, "get_settings", "Content-Length: 1", "Content-Length: 2"),
      head(server, "get_settings", "Content-Length: 2", "Transfer-Encoding: chunked"),
      head(server, "get_settings", "Transfer-Encoding: gzip", "Connection: close"),
      `${chunked()}xyz\r\n`,
    ]) {
      assertRefused(await send(server, request), 400, "MALFORMED_REQUEST");
    }
  });

  it("refuses malformed and deeply nested JSON", async () => {
    for (const body of ["{", "[]", '{"at":1,"at":2}', '{"at":1e999}', "[".repeat(1e6)]) {
      const request = post(server, "get_settings", body, "Connection: close");
      assertRefused(await send(server, request), 400, "INVALID_ARGUMENTS");
    }
  });

  it("takes a body of 4 MiB, and refuses one byte more", async () => {
    const padded = (size) => post(server, "get_settings", "{}".padEnd(size), "Connection: close");
    assert.deepEqual(statuses(await send(server, padded(maxBodyBytes))), [200]);
    assertRefused(await send(server, padded(maxBodyBytes + 1)), 413, "REQUEST_TOO_LARGE");
  });

  it("refuses an oversized body before it is sent", async () => {
    const request = head(server, "get_settings", "Content-Length: 5000000", "Expect: 100-continue");
    assertRefused(await send(server, request), 413, "REQUEST_TOO_LARGE");
  });

  it("refuses chunks that add up to too much, and a size line without end", async () => {
    const chunks = `10000\r\n${" ".repeat(0x10000)}\r\n`.repeat(65);
    assertRefused(await send(server, chunked() + chunks), 413, "REQUEST_TOO_LARGE");
    assertRefused(await send(server, `${chunked()}1;${"x".repeat(1e5)}`), 431, "HEADERS_TOO_LARGE");
  });

  it("refuses oversized headers, sent at once or line by line", async () => {
    const filler = `Traceparent: ${"x".repeat(2000)}`;
    const request = head(server, "get_settings", "Connection: close", ...Array(20).fill(filler));
    assertRefused(await send(server, request), 431, "HEADERS_TOO_LARGE");

    // Each piece ends one byte into a line, which completes the line before it.
    const client = await connect(server);
    for (const piece of request.split(/(?<=\r\nT)/)) {
      client.socket.write(piece);
      await sleep(10);
    }
    assertRefused(await client.closed, 431, "HEADERS_TOO_LARGE");
  });

  it("reads a chunked request that comes byte by byte", async () => {
    const client = await connect(server);
    for (const byte of `${chunked()}1\r\n{\r\n1;a=b\r\n}\r\n0\r\nHost: trailer\r\n\r\n`) {
      client.socket.write(byte);
      await sleep(1);
    }
    client.socket.end();
    assert.deepEqual(statuses(await client.closed), [200]);
  });

  it("answers pipelined requests in order", async () => {
    await server.apply([noteKind]);
    const apply = post(server, "apply_settings", creation("piped"));
    const others = (post(server, "get_nothing", "") + post(server, "get_checkpoint", "")).repeat(9);
    const answered = statuses(await send(server, `${apply}${apply}${others}junk\r\n\r\n`));
    assert.deepEqual(answered, [200, 409, ...Array(9).fill([404, 200]).flat(), 400]);
  });

  it("asks for the body only of a request that it would take", async () => {
    const expecting = ["Content-Length: 2", "Expect: 100-continue", "Connection: close"];
    assertRefused(await send(server, head(server, "get_nothing", ...expecting)), 404, "NOT_FOUND");
    const client = await connect(server);
    client.socket.write(head(server, "get_settings", ...expecting));
    await client.until(/100 Continue/);
    client.socket.write("{}");
    assert.deepEqual(statuses(await client.closed), [100, 200]);
  });

  it("answers a client that has closed its side, after a whole request or half of one", async () => {
    await server.apply([noteKind]);
    const request = post(server, "apply_settings", creation("half-closed"));
    const [cut, whole] = [await connect(server), await connect(server)];
    cut.socket.end(request.slice(0, -1));
    assertRefused(await cut.closed, 400, "MALFORMED_REQUEST");
    whole.socket.end(request);
    assert.deepEqual(statuses(await whole.closed), [200]);
  });

  it("outlives clients that vanish at any point", async (test) => {
    const own = await serverForTest(test);
    await own.apply([noteKind]);
    for (let i = 0; i < 100; i++) {
      const request = post(own, "apply_settings", creation(`gone-${i}`));
      const { socket } = await connect(own);
      const sent = i % 2 ? request : request.slice(0, 3 * i);
      await new Promise((resolve) => socket.write(sent, resolve));
      socket.resetAndDestroy();
    }
    await own.apply([setNote("after", {})]);
    assert.equal(await own.stop(), 0);
  });

  it("times out slow clients, however they dribble, and serves others", async (test) => {
    const own = await serverForTest(test, { serveArgs: ["--request-timeout", "1"] });
    const [silent, dribbling] = [await connect(own), await connect(own)];
    dribbling.socket.write(head(own, "get_settings", "Content-Length: 100000"));
    const drip = setInterval(() => dribbling.socket.write(" "), 50);
    test.after(() => clearInterval(drip));
    const stalled = send(own, "POST /v1/get_set");
    await own.answer("get_settings");
    assertRefused(await stalled, 408, "REQUEST_TIMEOUT");
    assertRefused(await dribbling.closed, 408, "REQUEST_TIMEOUT");
    assert.equal(await silent.closed, "");
  });

  it("on SIGTERM hangs up on idle clients, and finishes a request that has begun", async (test) => {
    const own = await serverForTest(test);
    await own.apply([noteKind]);
    const [idle, begun] = [await connect(own), await connect(own)];
    const body = creation("late");
    begun.socket.write(
      head(own, "apply_settings", `Content-Length: ${body.length}`, "Expect: 100-continue"),
    );
    await begun.until(/100 Continue/);
    const stopped = own.stop();
    await idle.closed;
    begun.socket.write(body);
    assert.deepEqual(statuses(await begun.closed), [100, 200]);
    assert.equal(await stopped, 0);
  });
});
