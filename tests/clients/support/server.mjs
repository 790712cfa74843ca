// A real server on a scratch ledger and a free port.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before } from "node:test";

import { exchange } from "./http.mjs";
import { program, runSettled } from "./program.mjs";

/** @typedef {{initArgs?: string[], serveArgs?: string[], openFiles?: number}} ServerOptions */
/** @typedef {{key?: string, headers?: Record<string, string>}} CallOptions */

export class Server {
  /** A scratch folder, removed by dispose(). */
  folder = "";
  /** The data folder, inside `folder`. */
  data = "";
  /** Changes with each start(), unless that is given the port. */
  url = "";
  /** All that the server has written to stderr. */
  log = "";
  // What `init` printed.
  tenant = "";
  ownerKey = "";
  agentKey = "";
  verifierKey = "";
  signInLink = "";

  #options;
  #process;
  #ended;

  /** @param {ServerOptions} options */
  constructor(options = {}) {
    this.#options = options;
  }

  /** Makes the ledger and serves it. */
  async create() {
    this.folder = await mkdtemp(join(tmpdir(), "settled-test-"));
    this.data = join(this.folder, "data");
    const extra = this.#options.initArgs ?? [];
    const init = await runSettled(["init", "--data", this.data, "--json", ...extra]);
    assert.equal(init.status, 0, init.stderr);
    const { tenant, ownerKey, agentKey, verifierKey, signInLink } = JSON.parse(init.stdout);
    Object.assign(this, { tenant, ownerKey, agentKey, verifierKey, signInLink });
    await this.start();
  }

  /** Resolves once the server accepts connections. */
  async start(port = 0) {
    const { serveArgs = [], openFiles } = this.#options;
    const args = ["serve", "--data", this.data, "--listen", `127.0.0.1:${port}`, ...serveArgs];
    const child = openFiles
      ? spawn("prlimit", [`--nofile=${openFiles}`, program, ...args])
      : spawn(program, args);
    this.#process = child;
    this.#ended = once(child, "close");
    child.stderr.setEncoding("utf8").on("data", (text) => (this.log += text));
    this.url = await new Promise((resolve, reject) => {
      let printed = "";
      child.stdout.setEncoding("utf8").on("data", (text) => {
        printed += text;
        const serving = printed.match(/settled is serving on (\S+)\s/);
        if (serving) resolve(serving[1]);
      });
      this.#ended.then(
        ([status]) => reject(new Error(`serve exited ${status}: ${this.log}`)),
        reject,
      );
    });
  }

  /**
   * @param {NodeJS.Signals} signal
   * @returns {Promise<number | null>} The exit status; null if a signal ended the process.
   */
  async stop(signal = "SIGTERM") {
    this.#process.kill(signal);
    const [status] = await this.#ended;
    return status;
  }

  get pid() {
    return this.#process.pid;
  }

  async dispose() {
    if (this.#process) await this.stop("SIGKILL");
    await rm(this.folder, { recursive: true, force: true });
  }

  /**
   * Calls a capability over REST, as the owner unless `key` is given.
   * @param {string} name
   * @param {object} args
   * @param {CallOptions} options
   */
  call(name, args = {}, { key = this.ownerKey, headers = {} } = {}) {
    return exchange(`${this.url}/v1/${name}`, {
      headers: { authorization: `Bearer ${key}`, "content-type": "application/json", ...headers },
      body: JSON.stringify(args),
    });
  }

  /** The answer to a call that must succeed. Takes what call() takes. */
  async answer(name, args, options) {
    const response = await this.call(name, args, options);
    assert.equal(response.status, 200, response.text);
    return response.body;
  }

  /**
   * Plans `changes` and applies them, which must succeed.
   * @param {object[]} changes
   * @param {object} args Further arguments of apply_settings.
   * @param {CallOptions} [options]
   */
  async apply(changes, args = {}, options) {
    const plan = await this.answer("plan_settings", { changes }, options);
    assert.ok(plan.ok, JSON.stringify(plan));
    const expected = Object.fromEntries(
      plan.changes.map((entry) => [entry.key, entry.currentHash]),
    );
    return this.answer("apply_settings", { changes, expected, ...args }, options);
  }

  /** The environment in which client commands reach this server. */
  environment(key = this.ownerKey) {
    return { SETTLED_URL: this.url, SETTLED_KEY: key };
  }

  /**
   * Runs a client command as the owner.
   * @param {string[]} args
   * @param {import("./program.mjs").RunOptions} options
   */
  run(args, { env, ...options } = {}) {
    return runSettled(args, { ...options, env: { ...this.environment(), ...env } });
  }
}

/**
 * One server for all tests of the enclosing describe().
 * @param {ServerOptions} [options]
 */
export function serverForSuite(options) {
  const server = new Server(options);
  before(() => server.create());
  after(() => server.dispose());
  return server;
}

/**
 * A server of the test's own.
 * @param {import("node:test").TestContext} test
 * @param {ServerOptions} [options]
 */
export async function serverForTest(test, options) {
  const server = new Server(options);
  test.after(() => server.dispose());
  await server.create();
  return server;
}
