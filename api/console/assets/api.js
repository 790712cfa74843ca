// Calls to the server. Whatever fails throws a Refusal.
import { sessionOrNull } from "./session.js";
/** @import { Answers, Json, RefusalBody, Resource } from "./types.js" */

export class Refusal extends Error {
  /** @param {RefusalBody} body @param {number} status 0 if there was no answer. */
  constructor({ error, code, hint, data }, status = 0) {
    super(error);
    this.code = code;
    this.hint = hint;
    this.data = data ?? {};
    this.status = status;
  }
}

/** @type {() => Promise<boolean>} */
let renewSession = async () => false;

/** @param {typeof renewSession} renew Resolves to whether the same member is signed in again. */
export const onSessionLost = (renew) => void (renewSession = renew);

/** A POST, or without `body` a GET. @param {string} path @param {object} [body] @returns {Promise<Json>} */
export async function request(path, body) {
  const csrf = sessionOrNull()?.csrf;
  const headers = { "Content-Type": "application/json", ...(csrf && { "Settled-Csrf": csrf }) };
  let response, answer;
  try {
    response = await fetch(path, body && { method: "POST", headers, body: JSON.stringify(body) });
    answer = response.status === 204 ? {} : await response.json();
  } catch {
    throw new Refusal({
      code: "UNREACHABLE",
      error: "The server did not answer.",
      hint: "Check your connection, and try again.",
    });
  }
  if (!response.ok) throw new Refusal(answer, response.status);
  return answer;
}

const lostSessionCodes = ["UNAUTHENTICATED", "SESSION_ENDED", "CSRF_REFUSED"];

/**
 * As request(). If the session has ended, it waits for a new sign-in and goes on, so that the
 * page keeps its input.
 * @param {string} path @param {object} body
 */
export async function requestInSession(path, body) {
  try {
    return await request(path, body);
  } catch (error) {
    const lost = error instanceof Refusal && lostSessionCodes.includes(error.code);
    if (lost && (await renewSession())) return request(path, body);
    throw error;
  }
}

/**
 * @template {keyof Answers} Name
 * @param {Name} name A capability.
 * @param {object} args
 * @returns {Promise<Answers[Name]>}
 */
export const call = (name, args = {}) => requestInSession(`/v1/${name}`, args);

/** One page of a kind. @param {string} kind @param {object} [args] Further ones of get_settings. */
export async function readKind(kind, args) {
  const page = await call("get_settings", { kinds: [kind], ...args });
  if (page.refused.length) throw new Refusal(page.refused[0]);
  return page;
}

/**
 * @param {string} kind @param {string | null} id @param {string | number} [at]
 * @returns {Promise<Resource | undefined>}
 */
export const readResource = async (kind, id, at) =>
  (await readKind(kind, { ids: id ? [id] : undefined, at })).resources[0];
