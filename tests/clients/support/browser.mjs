// What a browser does for the console: it keeps the cookie, and the page sends the CSRF token.
import assert from "node:assert/strict";

import { exchange } from "./http.mjs";

/** @type {(link: string) => string} */
export const tokenOf = (link) => link.slice(link.lastIndexOf("/") + 1);

export class Browser {
  /** As `name=value`. @type {string | undefined} */
  cookie;
  /** The last answer that described the session. */
  session;
  #server;

  /** @param {import("./server.mjs").Server} server */
  constructor(server) {
    this.#server = server;
  }

  /** A POST, or without `body` a GET. A header that is undefined is left out. */
  async send(path, body, headers = {}) {
    const response = await exchange(this.#server.url + path, {
      method: body ? "POST" : "GET",
      body: body && JSON.stringify(body),
      headers: {
        cookie: this.cookie,
        ...(body && { origin: this.#server.url, "settled-csrf": this.session?.csrf }),
        ...headers,
      },
    });
    this.cookie = response.headers["set-cookie"]?.[0].split(";")[0] ?? this.cookie;
    if (response.body?.csrf) this.session = response.body;
    return response;
  }

  /** The answer to a request that must succeed. */
  async answer(path, body) {
    const response = await this.send(path, body);
    assert.equal(response.status, 200, response.text);
    return response.body;
  }

  /** Sets a password at an invitation's link, which must succeed. */
  async accept(link, password) {
    await this.answer("/auth/accept", { token: tokenOf(link), password });
    return this;
  }
}
