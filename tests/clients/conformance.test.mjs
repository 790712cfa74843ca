// The scenarios of the official conformance suite that need no fixtures and no sessions.
import assert from "node:assert/strict";
import http from "node:http";
import { pipeline } from "node:stream";
import { describe, it } from "node:test";
import { fileURLToPath } from "node:url";

import { listenForTest } from "./support/http.mjs";
import { legacy, modern } from "./support/mcp.mjs";
import { needsNode } from "./support/prerequisites.mjs";
import { runCommand } from "./support/program.mjs";
import { serverForSuite } from "./support/server.mjs";

const beside = (path) => fileURLToPath(new URL(path, import.meta.url));

const inBothEras = ["tools-list", "resources-list", "dns-rebinding-protection"];
const scenarios = {
  [legacy]: [...inBothEras, "server-initialize", "ping"],
  [modern]: [
    ...inBothEras,
    "server-stateless",
    "caching",
    "http-header-validation",
    "sep-2164-resource-not-found",
    "server-sse-multiple-streams",
    "input-required-result-unsupported-methods",
  ],
};

// The suite cannot send a token. This adds one, and leaves all other headers as they are.
const addingKey = (server) => (request, response) => {
  const headers = [...request.rawHeaders, "Authorization", `Bearer ${server.agentKey}`];
  const onward = http.request(server.url + request.url, { method: request.method, headers });
  onward.on("response", (answer) => {
    response.writeHead(answer.statusCode, answer.rawHeaders).flushHeaders();
    pipeline(answer, response, () => {});
  });
  onward.on("error", () => response.destroy());
  response.on("close", () => onward.destroy());
  request.pipe(onward);
};

describe("the official conformance suite", needsNode(22), () => {
  const server = serverForSuite();

  for (const [revision, names] of Object.entries(scenarios)) {
    for (const scenario of names) {
      it(`${revision} ${scenario}`, async (test) => {
        const proxy = await listenForTest(test, addingKey(server));
        const { status, stdout, stderr } = await runCommand(
          process.execPath,
          [
            ...[beside("node_modules/.bin/conformance"), "server", "--url", `${proxy}/mcp`],
            ...["--spec-version", revision, "--scenario", scenario],
            ...["--expected-failures", beside("conformance_baseline.yml")],
          ],
          { cwd: server.folder },
        );
        assert.equal(status, 0, stdout + stderr);
        assert.match(stdout, /Passed: [1-9]/);
      });
    }
  }
});
