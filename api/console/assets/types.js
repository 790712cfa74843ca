// The shapes of the server's answers, as far as the console reads them. /openapi.json has all.

/**
 * @typedef {any} Json
 * @typedef {"low" | "high" | "critical"} Risk
 * @typedef {{tenant: string, csrf: string, minPasswordLength: number, publicUrl: string,
 *   idleTimeoutSeconds: number,
 *   member: {id: string, email: string, name: string | null, role: string}}} Session
 * @typedef {{id: string, email: string | null, class: string, credential: string} | null} Actor
 * @typedef {{path: string, message: string}} Issue
 * @typedef {{error: string, code: string, hint?: string, data?: Json}} RefusalBody
 *
 * @typedef {{kind: string, id: string | null, key: string, hash: string, revision: number,
 *   config: Json}} Resource
 * @typedef {{kind: string, scope: string, description: string, baseRisk: Risk, areas: string[],
 *   read: boolean, write: boolean}} KindSummary
 * @typedef {{description: string, schema?: Json, effects: {effect: string, risk: Risk}[]}} Shape
 * @typedef {Shape & {kind: string, ids: string, idParts: {field: string, form: string}[],
 *   configNamesId: boolean, ops: string[], acts: {name: string, description: string}[],
 *   baseRisk: Risk, takesSecrets: boolean, write: boolean,
 *   policies: (Shape & {id: string})[]}} Kind
 *
 * @typedef {{kind: string, id?: string | null, op: string, config?: Json, act?: string}} Change
 * @typedef {Record<string, string | null>} Expected
 * @typedef {{path: string, before?: Json, after?: Json}} DiffEntry
 * @typedef {{key: string, action?: string, act?: string, diff: DiffEntry[], risk?: Risk,
 *   effects?: string[], diffTruncated?: boolean, alsoCreates?: string[], alsoDeletes?: string[],
 *   result?: Json, refusal?: RefusalBody, currentHash?: string | null}} Outcome
 * @typedef {{approvals: number, someoneElse: boolean, reason: boolean, ticket: boolean,
 *   coolingOffSeconds: number}} Requirement
 * @typedef {{ok: boolean, changes: Outcome[], risk: Risk, needsApproval: boolean,
 *   requires?: Requirement}} Plan
 * @typedef {{applied: {key: string, result?: Json}[], seq: number}} Applied
 * @typedef {{key: string | null, path?: string, seq?: number, code: string, message: string}} Conflict
 *
 * @typedef {{time: string, decision: string, actor: Actor, comment: string | null}} Decision
 * @typedef {{id: string, type: string, status: string, time: string, actor: Actor, via: string,
 *   reason: string | null, ticket: string | null, client: string | null, risk: Risk,
 *   approvalsNeeded?: number, approvalsGiven?: number, someoneElse?: boolean,
 *   notBefore?: string | null, expires?: string, appliedSeq?: number, decisions: Decision[],
 *   you?: {mayApprove: boolean, mayReject: boolean, mayWithdraw: boolean, whyNot?: string},
 *   changes: Outcome[]}} Proposal
 * @typedef {{seq: number, time: string, type: string, outcome: string, actor: Actor, via: string,
 *   reason: string | null, ticket: string | null, client: string | null, risk: Risk,
 *   proposal?: string, decision?: string, comment?: string, breakGlass?: boolean, step?: string,
 *   partial?: boolean, approvals: Decision[], applied: Outcome[], intended?: {key: string}[],
 *   refused?: {key: string | null, code: string}[]}} LedgerEvent
 * @typedef {{path: string, seq: number, time: string, actor: Actor, value: Json,
 *   reason: string | null, orEarlier?: boolean}} BlamedField
 * @typedef {{from: string, to: string} & Record<Risk, number>} Bucket
 * @typedef {{id: string, class: string, name: string, member: {id: string, email: string | null},
 *   scopes: string[], prefixes?: string[] | null, reveal?: string[] | null,
 *   expires?: string | null, time: string}} AccessKey
 *
 * @typedef {{nextCursor: string | null}} Paged
 * @typedef {object} Answers
 * @property {Paged & {kinds: KindSummary[], resources: Resource[], refused: RefusalBody[]}} get_settings
 * @property {Kind} get_kind
 * @property {Plan} plan_settings
 * @property {Applied} apply_settings
 * @property {Applied} set_secret
 * @property {Applied} upload_branding_image
 * @property {{mediaType: string, content: string}} get_branding_image
 * @property {Paged & {proposals: Proposal[]}} list_proposals
 * @property {Proposal} decide_proposal
 * @property {Proposal} withdraw_proposal
 * @property {Paged & {events: LedgerEvent[]}} get_history
 * @property {{buckets: Bucket[], partial?: boolean}} get_activity
 * @property {Paged & {changes: Outcome[]}} diff_settings
 * @property {Paged & {fields: BlamedField[]}} blame_setting
 * @property {{changes: Change[], expected: Expected, conflicts: Conflict[]}} plan_revert
 * @property {{keys: AccessKey[]}} list_keys
 * @property {{id: string, key: string}} create_key
 * @property {{id: string}} revoke_key
 * @property {{url: string, expires: string}} invite_member
 */

export {};
