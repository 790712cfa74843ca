// Plain HTTP. Unlike fetch(), it sends exactly the headers given, Host and Origin too.
import { once } from "node:events";
import http from "node:http";

/**
 * @typedef {object} Response
 * @property {number} status
 * @property {import("node:http").IncomingHttpHeaders} headers
 * @property {string} text
 * @property {any} body The parsed text, if the response says that it is JSON.
 */

/**
 * @param {string} url
 * @param {{method?: string, headers?: Record<string, string | undefined>, body?: string | Buffer}} request
 *   A header that is undefined is left out.
 * @returns {Promise<Response>}
 */
export async function exchange(url, { method = "POST", headers = {}, body } = {}) {
  const given = Object.entries(headers).filter(([, value]) => value !== undefined);
  const request = http.request(url, {
    method,
    headers: Object.fromEntries(given),
    signal: AbortSignal.timeout(60_000),
  });
  // A server that refuses early may close while the body is still being sent.
  request.on("error", () => {}).end(body);
  const [response] = await once(request, "response");
  let text = "";
  for await (const piece of response.setEncoding("utf8")) text += piece;
  const isJson = response.headers["content-type"]?.startsWith("application/json") && text !== "";
  return {
    status: response.statusCode,
    headers: response.headers,
    text,
    body: isJson ? JSON.parse(text) : undefined,
  };
}

/**
 * Serves `handler` on a free loopback port until the test ends.
 * @param {import("node:test").TestContext} test
 * @param {import("node:http").RequestListener} handler
 * @returns {Promise<string>} Its URL.
 */
export async function listenForTest(test, handler) {
  const server = http.createServer(handler).listen(0, "127.0.0.1");
  await once(server, "listening");
  test.after(() => {
    server.close();
    server.closeAllConnections();
  });
  return `http://127.0.0.1:${server.address().port}`;
}
