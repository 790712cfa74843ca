// Good calls of every capability, which the leak test spoils one place at a time.
import { noteKind, setNote } from "../support/changes.mjs";

const set = (kind, id, config) => ({ kind, id, op: "set", config });

const provider = (name) =>
  set("provider", name, {
    name,
    displayName: "Models",
    apiFormat: "openai",
    baseUrl: "https://models.example.com/v1",
    catalog: { source: "none" },
    auth: [{ method: "env" }],
  });

const credential = (providerSlug, name) => ({
  kind: "provider-credential",
  op: "set",
  config: {
    providerSlug,
    name,
    authMethod: "env",
    envName: "TALE_PROVIDER_KEY_A",
    isDefault: false,
  },
});

const moderation = set("governance", "moderation_provider", {
  enabled: false,
  categoryMappings: [],
  responseShape: { type: "perspective" },
  endpoint: { url: "https://judge.example.com", headers: { Accept: "any" }, requestTemplate: "{}" },
});

const embedding = {
  kind: "knowledge-embedding",
  op: "set",
  config: { providerSlug: "stored", model: "small", dimensions: 256 },
};

const strictKind = set("kind", "strict", {
  schema: {
    additionalProperties: false,
    properties: {
      blob: { "x-secret": true, type: "object", additionalProperties: { type: "integer" } },
      pin: { anyOf: [{ type: "integer" }, { type: "string", maxLength: 4 }] },
      link: { type: "string", "x-secret": true, "x-ref": "note" },
    },
  },
});

export const svg = (text) => Buffer.from(`<svg><!-- ${text} --></svg>`).toString("base64");

/** What the samples take to be stored. */
export const fixtures = [
  noteKind,
  strictKind,
  setNote("stored", { text: "words" }),
  provider("stored"),
  credential("stored", "first"),
  moderation,
  embedding,
  set("project", "stored", { name: "Stored" }),
];

const note = (fresh) => ({ reason: "why", ticket: "T-1", idempotencyKey: `once-${fresh}` });

const batches = (fresh) => [
  [setNote(fresh, { text: "words", list: ["item"], inner: { name: "value" } })],
  [setNote(fresh, { password: { masked: true, preview: "some", ref: "1.1" } })],
  [{ kind: "note", id: fresh, op: "delete" }],
  [
    set("kind", fresh, {
      description: "about",
      schema: { properties: { field: { default: "usual" } } },
    }),
  ],
  [set("kind", fresh, { schema: {} }), { kind: fresh, id: "one", op: "act", act: "run" }],
  [set("member", fresh, { email: `${fresh}@example.com`, role: "member", teams: [] })],
  [provider(fresh)],
  [credential("stored", fresh)],
  [{ kind: "provider", id: "stored", op: "act", act: "refresh-catalogs", args: {} }],
  [set("project-instructions", "stored", { projectId: "stored", instructions: "Be brief" })],
  [{ kind: "branding", op: "set", config: { logoFilename: "logo.svg" } }],
];

/**
 * By capability. `fresh` is a name that has not been used. apply_settings gets `expected` later.
 * @type {(fresh: string) => Record<string, object[]>}
 */
export const samples = (fresh) => ({
  get_settings: [
    { kinds: ["note"], ids: ["stored"], at: "2999-01-01" },
    { kinds: ["note"], cursor: "note:3.a" },
    { kinds: ["governance"], ids: ["password_policy"] },
    { kinds: ["project-instructions"], ids: ["stored"] },
  ],
  plan_settings: [...batches(fresh), [moderation], [embedding]].map((changes) => ({
    changes,
    seal: true,
  })),
  apply_settings: [
    { changes: [setNote(fresh, {})], expected: { [`note/${fresh}`]: "stale" }, ...note(fresh) },
    { changes: [setNote(fresh, {})], breakGlass: true, reason: "why" },
    ...batches(fresh).map((changes) => ({ changes, idempotencyKey: `once-${fresh}` })),
  ],
  get_docs: [{ topic: "settings", kind: "note" }],
  get_kind: [{ kind: "note" }],
  get_history: [
    { key: "note/stored", kind: "note", type: "batch", actor: "a@example.com", via: "rest" },
    { outcome: "applied", risk: "low", from: "2000-01-01", to: 9, limit: 1, cursor: "history:5" },
  ],
  diff_settings: [
    { from: "2000-01-01", to: "2999-01-01", kinds: ["kind"], keys: ["note/stored"] },
    { from: 0, cursor: "diff:0.3.note/stored" },
  ],
  blame_setting: [
    { key: "note/stored", at: "2999-01-01", within: 5 },
    { key: "note/stored", cursor: "blame:3.0" },
  ],
  plan_revert: [
    { to: "2000-01-01", kinds: ["note"], keys: ["note/stored"] },
    { undo: [3], overwrite: true },
    { credential: "owner@example.com", since: "2000-01-01", kinds: ["note"] },
  ],
  get_activity: [{ from: "2000-01-01", to: "2999-01-01", buckets: 2 }],
  get_checkpoint: [{}],
  get_proof: [{ seq: 1 }, { fromSize: 1 }],
  list_proposals: [{ status: "pending", cursor: "proposals:9" }, { id: "p-1" }],
  decide_proposal: [{ id: "p-1", decision: "reject", comment: "why" }],
  withdraw_proposal: [{ id: "p-1", comment: "why" }],
  set_secret: [{ key: "note/stored", path: "/inner/name", value: "entered", ...note(fresh) }],
  reveal_settings: [{ keys: ["note/absent"] }],
  upload_branding_image: [
    { filename: "logo.svg", content: svg("logo"), reason: "why", ticket: "T-1" },
  ],
  get_branding_image: [{ filename: "logo.svg" }],
  create_key: [
    {
      class: "app",
      name: "pipeline",
      member: "spare@example.com",
      scopes: ["settings:read"],
      prefixes: ["note/"],
      reveal: ["note/"],
      expires: "2999-01-01",
    },
  ],
  revoke_key: [{ id: "k-0" }],
  list_keys: [{}],
  invite_member: [{ member: "spare@example.com" }],
  create_tenant: [{ name: fresh, owner: "first@example.com", catalog: "none" }],
});

/** The paths to a value and to all that it holds. @returns {string[][]} */
export function pathsIn(value, path = []) {
  const members = value !== null && typeof value === "object" ? Object.entries(value) : [];
  return [path, ...members.flatMap(([name, inner]) => pathsIn(inner, [...path, name]))];
}

/**
 * Ways to put a secret at one place of the arguments. Each gives the value to stand there instead,
 * or undefined if it does not apply.
 * @type {Record<string, (value: any, secret: string) => any>}
 */
export const spoilers = {
  "in its place": (_, secret) => secret,
  "after a space": (value, secret) =>
    typeof value === "string" ? `${value} ${secret}` : undefined,
  "after a slash": (value, secret) =>
    typeof value === "string" ? `${value}/${secret}` : undefined,
  "in front": (value, secret) => (typeof value === "string" ? `${secret}.${value}` : undefined),
  "as a name": (value, secret) =>
    value?.constructor === Object ? { ...value, [secret]: 1 } : undefined,
};

/** A copy of `value` with the spoiler applied at `path`, or undefined. */
export function spoilt(value, [name, ...rest], spoiler, secret) {
  if (name === undefined) return spoiler(value, secret);
  const inner = spoilt(value[name], rest, spoiler, secret);
  return inner === undefined ? undefined : Object.assign(structuredClone(value), { [name]: inner });
}
