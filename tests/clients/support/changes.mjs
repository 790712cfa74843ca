// Changes for tests to make, and files that hold them.
import { randomUUID } from "node:crypto";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";

/** Defines the kind `note`, which takes any object under any id. */
export const noteKind = {
  kind: "kind",
  id: "note",
  op: "set",
  config: { schema: { type: "object" } },
};

/** @type {(id: string, config: object) => object} */
export const setNote = (id, config) => ({ kind: "note", id, op: "set", config });

/** @type {(id: string) => object} */
export const deleteNote = (id) => ({ kind: "note", id, op: "delete" });

/** @type {(id: string, role: string) => object} */
export const setMember = (id, role) => ({
  kind: "member",
  id,
  op: "set",
  config: { email: `${id}@example.com`, role },
});

/** @type {(config: object) => object} */
export const setPasswordPolicy = (config) => ({
  kind: "governance",
  id: "password_policy",
  op: "set",
  config,
});

/**
 * Writes a new file in the server's scratch folder.
 * @param {import("./server.mjs").Server} server
 * @param {object[] | string} content The changes, or the file's exact text.
 * @returns {Promise<string>} Its path.
 */
export async function changeFile(server, content) {
  const path = join(server.folder, `${randomUUID()}.json`);
  await writeFile(
    path,
    typeof content === "string" ? content : JSON.stringify({ changes: content }),
  );
  return path;
}
