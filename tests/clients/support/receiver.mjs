// A webhook's receiver on loopback, which checks each signature as Standard Webhooks specifies.
import assert from "node:assert/strict";
import { createHmac, randomBytes } from "node:crypto";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

import { listenForTest } from "./http.mjs";

export const newWebhookSecret = () => `whsec_${randomBytes(32).toString("base64")}`;

/** The first truthy value of `probe`, which is asked until there is one. */
export async function eventually(probe, seconds = 20) {
  for (const deadline = Date.now() + seconds * 1000; Date.now() < deadline; await sleep(20)) {
    const found = await probe();
    if (found) return found;
  }
  assert.fail(`never true: ${probe}`);
}

export function isSignedWith(secret, { headers, body }) {
  const signature = createHmac("sha256", Buffer.from(secret.slice("whsec_".length), "base64"))
    .update(`${headers["webhook-id"]}.${headers["webhook-timestamp"]}.${body}`)
    .digest("base64");
  const age = Date.now() / 1000 - Number(headers["webhook-timestamp"]);
  return headers["webhook-signature"] === `v1,${signature}` && Math.abs(age) < 300;
}

/** @param {import("node:test").TestContext} test */
export async function receiverForTest(test) {
  const receiver = {
    secret: newWebhookSecret(),
    /** Each is {path, headers, body, at}, with the body's `type` and `data`. */
    requests: [],
    respond: (response, _request) => response.writeHead(204).end(),
    seqs: () => receiver.requests.map(({ data }) => data.seq),
    /** All requests, once there are `count`. */
    received: (count) => eventually(() => receiver.requests.length >= count && receiver.requests),
    /** The change that points a webhook here. */
    webhook: (id, config = {}) => ({
      kind: "webhook",
      id,
      op: "set",
      config: { url: `${receiver.url}/${id}`, secret: receiver.secret, ...config },
    }),
  };
  receiver.url = await listenForTest(test, async (incoming, response) => {
    const body = await text(incoming);
    const { url: path, headers } = incoming;
    const request = { path, headers, body, at: Date.now(), ...JSON.parse(body) };
    receiver.requests.push(request);
    receiver.respond(response, request);
  });
  return receiver;
}
