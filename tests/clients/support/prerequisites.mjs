// Options for it() that skip a test, visibly, on a machine that cannot run it. In CI that fails.
import { existsSync } from "node:fs";
import { resolve } from "node:path";

import { projectRoot } from "./program.mjs";

export const publicData = resolve(projectRoot, "../shared/data");

export function skipUnless(met, reason) {
  if (met) return {};
  if (process.env.CI) throw new Error(`CI may not skip a test, and this one ${reason}`);
  return { skip: reason };
}

/** @param {number} major */
export const needsNode = (major) =>
  skipUnless(parseInt(process.versions.node, 10) >= major, `needs Node.js ${major} or newer`);

export const needsPublicData = () =>
  skipUnless(existsSync(publicData), `needs the test data in ${publicData}`);
