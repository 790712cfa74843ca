// A secret that lands in the wrong part of a request comes back in no answer and in no log line.
import assert from "node:assert/strict";
import { it } from "node:test";

import { noteKind } from "./support/changes.mjs";
import { exchange } from "./support/http.mjs";
import {
  initializeRequest,
  legacyRequest,
  modernMeta,
  modernRequest,
  postMcp,
} from "./support/mcp.mjs";
import { serverForTest } from "./support/server.mjs";

const marker = "Marker0123456789Marker0123456789";
const secret = `ghp_${marker}`;

it("the transports repeat no secret, and let no cache keep the answer to a POST", async (test) => {
  const server = await serverForTest(test, { serveArgs: ["--log-level", "debug"] });
  await server.apply([noteKind]);
  const uris = [secret, `settled://settings/note/${secret}`, `settled://docs/ghp%5F${marker}`];
  const messages = [
    ...[legacyRequest, modernRequest].flatMap((request) => [
      request(secret),
      request("tools/call", { name: secret }),
      request("tools/list", { cursor: secret }),
      ...uris.map((uri) => request("resources/read", { uri })),
    ]),
    initializeRequest(secret),
    modernRequest("tools/list", {
      _meta: { ...modernMeta, "io.modelcontextprotocol/protocolVersion": secret },
    }),
    modernRequest("subscriptions/listen", { notifications: { resourceSubscriptions: uris } }),
  ];
  const posts = [await server.call(secret), await server.call("get_settings")];
  for (const message of messages) posts.push(await postMcp(server, message));
  for (const { headers } of posts) assert.equal(headers["cache-control"], "no-store");

  const gets = [];
  const authorization = `Bearer ${server.ownerKey}`;
  for (const [path, headers] of [
    [`/${secret}`],
    [`/v1/settings/${secret}`],
    [`/v1/settings/note/${secret}`],
    [`/v1/settings/governance/${secret}`],
    [`/v1/settings/branding?at=${secret}`],
    [`/v1/watch?${secret}=1`],
    [`/v1/watch?kinds=${secret}`],
    [`/v1/watch?after=${secret}`],
    ["/v1/watch", { host: secret }],
    ["/v1/watch", { origin: `https://${secret}` }],
    ["/v1/watch", { authorization: `Bearer ${secret}` }],
  ]) {
    const request = { method: "GET", headers: { authorization, ...headers } };
    gets.push(await exchange(server.url + path, request));
  }
  await server.stop();
  for (const seen of [...posts, ...gets, server.log]) {
    assert.doesNotMatch(JSON.stringify(seen), new RegExp(marker));
  }
});
