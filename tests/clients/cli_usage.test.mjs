// What the command line does before, or without, an answer from settled.
import assert from "node:assert/strict";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";

import { listenForTest } from "./support/http.mjs";
import { assertOutcome, program, runCommand, runSettled } from "./support/program.mjs";
import { serverForSuite, serverForTest } from "./support/server.mjs";

const commands = "get history plan apply call mcp init serve verify rebuild recover".split(" ");

describe("usage", () => {
  it("has help for every command, and a version", async () => {
    const help = await runSettled(["--help"]);
    for (const command of commands) {
      assertOutcome(help, { stdout: new RegExp(`^  ${command} `, "m") });
      const own = await runSettled([command, "--help"]);
      assertOutcome(own, { stdout: new RegExp(`Usage: settled ${command}`) });
    }
    assertOutcome(await runSettled(["--version"]), { stdout: /^settled \d+\.\d+\.\d+\n$/ });
  });

  it("exits 2 when wrong, and points to the help", async () => {
    for (const line of ["", "frobnicate", "plan", "init", "get --frob", "history --limit 0"]) {
      const outcome = await runSettled(line.split(" ").filter(Boolean));
      assertOutcome(outcome, { status: 2, stdout: /^$/, stderr: /--help/ });
    }
  });

  it("takes a command's name as an argument of another", async (test) => {
    const server = await serverForTest(test);
    assertOutcome(await server.run(["plan", "apply"], { cwd: server.folder }), {
      status: 3,
      stderr: /cannot read apply/,
    });
    assertOutcome(await server.run(["get", "plan"]), { status: 1, stderr: /INVALID_ARGUMENTS/ });
  });
});

describe("reaching the server", () => {
  const server = serverForSuite();
  const get = (env) => server.run(["get"], { env });

  it("needs a key and an HTTP address", async () => {
    assertOutcome(await get({ SETTLED_KEY: "" }), { status: 2, stderr: /SETTLED_KEY is not set/ });
    assertOutcome(await get({ SETTLED_KEY: "a\r\nX: 1" }), { status: 2, stderr: /SETTLED_KEY/ });
    assertOutcome(await get({ SETTLED_KEY: "wrong" }), { status: 1, stderr: /hint:/ });
    const file = `file://${server.folder}`;
    assertOutcome(await get({ SETTLED_URL: file }), { status: 2, stderr: /must start with http/ });
  });

  it("forgives a trailing slash and a pasted line ending", async () => {
    assertOutcome(
      await get({ SETTLED_URL: `${server.url}/`, SETTLED_KEY: `${server.ownerKey}\r\n` }),
    );
  });

  it("exits 3 when the server is down", async (test) => {
    const stopped = await serverForTest(test);
    await stopped.stop();
    assertOutcome(await stopped.run(["get"]), {
      status: 3,
      stderr: /cannot reach .*settled serve/,
    });
  });

  it("exits 3 when something else answers, and follows no redirect", async (test) => {
    const url = await listenForTest(test, (request, response) =>
      response.writeHead(307, { location: server.url + request.url }).end(),
    );
    assertOutcome(await get({ SETTLED_URL: url }), { status: 3, stderr: /HTTP 307/ });
  });

  it("exits 4 when a change is held for approval", async (test) => {
    const held = { error: "Held.", code: "APPROVAL_REQUIRED", data: { proposal: "p1" } };
    const url = await listenForTest(test, (_, response) =>
      response.writeHead(409).end(JSON.stringify(held)),
    );
    const outcome = await server.run(["call", "apply_settings"], { env: { SETTLED_URL: url } });
    assertOutcome(outcome, { status: 4, stdout: /"p1"/ });
  });

  it("keeps loopback requests away from a proxy", async (test) => {
    const proxy = await listenForTest(test, (_, response) => response.writeHead(502).end());
    for (const url of [server.url, server.url.replace("127.0.0.1", "localhost")]) {
      assertOutcome(await get({ SETTLED_URL: url, http_proxy: proxy, ALL_PROXY: proxy }));
    }
  });

  it("uses one connection for all requests of a command", async (test) => {
    const ports = [];
    const url = await listenForTest(test, (request, response) => {
      ports.push(request.socket.remotePort);
      response.end('{"resources":[]}');
    });
    assertOutcome(await server.run(["get", "a", "b"], { env: { SETTLED_URL: url } }));
    assert.deepEqual(ports, [ports[0], ports[0]]);
  });

  it("exits 3 when its output cannot be written", async () => {
    const outcome = await runCommand("sh", ["-c", '"$0" get >/dev/full', program], {
      env: server.environment(),
    });
    assertOutcome(outcome, { status: 3, stderr: /cannot write/ });
  });
});

describe("the operator's commands", () => {
  it("init shows people the keys, and never replaces a ledger", async (test) => {
    const { folder } = await serverForTest(test);
    const init = ["init", "--data", join(folder, "with space"), "--tenant", "acme"];
    assertOutcome(await runSettled(init), { stdout: /acme[^]*SETTLED_KEY/ });
    assert.notEqual((await runSettled(init)).status, 0);
  });

  it("verify says when a copy could not be served, or a file is no checkpoint", async (test) => {
    const server = await serverForTest(test);
    const verify = (...more) => runSettled(["verify", "--data", server.data, ...more]);
    const kept = join(server.folder, "checkpoint.json");
    writeFileSync(kept, JSON.stringify(await server.answer("get_checkpoint", {})));
    assert.equal(await server.stop(), 0);
    assertOutcome(await verify("--checkpoint", kept), { stdout: /extends the checkpoint of 2/ });
    writeFileSync(kept, "{}");
    assertOutcome(await verify("--checkpoint", kept), { status: 1, stderr: /holds no checkpoint/ });
    writeFileSync(join(server.data, "keys", "signing.key"), Buffer.alloc(32, 7));
    assertOutcome(await verify(), { status: 1, stderr: /not those of this ledger/ });
    rmSync(join(server.data, "keys"), { recursive: true });
    assertOutcome(await verify(), { stdout: /cannot be served/ });
    rmSync(join(server.data, "ledger"), { recursive: true });
    assertOutcome(await verify(), { status: 3, stderr: /restore a copy/ });
  });

  it("verify, rebuild and recover take the data folder", async (test) => {
    const server = await serverForTest(test);
    const data = ["--data", server.data];
    assert.equal(await server.stop(), 0);
    assertOutcome(await runSettled(["rebuild", ...data]));
    const recovered = await runSettled(["recover", ...data, "--owner", "bo@example.com", "--json"]);
    assertOutcome(recovered);
    assertOutcome(await runSettled(["verify", ...data]));
    await server.start();
    const env = server.environment(JSON.parse(recovered.stdout).ownerKey);
    assertOutcome(await server.run(["history", "--type", "recovery"], { env }), {
      stdout: /recovery by the operator/,
    });
    const nowhere = join(server.folder, "nowhere");
    assertOutcome(await runSettled(["verify", "--data", nowhere]), {
      status: 3,
      stderr: /nowhere/,
    });
  });
});
