// Who is signed in. The server decides what they may do; these only hide what it would refuse.
/** @import { Session } from "./types.js" */

/** @type {Session | null} */
let current = null;

/** @param {Session | null} session */
export const setSession = (session) => void (current = session);

export const sessionOrNull = () => current;

/** For pages that are shown only to someone signed in. */
export function session() {
  if (!current) throw new Error("Nobody is signed in.");
  return current;
}

const risingRoles = ["member", "editor", "developer", "admin", "owner"];

/** False for an auditor, and for a word that is no role. @param {string} role */
export const ranksAtLeast = (role) =>
  risingRoles.includes(role) &&
  risingRoles.indexOf(session().member.role) >= risingRoles.indexOf(role);

export const mayChange = () => ranksAtLeast("member");
export const isAdmin = () => ranksAtLeast("admin");
export const seesMembers = () => isAdmin() || session().member.role === "auditor";
