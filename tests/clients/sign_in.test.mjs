// The server's side of the console: its files, sign-in, sessions and invitations.
import assert from "node:assert/strict";
import { readFile, readdir } from "node:fs/promises";
import { extname, join } from "node:path";
import { before, describe, it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { Browser, tokenOf } from "./support/browser.mjs";
import { noteKind, setMember, setNote } from "./support/changes.mjs";
import { exchange } from "./support/http.mjs";
import { modernRequest } from "./support/mcp.mjs";
import { assertOutcome, projectRoot, runSettled } from "./support/program.mjs";
import { serverForSuite, serverForTest } from "./support/server.mjs";

const password = "four unrelated words here";
const otherPassword = "and some other ones";
const owner = "owner@example.com";
const emailOf = (id) => `${id}@example.com`;
const setPolicy = (config) => ({ kind: "sign-in", op: "set", config });
const deleteMember = (id) => ({ kind: "member", id, op: "delete" });
const readdress = (id, email, role) => ({ ...setMember(id, role), config: { email, role } });

function assertRefused(response, status, code) {
  assert.deepEqual([response.status, response.body?.code], [status, code], response.text);
}

const assertEnded = async (browser) =>
  assertRefused(await browser.send("/v1/get_settings", {}), 401, "SESSION_ENDED");

async function assertVoid(server, link) {
  const response = await new Browser(server).send("/auth/accept", {
    token: tokenOf(link),
    password,
  });
  assertRefused(response, 404, "INVITATION_INVALID");
}

const signIn = (server, email, given = password, more = {}) =>
  new Browser(server).send("/auth/sign-in", { email, password: given, ...more });

const invite = async (server, id, options) =>
  (await server.answer("invite_member", { member: emailOf(id) }, options)).url;

/** Adds a member, and signs them in by an invitation. */
async function enrol(server, id, role = "developer") {
  await server.apply([setMember(id, role)]);
  return new Browser(server).accept(await invite(server, id), password);
}

async function applyIn(browser, changes) {
  const plan = await browser.answer("/v1/plan_settings", { changes });
  const expected = Object.fromEntries(plan.changes.map((each) => [each.key, each.currentHash]));
  return browser.send("/v1/apply_settings", { changes, expected });
}

/** The sign-in events that match, oldest first. */
async function signInEvents(server, filter) {
  const args = { type: "sign-in", limit: 200, ...filter };
  return (await server.answer("get_history", args)).events.reverse();
}

const lastSeq = async (server) => (await server.answer("get_history", { limit: 1 })).events[0].seq;

describe("the console's files", () => {
  const server = serverForSuite();
  const get = (path, headers) => exchange(server.url + path, { method: "GET", headers });

  it("are all served as they are, without a key", async () => {
    const folder = join(projectRoot, "api/console/assets");
    const types = {
      ".html": "text/html",
      ".css": "text/css",
      ".js": "text/javascript",
      ".svg": "image/svg+xml",
    };
    for (const name of await readdir(folder)) {
      const response = await get(`/console/${name}`);
      assert.equal(response.text, await readFile(join(folder, name), "utf8"), name);
      assert.equal(response.headers["content-type"].split(";")[0], types[extname(name)]);
    }
    assert.equal((await get("/?from=mail")).text, (await get("/console/index.html")).text);
  });

  it("come with a strict policy, and are revalidated", async () => {
    const { headers } = await get("/");
    assert.match(headers["content-security-policy"], /^default-src 'none'; script-src 'self'; /);
    assert.match(headers["content-security-policy"], /frame-ancestors 'none'; require-trusted/);
    assert.equal(headers["x-content-type-options"], "nosniff");
    assert.equal(headers["referrer-policy"], "no-referrer");
    assert.equal(headers["cross-origin-opener-policy"], "same-origin");
    assert.equal(headers["cache-control"], "no-cache");
    assert.equal((await get("/", { "if-none-match": `W/${headers.etag}` })).status, 304);
    assert.equal((await get("/", { "if-none-match": '"other"' })).status, 200);
  });

  it("are all that is there, and only under the server's own names", async () => {
    for (const path of ["/console/", "/console/absent.js", "/console/..%2fassets.cpp", "/auth/"])
      assertRefused(await get(path), 404, "NOT_FOUND");
    for (const path of ["/", "/auth/session"])
      assertRefused(await get(path, { host: "other.example" }), 403, "HOST_NOT_ALLOWED");
  });
});

describe("a session", () => {
  const partner = "https://partner.example";
  const server = serverForSuite({ serveArgs: ["--allow-origin", partner] });
  const browser = new Browser(server);
  before(() => server.apply([noteKind]));

  it("begins at the link that init printed, which works once", async () => {
    assertRefused(await browser.send("/auth/session"), 401, "UNAUTHENTICATED");
    assert.match(server.signInLink, /^http:\/\/127\.0\.0\.1:7411\/#\/invitation\/stl_i_\w{56}$/);
    const token = tokenOf(server.signInLink);
    assert.deepEqual(await browser.answer("/auth/invitation", { token }), {
      tenant: "default",
      email: owner,
      minPasswordLength: 12,
    });
    const short = await browser.send("/auth/accept", { token, password: "🔑".repeat(11) });
    assertRefused(short, 422, "PASSWORD_TOO_SHORT");

    const accepts = await Promise.all(
      [1, 2].map(() => browser.send("/auth/accept", { token, password })),
    );
    assert.deepEqual(accepts.map(({ status }) => status).sort(), [200, 404]);
    const { headers, body } = accepts.find(({ status }) => status === 200);
    assert.match(
      headers["set-cookie"][0],
      /^settled-\w{8}=stl_s_\w{56}; Path=\/; HttpOnly; SameSite=Strict$/,
    );
    assert.deepEqual(body, {
      tenant: "default",
      member: { id: body.member.id, email: owner, name: null, role: "owner" },
      csrf: body.csrf,
      idleTimeoutSeconds: 1800,
      minPasswordLength: 12,
      publicUrl: server.url,
    });
    const again = await browser.send("/auth/session", undefined, {
      cookie: `other=1; ${browser.cookie}; last=2`,
    });
    assert.deepEqual([again.body, again.headers["cache-control"]], [body, "no-store"]);
  });

  it("calls capabilities as its member, over the channel that no key can claim", async () => {
    assert.equal((await applyIn(browser, [setNote("a", {})])).status, 200);
    const headers = { cookie: browser.cookie, "settled-via": "console" };
    await server.apply([setNote("b", {})], {}, { headers });
    const [byKey, bySession] = (await server.answer("get_history", { kind: "note" })).events;
    assert.deepEqual([bySession.via, bySession.actor.class], ["console", "person"]);
    assert.match(bySession.actor.credential, /^s-\w{16}$/);
    assert.deepEqual([byKey.via, byKey.actor.credential.slice(0, 2)], ["rest", "k-"]);
  });

  it("is no key, and neither a key nor an invitation is a session", async () => {
    const [name, secret] = browser.cookie.split("=");
    const token = tokenOf(await invite(server, "owner"));
    assertRefused(await browser.send("/mcp", modernRequest("tools/list")), 401, "UNAUTHENTICATED");
    assertRefused(await browser.send("/v1/watch"), 401, "UNAUTHENTICATED");
    for (const key of [secret, token])
      assertRefused(await server.call("get_settings", {}, { key }), 401, "INVALID_KEY");
    for (const value of [server.ownerKey, token]) {
      const cookie = `${name}=${value}`;
      assert.equal((await browser.send("/auth/session", undefined, { cookie })).status, 401);
    }
    for (const reason of [secret, token]) {
      const args = { changes: [setNote("c", {})], expected: { "note/c": null }, reason };
      assertRefused(await server.call("apply_settings", args), 422, "SECRET_ARGUMENT_REFUSED");
    }
  });

  it("needs its own CSRF token and the console's own origin", async () => {
    const { csrf } = (await signIn(server, "OWNER@example.com")).body;
    const origins = [partner, "null", "http://127.0.0.1:1"].map((origin) => ({ origin }));
    const tokens = [undefined, "", csrf].map((token) => ({ "settled-csrf": token }));
    for (const headers of [...origins, ...tokens]) {
      for (const [path, body] of [
        ["/v1/get_settings", {}],
        ["/auth/sign-out", {}],
        ["/auth/password", { current: password, password }],
      ]) {
        assertRefused(await browser.send(path, body, headers), 403, "CSRF_REFUSED");
      }
    }
    for (const headers of origins) {
      const response = await browser.send("/auth/sign-in", { email: owner, password }, headers);
      assertRefused(response, 403, "CSRF_REFUSED");
    }
    assertRefused(await browser.send("/auth/sign-out"), 405, "METHOD_NOT_ALLOWED");
  });

  it("is not given for malformed or large requests", async () => {
    for (const body of [{}, [], { email: owner, password: 1 }, { email: owner, password, x: "" }])
      assertRefused(await browser.send("/auth/sign-in", body), 400, "INVALID_ARGUMENTS");
    assertRefused(await signIn(server, owner, "x".repeat(20_000)), 413, "REQUEST_TOO_LARGE");
  });

  it("ends with sign-out, and each step is an event", async () => {
    const leaver = await enrol(server, "leaver");
    const { cookie } = leaver;
    const { headers } = await leaver.send("/auth/sign-out", {});
    assert.match(headers["set-cookie"][0], /=; .*Max-Age=0/);
    await assertEnded(Object.assign(leaver, { cookie }));
    const steps = (await signInEvents(server, { actor: "leaver" })).map(({ step }) => step);
    assert.deepEqual(steps, ["password-set", "signed-in", "signed-out"]);
  });

  it("ends with a change of password, whose maker gets a new one", async () => {
    const changer = await enrol(server, "changer");
    const earlier = Object.assign(new Browser(server), changer);
    const change = (current, chosen) =>
      changer.send("/auth/password", { current, password: chosen });
    assertRefused(await change("wrong", otherPassword), 403, "SIGN_IN_FAILED");
    assertRefused(await change(password, "short"), 422, "PASSWORD_TOO_SHORT");
    assert.equal((await change(password, "caf\u00e9 au lait noir")).status, 200);
    await changer.answer("/v1/get_settings", {});
    await assertEnded(earlier);
    assertRefused(await signIn(server, emailOf("changer")), 401, "SIGN_IN_FAILED");
    assert.equal((await signIn(server, emailOf("changer"), "cafe\u0301 au lait noir")).status, 200);
  });

  it("ends with a reset, which the member's history shows", async () => {
    const first = await enrol(server, "reset");
    const link = await invite(server, "reset");
    await first.answer("/v1/get_settings", {});
    await new Browser(server).accept(link, otherPassword);
    await assertEnded(first);
    const invitations = await signInEvents(server, { key: "member/reset" });
    assert.deepEqual(
      invitations.map(({ step, actor, applied }) => [step, actor.email, applied[0].effects]),
      [
        ["invited", owner, []],
        ["invited", owner, ["resets-password"]],
      ],
    );
  });

  it("follows its member's role, and ends for good when they are disabled", async () => {
    const member = await enrol(server, "paused");
    const link = await invite(server, "paused");
    await server.apply([setMember("paused", "auditor")]);
    assert.equal((await member.answer("/auth/session")).member.role, "auditor");
    await server.apply([setMember("paused", "disabled")]);
    assertRefused(await signIn(server, emailOf("paused")), 401, "SIGN_IN_FAILED");
    await server.apply([setMember("paused", "developer")]);
    await assertEnded(member);
    await assertVoid(server, link);
    assert.equal((await signIn(server, emailOf("paused"))).status, 200);
  });

  it("does not pass to a later member with the same id, nor does a password or a link", async () => {
    const member = await enrol(server, "twice");
    const link = await invite(server, "twice");
    await server.apply([deleteMember("twice")]);
    await server.apply([setMember("twice", "developer")]);
    await assertEnded(member);
    await assertVoid(server, link);
    assertRefused(await signIn(server, emailOf("twice")), 401, "SIGN_IN_FAILED");
  });

  it("ends when someone else changes the member's address, but not when they do", async () => {
    const member = await enrol(server, "moved", "admin");
    assert.equal((await applyIn(member, [readdress("moved", "a@b.example", "admin")])).status, 200);
    assert.equal((await member.answer("/auth/session")).member.email, "a@b.example");

    const { url } = await server.answer("invite_member", { member: "a@b.example" });
    await server.apply([readdress("moved", "c@d.example", "admin")]);
    await assertEnded(member);
    await assertVoid(server, url);
    assertRefused(await signIn(server, "c@d.example"), 401, "SIGN_IN_FAILED");
    await server.answer("invite_member", { member: "c@d.example" });
    const last = (await signInEvents(server, { key: "member/moved" })).at(-1);
    assert.deepEqual(last.applied[0].effects, ["resets-password"]);
  });

  it("belongs to one tenant", async () => {
    const { signInLink } = await server.answer("create_tenant", { name: "other", owner });
    assert.ok(signInLink.startsWith(`${server.url}/#/invitation/`));
    const other = await new Browser(server).accept(signInLink, otherPassword);
    assert.deepEqual((await other.answer("/v1/get_history", { via: "console" })).events.length, 2);
    assertRefused(await signIn(server, owner, otherPassword), 401, "SIGN_IN_FAILED");
    const response = await signIn(server, owner, otherPassword, { tenant: "other" });
    assert.equal(response.body.tenant, "other");
  });

  it("survives a crash and a rebuild, and its reads write nothing", async () => {
    const member = await enrol(server, "stays");
    const gone = await enrol(server, "goes");
    await Object.assign(new Browser(server), gone).answer("/auth/sign-out", {});
    const link = await invite(server, "goes");
    await server.stop("SIGKILL");
    for (const command of ["verify", "rebuild", "verify"])
      assertOutcome(await runSettled([command, "--data", server.data]));
    await server.start();

    const seq = await lastSeq(server);
    await member.answer("/v1/get_settings", {});
    assert.equal(await lastSeq(server), seq);
    await assertEnded(gone);
    await gone.accept(link, otherPassword);
    assert.equal((await signIn(server, emailOf("stays"))).status, 200);
  });
});

describe("an invitation", () => {
  const server = serverForSuite();
  const keyOf = async (id, more) =>
    server.answer("create_key", { class: "person", name: "test", member: emailOf(id), ...more });
  const inviteWith = ({ key }, id) =>
    server.call("invite_member", { member: emailOf(id) }, { key });
  before(() =>
    server.apply(["admin", "developer", "auditor", "disabled"].map((id) => setMember(id, id))),
  );

  it("takes the rights for that member's keys, though an auditor may invite themself", async () => {
    for (const [inviter, invitee, status] of [
      ["admin", "developer", 200],
      ["admin", "owner", 403],
      ["admin", "nobody", 404],
      ["admin", "disabled", 409],
      ["developer", "developer", 200],
      ["developer", "auditor", 403],
      ["developer", "nobody", 403],
      ["auditor", "auditor", 200],
      ["auditor", "developer", 403],
    ]) {
      const response = await inviteWith(await keyOf(inviter), invitee);
      assert.equal(response.status, status, `${inviter} invites ${invitee}`);
    }
  });

  it("cannot be made with a narrowed key, an agent's or an app's", async () => {
    for (const narrowing of [
      { prefixes: ["member"] },
      { scopes: ["admin"] },
      { expires: "2999-01-01" },
      { class: "agent" },
      { class: "app" },
    ]) {
      assertRefused(await inviteWith(await keyOf("owner", narrowing), "owner"), 403, "FORBIDDEN");
    }
  });

  it("is voided by a newer one, and when its maker could no longer make it", async () => {
    const admin = await keyOf("admin");
    const older = await invite(server, "developer", admin);
    const newer = await invite(server, "developer", admin);
    await assertVoid(server, older);
    await new Browser(server).answer("/auth/invitation", { token: tokenOf(newer) });
    await server.apply([setMember("developer", "owner")]);
    await assertVoid(server, newer);
    await server.apply([setMember("developer", "developer")]);

    const link = await invite(server, "auditor", admin);
    await server.answer("revoke_key", { id: admin.id });
    await assertVoid(server, link);
    await assertVoid(server, "not a token");
  });

  it("comes from recover too, under the public URL", async (test) => {
    const publicUrl = "https://settings.example.com";
    const options = ["--public-url", `${publicUrl}/`];
    const own = await serverForTest(test, { initArgs: options, serveArgs: options });
    assert.ok(own.signInLink.startsWith(`${publicUrl}/#/`));
    await own.stop();
    const recover = ["recover", "--data", own.data, "--owner", owner];
    assertOutcome(await runSettled([...recover, "--public-url", "here"]), { status: 2 });
    const { stdout } = await runSettled([...recover, ...options]);
    await own.start();

    await assertVoid(own, own.signInLink);
    const token = tokenOf(stdout.match(/signInLink +(https:\S+)/)[1]);
    const headers = { origin: publicUrl, host: "settings.example.com" };
    const response = await new Browser(own).send("/auth/accept", { token, password }, headers);
    assert.match(response.headers["set-cookie"][0], /^__Host-settled-.*; Secure$/);
  });
});

describe("list_keys", () => {
  const server = serverForSuite();

  it("shows people their own keys, and admins and auditors all", async () => {
    await server.apply([setMember("dev", "developer"), setMember("audit", "auditor")]);
    const create = (member, more) =>
      server.answer("create_key", { class: "person", name: "n", member: emailOf(member), ...more });
    const dev = await create("dev", { expires: "2999-01-01" });
    const auditor = await create("audit");
    const list = async (options) => (await server.answer("list_keys", {}, options)).keys;

    const all = await list();
    assert.equal(all.length, 4);
    assert.deepEqual(await list(auditor), all);
    const [event] = (await server.answer("get_history", { key: `access-key/${dev.id}` })).events;
    assert.deepEqual(await list(dev), [
      {
        id: dev.id,
        class: "person",
        name: "n",
        member: { id: "dev", email: emailOf("dev") },
        issuedBy: event.actor.id,
        scopes: all[2].scopes,
        prefixes: [],
        reveal: [],
        expires: "2999-01-01T23:59:59.999999Z",
        time: event.time,
      },
    ]);
    assert.deepEqual(await list(await create("owner", { prefixes: ["team"] })), []);
    assertRefused(await server.call("list_keys", {}, { key: server.agentKey }), 403, "FORBIDDEN");
  });
});

describe("wrong passwords", () => {
  const server = serverForSuite();
  const guessers = [
    () => signIn(server, emailOf("known"), "wrong"),
    () => signIn(server, emailOf("unknown"), "wrong"),
    () => signIn(server, emailOf("known"), "wrong", { tenant: "unknown" }),
  ];
  before(async () => {
    await server.apply([setPolicy({ maxFailedAttempts: 3 })]);
    await enrol(server, "known");
  });

  it("get one answer in about one time, whoever is named", async () => {
    const answers = [];
    const times = [];
    for (const guess of guessers) {
      const began = performance.now();
      answers.push({ ...(await guess()).body, requestId: "" });
      times.push(performance.now() - began);
    }
    assert.equal(answers[0].code, "SIGN_IN_FAILED");
    for (const answer of answers) assert.deepEqual(answer, answers[0]);
    assert.ok(Math.min(...times) > Math.max(...times) / 4, `${times}`);
  });

  it("lock any address out, under concurrent guesses and across a crash", async () => {
    for (const guess of guessers) {
      const responses = await Promise.all(Array.from({ length: 6 }, guess));
      assert.deepEqual(responses.map(({ status }) => status).sort(), [401, 401, 429, 429, 429, 429]);
    }
    await server.stop("SIGKILL");
    await server.start();
    for (const guess of [...guessers, () => signIn(server, "KNOWN@example.com")]) {
      const response = await guess();
      assertRefused(response, 429, "SIGN_IN_LOCKED");
      assert.ok(response.body.data.retryAfterMs > 800_000);
    }
    const failures = await signInEvents(server, { outcome: "stopped" });
    assert.deepEqual(
      failures.map(({ step, actor, failed }) => [step, actor, failed.key]),
      Array(3).fill(["failed", null, "member/known"]),
    );
  });

  it("are forgiven by a reset, and by time", async () => {
    await new Browser(server).accept(await invite(server, "known"), password);
    await server.apply([setPolicy({ maxFailedAttempts: 1, lockoutSeconds: 1 })]);
    assertRefused(await guessers[0](), 401, "SIGN_IN_FAILED");
    await sleep(1000);
    assert.equal((await signIn(server, emailOf("known"))).status, 200);
  });

  it("wait in a short queue, hold up no other work, and leave at most 20 events", async () => {
    await server.apply([setPolicy({ maxFailedAttempts: 100 })]);
    const member = await enrol(server, "busy");
    let answered = 0;
    const flood = Array.from({ length: 60 }, () => guessers[0]().finally(() => ++answered));
    assertRefused(await Promise.race(flood), 503, "SIGN_IN_BUSY");
    await server.apply([noteKind]);
    await member.answer("/auth/sign-out", {});
    assert.ok(answered < flood.length);

    const failed = (await Promise.all(flood)).filter(({ status }) => status === 401).length;
    for (let count = failed; count < 22; ++count) await guessers[0]();
    assert.equal((await signInEvents(server, { outcome: "stopped" })).length, 4 + 20);
  });
});

describe("time", { concurrency: true }, () => {
  it("ends an idle session, but not one in use", async (test) => {
    const server = await serverForTest(test);
    const [idle, busy] = [await enrol(server, "idle"), await enrol(server, "busy")];
    await server.apply([setPolicy({ idleTimeoutSeconds: 3 })]);
    while ((await signInEvents(server, { via: "server" })).length === 0) {
      await busy.answer("/v1/get_settings", {});
      await sleep(200);
    }
    await assertEnded(idle);
    const [ending] = await signInEvents(server, { via: "server" });
    assert.deepEqual([ending.step, ending.actor.id], ["timed-out", "idle"]);

    // A restart forgets reads, and must not make an idle session young again.
    await sleep(1500);
    await busy.answer("/v1/get_settings", {});
    await sleep(1500);
    await server.stop();
    await server.start();
    await assertEnded(busy);
  });

  it("ends every session and invitation", async (test) => {
    const server = await serverForTest(test);
    const member = await enrol(server, "brief");
    await server.apply([setPolicy({ sessionSeconds: 1, invitationSeconds: 1 })]);
    const link = await invite(server, "brief");
    await sleep(1100);
    await assertEnded(member);
    await assertVoid(server, link);
  });
});

describe("a session's approval under a rule that asks for someone else", () => {
  const server = serverForSuite();
  const people = {};
  let notes = 0;

  /** What becomes of the person's approval of a new change by the owner's agent. */
  async function approval(browser) {
    const id = `n${++notes}`;
    const args = { changes: [setNote(id, {})], expected: { [`note/${id}`]: null } };
    const held = await server.call("apply_settings", args, { key: server.agentKey });
    const decision = { id: held.body.data.proposal, decision: "approve" };
    return (await browser.send("/v1/decide_proposal", decision)).body.code ?? "approved";
  }

  const reinvite = async (inviter, id) => {
    const { url } = await inviter.answer("/v1/invite_member", { member: emailOf(id) });
    return new Browser(server).accept(url, password);
  };

  before(async () => {
    people.early = await enrol(server, "early", "admin");
    const rules = [{ prefixes: ["note"], someoneElse: true }];
    await server.apply([noteKind]);
    await server.apply([{ kind: "change-control", op: "set", config: { rules } }]);
  });

  it("counts if the proposer invited its member before there was such a rule", async () => {
    assert.equal(await approval(people.early), "approved");
  });

  it("does not count if they did so since, whatever that member does next", async () => {
    await server.apply([setMember("late", "admin"), setMember("third", "admin")]);
    const late = await new Browser(server).accept(await invite(server, "late"), password);
    assert.equal(await approval(late), "SELF_APPROVAL");
    await late.answer("/auth/password", { current: password, password: otherPassword });
    assert.equal(await approval(late), "SELF_APPROVAL");
    assert.equal(await approval(await reinvite(late, "third")), "SELF_APPROVAL");
    assert.equal(await approval(await reinvite(late, "late")), "SELF_APPROVAL");
  });

  it("counts after an invitation from a third member", async () => {
    assert.equal(await approval(await reinvite(people.early, "late")), "approved");
  });

  it("does not count after a self-invitation with a key from the proposer", async () => {
    const key = await server.answer("create_key", {
      class: "person",
      name: "borrowed",
      member: emailOf("late"),
    });
    const late = await new Browser(server).accept(await invite(server, "late", key), password);
    assert.equal(await approval(late), "SELF_APPROVAL");
  });

  it("applies a change that was proposed in a session which has ended since", async () => {
    const author = await enrol(server, "author");
    const { proposal } = (await applyIn(author, [setNote("held", {})])).body.data;
    await author.answer("/auth/sign-out", {});
    await people.early.answer("/v1/decide_proposal", { id: proposal, decision: "approve" });
    const [event] = (await server.answer("get_history", { key: "note/held", type: "batch" })).events;
    assert.deepEqual([event.actor.id, event.via], ["author", "console"]);
  });

  it("does not count after a reset by the proposer, even while the rule was off", async (test) => {
    const own = await serverForTest(test);
    await enrol(own, "victim", "admin");
    const taken = await new Browser(own).accept(await invite(own, "victim"), password);
    const rules = [{ prefixes: ["team"], someoneElse: true }];
    await own.apply([{ kind: "change-control", op: "set", config: { rules } }]);
    const held = await own.call("apply_settings", {
      changes: [{ kind: "team", id: "a", op: "set", config: {} }],
      expected: { "team/a": null },
    });
    const decision = { id: held.body.data.proposal, decision: "approve" };
    assertRefused(await taken.send("/v1/decide_proposal", decision), 403, "SELF_APPROVAL");
  });
});
