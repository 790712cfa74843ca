// Plants secrets by every way in, then looks for them in every way out and in the data folder.
// Needs `ldb`, from Debian's rocksdb-tools.
import assert from "node:assert/strict";
import { readFile, readdir } from "node:fs/promises";
import { connect } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { before, describe, it } from "node:test";

import { controlWord, plainSecret, secretWord, shapedSecret, sightings } from "./leaks/markers.mjs";
import { fixtures, pathsIn, samples, spoilers, spoilt, svg } from "./leaks/samples.mjs";
import { Browser, tokenOf } from "./support/browser.mjs";
import { changeFile, setNote } from "./support/changes.mjs";
import { watch } from "./support/events.mjs";
import { exchange } from "./support/http.mjs";
import {
  initializeRequest,
  legacyRequest,
  modernMeta,
  modernRequest,
  postMcp,
} from "./support/mcp.mjs";
import { assertOutcome, runCommand, runSettled } from "./support/program.mjs";
import { serverForSuite } from "./support/server.mjs";

describe("planted secrets", () => {
  const server = serverForSuite({ serveArgs: ["--log-level", "debug"] });
  const keys = {};
  /** All that came out, by where. @type {Record<string, string[]>} */
  const seen = {};
  /** The random parts of the tokens and cookies that the server gave out. @type {string[]} */
  const issued = [];
  let names = 0;
  const freshName = () => `fresh${++names}x`;

  function keep(place, output) {
    (seen[place] ??= []).push(typeof output === "string" ? output : JSON.stringify(output));
    return output;
  }

  async function overRest(name, args, key = keys.person, headers = {}) {
    const response = keep("REST", await server.call(name, args, { key, headers }));
    assert.ok(
      response.status < 500 && response.status !== 429,
      JSON.stringify([name, args, response.text]),
    );
    return response.body;
  }

  async function overMcp(name, args, key = keys.person, meta = modernMeta) {
    const request = modernRequest("tools/call", { name, arguments: args, _meta: meta });
    keep("MCP", await postMcp(server, request, { authorization: `Bearer ${key}` }));
  }

  const overCli = async (args, key = keys.person, input = "") =>
    keep("the command line", await server.run(args, { env: { SETTLED_KEY: key }, input }));

  /** Adds the `expected` that lets the changes get as far as they can. */
  async function withExpected(args) {
    const plan = await overRest("plan_settings", { changes: args.changes });
    const hashes = (plan.changes ?? []).map(({ key, currentHash }, index) => {
      const { kind, id, config } = args.changes[index];
      // A plan does not repeat a key that it takes for a secret.
      const ownId =
        kind === "provider-credential" &&
        !id &&
        `${config?.providerSlug}/${encodeURIComponent(config?.name)}`;
      return [id || ownId ? `${kind}/${id || ownId}` : key, currentHash ?? null];
    });
    return { expected: Object.fromEntries(hashes), ...args };
  }

  const apply = async (changes, more, key, headers) =>
    overRest("apply_settings", await withExpected({ changes, ...more }), key, headers);

  before(async () => {
    const plenty = { agentApplyBurst: 1e6, agentRequestsPerMinute: 1e6 };
    const members = [controlWord, "spare"].map((id) => ({
      kind: "member",
      id,
      op: "set",
      config: { email: `${id}@example.com`, role: "admin" },
    }));
    await server.apply([...fixtures, ...members, { kind: "limits", op: "set", config: plenty }]);
    const newKey = async (args) =>
      (await server.answer("create_key", { name: "probe", ...args })).key;
    keys.person = server.ownerKey;
    keys.agent = server.agentKey;
    keys.app = await newKey({
      class: "app",
      member: `${controlWord}@example.com`,
      reveal: ["note/"],
    });
  });

  it("are found by the search in clear, hex and base64", () => {
    for (const encoding of ["latin1", "hex", "base64"]) {
      for (const lead of ["", "a", "ab"]) {
        const spelt = Buffer.from(lead + shapedSecret("the search")).toString(encoding);
        assert.equal(sightings(secretWord, spelt).length, 1, spelt);
      }
    }
  });

  it("have a sample for every argument of every capability", async () => {
    const { paths } = (await exchange(`${server.url}/openapi.json`, { method: "GET" })).body;
    const calls = Object.entries(paths).filter(
      ([path, { post }]) => post && path.startsWith("/v1/"),
    );
    const offered = calls.map(([path, { post }]) => [
      path.slice("/v1/".length),
      new Set(Object.keys(post.requestBody.content["application/json"].schema.properties)),
    ]);
    const probed = Object.entries(samples("any")).map(([name, list]) => [
      name,
      new Set(list.flatMap(Object.keys)),
    ]);
    assert.deepEqual(Object.fromEntries(probed), Object.fromEntries(offered));
  });

  it("go into every place of every sample, by each class of key and each transport", async () => {
    const ways = [
      ...Object.values(keys).map((key) => (name, args) => overRest(name, args, key)),
      (name, args) => overMcp(name, args),
    ];
    const cli = (name, args) =>
      overCli(["call", name, JSON.stringify(args)], Object.values(keys)[names % 3]);

    async function probe(name, index, path, how, send) {
      const secret = shapedSecret(`${name} #${index} /${path.join("/")} ${how}`);
      const args = spoilt(samples(freshName())[name][index], path, spoilers[how], secret);
      if (args === undefined) return;
      await send(
        name,
        name === "apply_settings" && Array.isArray(args.changes) ? await withExpected(args) : args,
      );
    }

    for (const [name, list] of Object.entries(samples("any"))) {
      for (const [index, sample] of list.entries()) {
        for (const path of pathsIn(sample)) {
          const probes = Object.keys(spoilers).flatMap((how) =>
            ways.map((send) => probe(name, index, path, how, send)),
          );
          // A process for each is slow, and `call` looks no deeper than this.
          if (path.length <= 1) probes.push(probe(name, index, path, "in its place", cli));
          await Promise.all(probes);
        }
      }
    }
  });

  it("go where only a name, a schema or set_secret makes them secrets", async () => {
    const secret = () => plainSecret("a secret place");
    for (const key of Object.values(keys)) {
      for (const change of [
        setNote(freshName(), {
          password: secret(),
          list: [{ apiKey: secret() }],
          auth: { [secret()]: [secret()] },
        }),
        setNote(freshName(), {
          url: `https://user:${secret()}@example.com`,
          next: `/?token=${secret()}`,
        }),
        setNote(freshName(), { auth: { [secret()]: { masked: true }, [`${secret()}\0`]: 1 } }),
        ...[{ blob: { [secret()]: secret() } }, { pin: secret() }, { link: secret() }].map(
          (config) => ({
            ...setNote(freshName(), config),
            kind: "strict",
          }),
        ),
      ]) {
        await apply([change], { idempotencyKey: secret() }, key);
        await overMcp("apply_settings", await withExpected({ changes: [change] }), key);
        const file = await changeFile(server, [change]);
        await overCli(["plan", file], key);
        await overCli(["apply", "--yes", file], key);
      }
    }
    const { changes } = await overRest("plan_settings", { changes: fixtures });
    for (const [index, { key }] of changes.entries()) {
      for (const path of pathsIn(fixtures[index].config).slice(1)) {
        const pointer = `/${path.join("/")}`;
        await overRest("set_secret", {
          key,
          path: pointer,
          value: plainSecret(`${key} ${pointer}`),
        });
      }
    }
    // Rules that read these resources now meet masks, and changes replace or remove them.
    for (const sample of samples(freshName()).plan_settings) await apply(sample.changes);
    for (const change of fixtures) await apply([change]);
  });

  it("go into headers, URLs, client names, uploads and malformed requests", async () => {
    const authorization = `Bearer ${keys.person}`;
    const standard =
      "accept authorization content-type content-encoding cookie expect host idempotency-key if-none-match";
    const more =
      "last-event-id mcp-method mcp-name mcp-protocol-version mcp-session-id origin settled-csrf settled-via traceparent user-agent x-request-id";
    for (const header of `${standard} ${more}`.split(" ")) {
      const headers = { [header]: shapedSecret(`the header ${header}`) };
      await apply([setNote(freshName(), {})], {}, keys.person, headers);
      keep(
        "MCP",
        await postMcp(server, modernRequest("tools/call", { name: "get_checkpoint" }), headers),
      );
      keep(
        "REST",
        await exchange(`${server.url}/v1/settings/note/stored`, {
          method: "GET",
          headers: { authorization, ...headers },
        }),
      );
    }
    const afterV1 = [
      "",
      "settings/",
      "settings/note/",
      "settings/note/stored?at=",
      "settings/note/stored?",
      "watch?",
      "watch?kinds=",
      "watch?after=",
    ];
    for (const path of ["/", "/mcp?", ...afterV1.map((rest) => `/v1/${rest}`)]) {
      for (const method of ["GET", "POST"]) {
        keep(
          "REST",
          await exchange(server.url + path + shapedSecret(path), {
            method,
            headers: { authorization },
          }),
        );
      }
    }

    const secret = shapedSecret("a malformed request");
    for (const body of [
      secret,
      `{"${secret}":`,
      `{"${secret}":1,"${secret}":2}`,
      `{"${secret}":1e999}`,
      `{"${secret}":"\\ud800"}`,
      `{"${secret}":${"[".repeat(99)}`,
    ]) {
      keep(
        "REST",
        await exchange(`${server.url}/v1/plan_settings`, {
          headers: { authorization, "content-type": "application/json" },
          body,
        }),
      );
      keep("MCP", await postMcp(server, body));
      keep(
        "MCP",
        await postMcp(
          server,
          `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"get_docs","arguments":${body}}}`,
        ),
      );
      await overCli(["call", "plan_settings", body]);
      await overCli(["plan", "-"], keys.person, body);
      await overCli(["mcp"], keys.agent, `${body}\n`);
    }
    for (const request of [
      `${secret}\r\n\r\n`,
      `${secret} /mcp HTTP/1.1\r\n\r\n`,
      `GET / HTTP/1.1\r\n${secret}\r\n\r\n`,
    ]) {
      keep("REST", await text(connect(new URL(server.url).port, "127.0.0.1").end(request)));
    }

    const client = { name: shapedSecret("a client's name"), version: shapedSecret("its version") };
    const creation = await withExpected({ changes: [setNote(freshName(), {})] });
    await overMcp("apply_settings", creation, keys.agent, {
      ...modernMeta,
      "io.modelcontextprotocol/clientInfo": client,
    });
    for (const message of [
      legacyRequest("initialize", { ...initializeRequest().params, clientInfo: client }),
      legacyRequest(shapedSecret("a method")),
      legacyRequest("tools/call", { name: shapedSecret("a tool") }),
      legacyRequest("resources/read", { uri: `settled://settings/note/${shapedSecret("a URI")}` }),
    ]) {
      keep("MCP", await postMcp(server, message));
    }
    await overRest("upload_branding_image", {
      filename: "a.svg",
      content: svg(shapedSecret("an upload")),
    });
  });

  it("go into every step of signing in, as passwords, tokens and cookies", async () => {
    const browser = new Browser(server);
    const send = async (...request) => {
      const { status, text: body } = await browser.send(...request);
      keep("REST", body);
      if (status === 200 && browser.cookie) issued.push(browser.cookie.slice(-48));
      return status;
    };
    const email = `${controlWord}@example.com`;
    const token = tokenOf((await server.answer("invite_member", { member: email })).url);
    issued.push(token.slice(-48), server.signInLink.slice(-48));
    const [current, password] = [plainSecret("a password"), plainSecret("a new password")];
    const steps = {
      invitation: { token },
      accept: { token, password: current },
      password: { current, password },
      "sign-in": { tenant: server.tenant, email, password },
    };
    for (const [step, args] of Object.entries(steps)) {
      assert.equal(await send(`/auth/${step}`, args), 200, step);
      // People type passwords into the wrong field.
      for (const name of Object.keys(args))
        await send(`/auth/${step}`, { ...args, [name]: plainSecret(`${step} ${name}`) });
      await send(`/auth/${step}`, { ...args, [shapedSecret(step)]: "" });
    }
    await send("/v1/get_settings", {}, { "settled-csrf": shapedSecret("a CSRF token") });
    await apply([setNote(freshName(), { token, text: browser.cookie })]);
    await apply([setNote(freshName(), {})], { reason: `${server.signInLink} ${browser.cookie}` });
  });

  it("go into the arguments of commands", async () => {
    const file = await changeFile(server, [setNote(freshName(), {})]);
    for (const words of [
      ["call", "#"],
      ["get", "#"],
      ["get", "note/#"],
      ["get", "note", "--at", "#"],
      ["history", "note/#"],
      ...["--kind", "--actor", "--type", "--from"].map((option) => ["history", option, "#"]),
      ...["--reason", "--ticket", "--idempotency-key"].map((option) => [
        "apply",
        "--yes",
        file,
        option,
        "#",
      ]),
    ]) {
      await overCli(words.map((word) => word.replace("#", shapedSecret(words.join(" ")))));
    }
    await overCli(["get"], shapedSecret("SETTLED_KEY"));
  });

  it("go into imported files, saved plans and held batches", async () => {
    const plan = `${server.folder}/held.plan`;
    const texts = {
      json: (secret) => `{"password": "${secret}", "list": [{"text": "${shapedSecret("JSON")}"}]}`,
      yaml: (secret) => `password: ${secret}\nenv:\n  - DB_PASSWORD=${plainSecret("a variable")}`,
      toml: (secret) => `password = "${secret}"\n[${shapedSecret("a table")}.inner]`,
    };
    for (const [format, textWith] of Object.entries(texts)) {
      const text = textWith(plainSecret(`a ${format} file`));
      const words = ["import", "-", "--format", format, "--id", freshName(), "--kind"];
      for (const input of [text, `${text} ] "`]) {
        await overCli([...words, freshName(), "--yes"], keys.person, input);
        await overCli([...words, "note", "--yes"], keys.agent, input);
      }
    }

    const rules = [{ prefixes: ["note/held"], classes: ["app"] }];
    await server.apply([{ kind: "change-control", op: "set", config: { rules } }]);
    const words = ["import", "-", "--id", "held", "--kind", "note", "--out", plan];
    assertOutcome(await overCli(words, keys.app, texts.json(plainSecret("a saved plan"))));
    keep("the command line", await readFile(plan, "utf8"));
    const held = await overCli(["apply", plan, "--yes", "--json"], keys.app);
    assertOutcome(await overCli(["approve", JSON.parse(held.stdout).data.proposal, "--yes"]));
    const set = { key: "note/held", path: "/text", value: plainSecret("a held set_secret") };
    const { data } = await overRest("set_secret", set, keys.app);
    await overRest("list_proposals", { id: data.proposal });
    for (const words of [
      ["diff", "--from", "1"],
      ["blame", "note/held"],
      ["get", "note/held"],
    ]) {
      assertOutcome(await overCli(words));
    }
  });

  it("come back from reveal_settings", async () => {
    const config = {
      text: controlWord,
      password: plainSecret("reveal"),
      note: shapedSecret("reveal"),
    };
    await apply([setNote(controlWord, config)], { reason: controlWord });
    const answer = await server.answer(
      "reveal_settings",
      { keys: [`note/${controlWord}`] },
      { key: keys.app },
    );
    assert.deepEqual(answer.resources[0].config, config);
  });

  async function readPages(name, args) {
    for (let cursor; cursor !== null;) {
      await overMcp(name, { ...args, cursor });
      await overRest(name, { ...args, cursor }, keys.app);
      cursor = (await overRest(name, { ...args, cursor })).nextCursor;
      assert.notEqual(cursor, undefined);
    }
  }

  async function readEverything(test) {
    const { kinds, cursor } = await overRest("get_settings", {});
    for (const { kind } of kinds) await readPages("get_settings", { kinds: [kind] });
    await readPages("get_history", { limit: 200 });
    await overRest("get_docs", {});
    await overCli(["get", "note"]);
    await overCli(["history", "--limit", "100000"]);

    const { seq: last } = await apply([setNote(freshName(), {})]);
    for (let seq = 1; seq <= last; ++seq) {
      const { envelope } = await overRest("get_proof", { seq });
      keep("envelopes", Buffer.from(envelope, "base64").toString("latin1"));
    }
    const stream = await watch(test, server, `?after=${cursor.split(":")[0]}:0`);
    while (keep("the watch stream", await stream.next()).data.seq < last);
    stream.close();
  }

  async function readFiles() {
    for (const entry of await readdir(server.data, { recursive: true, withFileTypes: true })) {
      if (entry.isFile())
        keep("files", await readFile(join(entry.parentPath ?? entry.path, entry.name), "latin1"));
    }
  }

  async function readDatabase(name) {
    const scan = await runCommand("ldb", [`--db=${join(server.data, name)}`, "scan", "--hex"]);
    assertOutcome(scan);
    for (const [, hex] of scan.stdout.matchAll(/0x(\w*)/g)) {
      keep(`the database ${name}`, Buffer.from(hex, "hex").toString("latin1"));
    }
  }

  it("are in no other answer, no log line and no stored record", async (test) => {
    await readEverything(test);
    await readFiles(); // While the write-ahead logs still hold everything.
    assert.equal(await server.stop(), 0);
    keep("the server's log", server.log);
    assertOutcome(keep("the command line", await runSettled(["verify", "--data", server.data])));
    await readFiles();
    await readDatabase("ledger");
    await readDatabase("projections");

    const leaks = [];
    for (const [place, outputs] of Object.entries(seen)) {
      const all = outputs.join("\n");
      assert.ok(sightings(controlWord, all).length > 0, `the search is blind in ${place}`);
      for (const word of [secretWord, ...new Set(issued)])
        leaks.push(...sightings(word, all).map((sighting) => `${place}, from ${sighting}`));
    }
    assert.equal(Object.keys(seen).length, 9);
    assert.ok(leaks.length === 0, [...new Set(leaks)].join("\n"));
  });
});
