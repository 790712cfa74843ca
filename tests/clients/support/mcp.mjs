// MCP without a client library: messages, their headers, and the published wire schemas.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";

import addFormats from "ajv-formats";
import Ajv2020 from "ajv/dist/2020.js";

import { exchange } from "./http.mjs";
import { publicData } from "./prerequisites.mjs";

export const modern = "2026-07-28";
export const legacy = "2025-11-25";

export const modernMeta = {
  "io.modelcontextprotocol/protocolVersion": modern,
  "io.modelcontextprotocol/clientCapabilities": {},
};

/** @type {(method: string, params?: object, id?: string | number) => object} */
export const legacyRequest = (method, params, id = 1) => ({ jsonrpc: "2.0", id, method, params });

/** @type {(method: string, params?: object, id?: string | number) => object} */
export const modernRequest = (method, params, id = 1) =>
  legacyRequest(method, { _meta: modernMeta, ...params }, id);

export const initializeRequest = (protocolVersion = legacy) =>
  legacyRequest("initialize", {
    protocolVersion,
    capabilities: {},
    clientInfo: { name: "settled-tests", version: "1" },
  });

/** The headers of a well-behaved client, for either era. */
export function headersFor(message, key) {
  const revision = message.params?._meta?.["io.modelcontextprotocol/protocolVersion"];
  return {
    authorization: `Bearer ${key}`,
    accept: "application/json, text/event-stream",
    "content-type": "application/json",
    "mcp-protocol-version": revision ?? legacy,
    "mcp-method": revision && message.method,
    "mcp-name": revision && (message.params.name ?? message.params.uri),
  };
}

/**
 * Posts a message as the owner.
 * @param {import("./server.mjs").Server} server
 * @param {object | string} message A string is sent as it is.
 * @param {Record<string, string | undefined>} headers These replace or remove the usual ones.
 */
export function postMcp(server, message, headers = {}, path = "/mcp") {
  return exchange(server.url + path, {
    headers: { ...headersFor(message, server.ownerKey), ...headers },
    body: typeof message === "string" ? message : JSON.stringify(message),
  });
}

const newValidator = () => addFormats(new Ajv2020({ strict: false, allErrors: true }));

/** Asserts that `value` is valid under a JSON Schema 2020-12. */
export function assertValid(schema, value) {
  const validator = newValidator();
  assert.ok(
    validator.validate(schema, value),
    `${validator.errorsText()}: ${JSON.stringify(value)}`,
  );
}

const wireSchemas = newValidator();

/** Asserts that `value` is a `type` of the revision's published schema. Needs the public data. */
export function assertWireType(revision, type, value) {
  if (!wireSchemas.getSchema(revision)) {
    const path = join(publicData, "mcp-schema", revision, "schema.json");
    wireSchemas.addSchema(JSON.parse(readFileSync(path, "utf8")), revision);
  }
  const valid = wireSchemas.validate({ $ref: `${revision}#/$defs/${type}` }, value);
  assert.ok(valid, `not a ${type}: ${wireSchemas.errorsText()}: ${JSON.stringify(value)}`);
}
