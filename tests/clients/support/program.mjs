// Runs the program under test as a user would.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";

export const projectRoot = fileURLToPath(new URL("../../../", import.meta.url));
export const program = process.env.SETTLED_PROGRAM ?? `${projectRoot}build/settled`;

/** @typedef {Record<string, string>} Environment */
/** @typedef {{status: number | null, stdout: string, stderr: string}} Outcome */
/** @typedef {{input?: string | Buffer, env?: Environment, cwd?: string}} RunOptions */

/**
 * Runs a command to its end. It sees only PATH and `env`, never the developer's own SETTLED_KEY.
 * @param {string} command
 * @param {string[]} args
 * @param {RunOptions} options
 * @returns {Promise<Outcome>}
 */
export async function runCommand(command, args, { input = "", env = {}, cwd } = {}) {
  const child = spawn(command, args, {
    cwd,
    env: { PATH: process.env.PATH, ...env },
    timeout: 120_000,
  });
  const outcome = { status: null, stdout: "", stderr: "" };
  child.stdout.setEncoding("utf8").on("data", (text) => (outcome.stdout += text));
  child.stderr.setEncoding("utf8").on("data", (text) => (outcome.stderr += text));
  // A command may end without reading its input.
  child.stdin.on("error", () => {}).end(input);
  [outcome.status] = await once(child, "close");
  return outcome;
}

/** @type {(args: string[], options?: RunOptions) => Promise<Outcome>} */
export const runSettled = (args, options) => runCommand(program, args, options);

/**
 * Runs settled on a pseudo-terminal, and types `reply` once it asks a question.
 * @param {string[]} args
 * @param {{reply?: string | (() => Promise<string>), env?: Environment}} options
 * @returns {Promise<{status: number | null, screen: string}>}
 */
export async function runOnTerminal(args, { reply, env = {} } = {}) {
  const line = [program, ...args].map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(" ");
  const child = spawn("script", ["--quiet", "--return", "--command", line, "/dev/null"], {
    env: { PATH: process.env.PATH, TERM: "xterm", ...env },
    timeout: 60_000,
  });
  let screen = "";
  let asked = false;
  child.stdout.setEncoding("utf8").on("data", async (text) => {
    screen += text;
    if (asked || !screen.includes("[y/N]")) return;
    asked = true;
    child.stdin.write(typeof reply === "function" ? await reply() : reply);
  });
  const [status] = await once(child, "close");
  return { status, screen: screen.replaceAll("\r\n", "\n") };
}

/**
 * Asserts a command's exit status, and that its output matches.
 * @param {Outcome} outcome
 * @param {{status?: number, stdout?: RegExp, stderr?: RegExp}} expected
 */
export function assertOutcome(outcome, { status = 0, stdout, stderr } = {}) {
  assert.equal(outcome.status, status, outcome.stdout + outcome.stderr);
  if (stdout) assert.match(outcome.stdout, stdout);
  if (stderr) assert.match(outcome.stderr, stderr);
}
