// Server-sent events, read only as fast as the test asks for them.
import assert from "node:assert/strict";
import { once } from "node:events";
import http from "node:http";

/** @typedef {{id?: string, event?: string, data?: any, comment?: string}} Block */

function parseBlock(text) {
  const block = {};
  for (const line of text.split("\n")) {
    const [, name, value] = line.match(/^(\w*): (.*)$/s);
    block[name || "comment"] = name === "data" ? JSON.parse(value) : value;
  }
  return block;
}

async function* blocksOf(response) {
  let unread = "";
  try {
    for await (const piece of response.setEncoding("utf8")) {
      const texts = (unread + piece).split("\n\n");
      unread = texts.pop();
      yield* texts.map(parseBlock);
    }
  } catch (error) {
    if (error.code !== "ECONNRESET") throw error;
  }
}

/**
 * Makes a request that must be answered with a stream, which is closed when the test ends.
 * @param {import("node:test").TestContext} test
 * @param {string} url
 * @param {{method?: string, headers: Record<string, string | undefined>, body?: string}} request
 */
export async function openStream(test, url, { method = "GET", headers, body }) {
  const given = Object.entries(headers).filter(([, value]) => value !== undefined);
  const request = http.request(url, { method, headers: Object.fromEntries(given), agent: false });
  test.after(() => request.destroy());
  request.on("error", () => {}).end(body);
  const [response] = await once(request, "response");
  assert.equal(response.headers["content-type"], "text/event-stream", `${response.statusCode}`);
  const blocks = blocksOf(response);
  return {
    response,
    close: () => request.destroy(),
    /** The next block that has the field, or undefined at the end. @returns {Promise<Block>} */
    async next(field = "data") {
      for (;;) {
        const { value } = await blocks.next();
        if (value === undefined || field in value) return value;
      }
    },
    /** All blocks that have data, until the stream ends. @returns {Promise<Block[]>} */
    async rest() {
      const found = [];
      for await (const block of blocks) if ("data" in block) found.push(block);
      return found;
    },
  };
}

/** Opens /v1/watch, as the owner unless `key` is given. */
export const watch = (test, server, query = "", { key = server.ownerKey, headers = {} } = {}) =>
  openStream(test, `${server.url}/v1/watch${query}`, {
    headers: { authorization: `Bearer ${key}`, ...headers },
  });
