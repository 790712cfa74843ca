// subscriptions/listen, on the wire and with the official client.
import assert from "node:assert/strict";
import { EventEmitter, on } from "node:events";
import { before, describe, it } from "node:test";

import { deleteNote, noteKind, setMember, setNote } from "./support/changes.mjs";
import { openStream } from "./support/events.mjs";
import {
  assertWireType,
  headersFor,
  initializeRequest,
  legacyRequest,
  modern,
  modernRequest,
  postMcp,
} from "./support/mcp.mjs";
import { needsNode, needsPublicData } from "./support/prerequisites.mjs";
import { program } from "./support/program.mjs";
import { serverForSuite, serverForTest } from "./support/server.mjs";

const uriOf = (key) => `settled://settings/${key}`;
const _meta = { "io.modelcontextprotocol/subscriptionId": "sub" };
const listenRequest = (notifications, id = "sub") =>
  modernRequest("subscriptions/listen", { notifications }, id);

describe("subscriptions/listen", { timeout: 120_000, ...needsPublicData() }, () => {
  const server = serverForSuite();
  before(() => server.apply([noteKind, setMember("ann", "member")]));
  const agentKey = (more) => server.answer("create_key", { class: "agent", name: "a", ...more });

  /** The stream, and the filter that its acknowledgement grants. */
  async function listen(test, notifications, key = server.agentKey) {
    const message = listenRequest(notifications);
    const stream = await openStream(test, `${server.url}/mcp`, {
      method: "POST",
      headers: headersFor(message, key),
      body: JSON.stringify(message),
    });
    const { data } = await stream.next();
    assertWireType(modern, "SubscriptionsAcknowledgedNotification", data);
    assert.deepEqual(data.params._meta, _meta);
    return { ...stream, granted: data.params.notifications };
  }

  async function assertCompletes(stream) {
    const [{ data }, ...more] = await stream.rest();
    assertWireType(modern, "SubscriptionsListenResultResponse", data);
    assert.deepEqual([data.id, data.result.resultType, more], ["sub", "complete", []]);
  }

  it("is offered only in the revision that has it", async () => {
    const offer = async (message) => (await postMcp(server, message)).body.result.capabilities;
    const { resources } = await offer(modernRequest("server/discover"));
    assert.deepEqual(resources, { subscribe: true });
    assert.deepEqual((await offer(initializeRequest())).resources, {});
    const old = await postMcp(server, legacyRequest("subscriptions/listen", { notifications: {} }));
    assert.equal(old.body.error.code, -32601);
  });

  it("grants the URIs that the key may read, and tells of nothing else", async (test) => {
    const { key } = await agentKey({
      member: "ann@example.com",
      prefixes: ["note/open/", "access-key/"],
    });
    const allowed = [uriOf("note/open/a"), uriOf("note%2Fopen%2Fb")];
    const denied = ["note/closed", "access-key/k", "note", "unheard/of", "note/open/%zz"];
    const resourceSubscriptions = [...denied.map(uriOf), ...allowed, allowed[0], "file:///x"];
    const stream = await listen(test, { toolsListChanged: true, resourceSubscriptions }, key);
    assert.deepEqual(stream.granted, { resourceSubscriptions: allowed });

    await server.apply([setNote("closed", {}), setNote("open/unasked", {})]);
    for (const [change, uri] of [
      [setNote("open/a", {}), allowed[0]],
      [setNote("open/b", {}), allowed[1]],
      [deleteNote("open/a"), allowed[0]],
    ]) {
      await server.apply([change]);
      const { data } = await stream.next();
      assertWireType(modern, "ResourceUpdatedNotification", data);
      assert.deepEqual(data.params, { uri, _meta });
    }
  });

  it("completes at once if it grants nothing", async (test) => {
    const { key } = await agentKey({ scopes: ["mcp:connect"] });
    const stream = await listen(test, { resourceSubscriptions: [uriOf("branding")] }, key);
    assert.deepEqual(stream.granted, {});
    await assertCompletes(stream);
  });

  it("completes when its key is revoked or expires", async (test) => {
    const filter = { resourceSubscriptions: [uriOf("note/late")] };
    const { id, key } = await agentKey();
    const revoked = await listen(test, filter, key);
    await server.answer("revoke_key", { id });
    await server.apply([setNote("late", {})]);
    await assertCompletes(revoked);

    const brief = await agentKey({ expires: new Date(Date.now() + 3000).toISOString() });
    await assertCompletes(await listen(test, filter, brief.key));
  });

  it("refuses a malformed or excessive request", async () => {
    for (const message of [
      listenRequest(undefined),
      listenRequest({ resourceSubscriptions: uriOf("branding") }),
      listenRequest({ resourceSubscriptions: [7] }),
      listenRequest({ resourceSubscriptions: Array(1001).fill(uriOf("branding")) }),
      listenRequest({ resourceSubscriptions: ["x".repeat(100_001)] }),
      listenRequest({}, "x".repeat(201)),
    ]) {
      assert.equal((await postMcp(server, message)).body.error.code, -32602);
    }
  });
});

const transports = {
  async HTTP(server) {
    const { StreamableHTTPClientTransport } = await import("@modelcontextprotocol/client");
    return new StreamableHTTPClientTransport(new URL(`${server.url}/mcp`), {
      requestInit: { headers: { Authorization: `Bearer ${server.agentKey}` } },
    });
  },
  async stdio(server) {
    const { StdioClientTransport } = await import("@modelcontextprotocol/client/stdio");
    const env = server.environment(server.agentKey);
    return new StdioClientTransport({ command: program, args: ["mcp"], env, stderr: "ignore" });
  },
};

for (const [name, transport] of Object.entries(transports)) {
  describe(`the official client over ${name}`, { timeout: 120_000, ...needsNode(20) }, () => {
    async function connect(test) {
      const server = await serverForTest(test);
      await server.apply([noteKind]);
      const { Client } = await import("@modelcontextprotocol/client");
      const client = new Client(
        { name: "settled-tests", version: "1" },
        { versionNegotiation: { mode: { pin: modern } } },
      );
      test.after(() => client.close());
      await client.connect(await transport(server));
      const heard = new EventEmitter();
      const updates = on(heard, "updated");
      client.setNotificationHandler("notifications/resources/updated", ({ params }) => {
        heard.emit("updated", params.uri);
      });
      const listen = (id) => client.listen({ resourceSubscriptions: [uriOf(`note/${id}`)] });
      return { server, client, listen, nextUri: async () => (await updates.next()).value[0] };
    }

    it("hears of a change, reads it, and is told of a shutdown", async (test) => {
      const { server, client, listen, nextUri } = await connect(test);
      await (await listen("dropped")).close();
      const subscription = await listen("a");
      assert.deepEqual(subscription.honoredFilter, { resourceSubscriptions: [uriOf("note/a")] });
      await server.apply([setNote("dropped", {})]);
      await server.apply([setNote("a", { n: 1 })]);
      const { contents } = await client.readResource({ uri: await nextUri() });
      assert.deepEqual(JSON.parse(contents[0].text).config, { n: 1 });
      assert.equal(await server.stop(), 0);
      assert.equal(await subscription.closed, "graceful");
    });

    it("can still call beside 70 subscriptions, and learns of a crash", async (test) => {
      const { server, client, listen } = await connect(test);
      const open = await Promise.all(Array.from({ length: 70 }, (_, id) => listen(id)));
      assert.ok((await client.listTools()).tools.length > 0);
      await server.stop("SIGKILL");
      for (const { closed } of open) assert.equal(await closed, "remote");
    });
  });
}
