// Folders of settings files for tests to import.
import { mkdir, mkdtemp, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";

/**
 * Writes files below a folder.
 * @param {string} folder
 * @param {Record<string, string | Buffer>} files The content for each relative path.
 */
export async function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    await mkdir(dirname(join(folder, name)), { recursive: true });
    await writeFile(join(folder, name), content);
  }
}

/**
 * Makes a new folder in the server's scratch folder.
 * @param {import("./server.mjs").Server} server
 * @param {Record<string, string | Buffer>} files
 * @returns {Promise<string>} Its path.
 */
export async function folderOf(server, files = {}) {
  const folder = await mkdtemp(join(server.folder, "files-"));
  await writeFiles(folder, files);
  return folder;
}

/** The configs of a kind, by id. */
export async function storedConfigs(server, kind) {
  const { resources } = JSON.parse((await server.run(["get", kind, "--json"])).stdout);
  return Object.fromEntries(resources.map(({ id, config }) => [id, config]));
}

/** The sequence number of the newest event. */
export const newestSeq = async (server) => (await server.answer("get_settings", {})).seq;
