// `settled import`, `get --out`, and the pipeline that they make with `apply`.
import assert from "node:assert/strict";
import { existsSync, readFileSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";

import { folderOf, newestSeq, storedConfigs, writeFiles } from "./support/folders.mjs";
import { assertOutcome, runOnTerminal } from "./support/program.mjs";
import { serverForSuite } from "./support/server.mjs";

const importer =
  (server) =>
  (path, kind, ...args) =>
    server.run(["import", path, "--kind", kind, ...args]);

const defineKind = (server, id, properties = {}) =>
  server.apply([{ kind: "kind", id, op: "set", config: { schema: { type: "object", properties } } }]);

describe("import", () => {
  const server = serverForSuite();
  const runImport = importer(server);

  it("defines a new kind and stores a folder in one event, and then finds it unchanged", async () => {
    const folder = await folderOf(server, {
      "prod/api.yml": "replicas: 3\nenabled: no\nversion: 1.10\n",
      "prod.TOML": "replicas = 1\nenabled = true\n",
      "a.b.json": Buffer.from('\uFEFF{"replicas": 2,} // two', "utf16le"),
      "README.md": "# Settings",
      ".git/x.json": "not JSON",
      ".hidden.json": "not JSON",
    });
    symlinkSync("..", join(folder, "prod/loop"));
    symlinkSync("prod.TOML", join(folder, "staging.toml"));
    const before = await newestSeq(server);
    assertOutcome(await runImport(folder, "service", "--yes", "--reason", "Day one"), {
      stdout: /kind\/service {2}create[^]*\/replicas: number[^]*Plan: 5 to create/,
      stderr: /README\.md[^]*kept as text[^]*prod\/api\.yml:3/,
    });
    assert.deepEqual(await storedConfigs(server, "service"), {
      "a.b": { replicas: 2 },
      prod: { replicas: 1, enabled: true },
      "prod/api": { replicas: 3, enabled: false, version: "1.10" },
      staging: { replicas: 1, enabled: true },
    });
    assertOutcome(await runImport(`${folder}/`, "service", "--prune"), { stdout: /4 unchanged/ });
    const { applied } = JSON.parse((await runImport(folder, "service", "--json")).stdout);
    assert.deepEqual(new Set(applied.map(({ action }) => action)), new Set(["unchanged"]));
    assert.equal(await newestSeq(server), before + 1);
  });

  it("asks first, and without a terminal only shows", async () => {
    const folder = await folderOf(server, { "a.json": "{}" });
    assertOutcome(await runImport(folder, "asked"), { status: 2, stderr: /to create[^]*--yes/ });
    const type = (reply) =>
      runOnTerminal(["import", folder, "--kind", "asked"], { reply, env: server.environment() });
    assert.equal((await type("n\n")).status, 1);
    assert.match((await type("y\n")).screen, /2 to create[^]*Applied/);
  });

  it("takes singletons and policies, and reads by their schemas", async () => {
    const folder = await folderOf(server, {
      "look.toml": 'accentColor = "#0055ff"',
      "policies/login_policy.yaml": "enabled: off",
    });
    assertOutcome(await runImport(join(folder, "look.toml"), "branding", "--yes"), {
      stdout: /\+ branding {2}create/,
    });
    assertOutcome(await runImport(join(folder, "policies"), "governance", "--yes"));
    assert.equal((await storedConfigs(server, "governance")).login_policy.enabled, false);
  });

  it("reads by the schema under a key that cannot reach the definition", async () => {
    await defineKind(server, "narrow", { live: { type: "boolean" }, tag: { type: "string" } });
    const { key } = await server.answer("create_key", {
      class: "app",
      name: "pipeline",
      prefixes: ["narrow/"],
    });
    const outcome = await server.run(["import", "-", "--kind", "narrow", "--id", "x/y", "--yes"], {
      input: "live: no\ntag: 1.10",
      env: { SETTLED_KEY: key },
    });
    assertOutcome(outcome, { stderr: /^$/ });
    assert.deepEqual(await storedConfigs(server, "narrow"), { "x/y": { live: false, tag: "1.10" } });
  });

  it("names every file that it cannot read, and the file of a refusal", async () => {
    await defineKind(server, "strict", { port: { type: "integer" } });
    const folder = await folderOf(server, {
      "good.json": "{}",
      "list.yaml": "- hunter2",
      "open.toml": '\nhunter2 = "hunter2',
    });
    const unread = await runImport(folder, "strict", "--yes");
    assertOutcome(unread, { status: 2, stderr: /list\.yaml: .*line 1[^]*open\.toml: .*line 2/ });
    assert.doesNotMatch(unread.stderr, /hunter2/);
    await writeFiles(folder, { "list.yaml": "port: http", "open.toml": "" });
    assertOutcome(await runImport(folder, "strict", "--yes"), {
      status: 1,
      stdout: /strict\/list {2}refused: SETTINGS_INVALID {2}in .*list\.yaml[^]*\/config\/port/,
    });
    await writeFiles(folder, { " .json": "{}" });
    assertOutcome(await runImport(folder, "strict", "--yes"), { status: 1, stderr: /In .*\/ \.json/ });
    assert.deepEqual(await storedConfigs(server, "strict"), {});
  });

  it("refuses paths that give no id, or one twice", async () => {
    const folder = await folderOf(server, { "a.json": "{}", "a.yaml": "{}", "b.conf": "x: 1" });
    for (const [path, args, stderr] of [
      ["", [], /a\.json and .*a\.yaml both give the id a/],
      ["", ["--id", "x"], /is a folder/],
      ["a.json", ["--id", "x", "--prune"], /excludes/],
      ["b.conf", [], /--format/],
    ]) {
      assertOutcome(await runImport(join(folder, path), "odd", ...args), { status: 2, stderr });
    }
    assertOutcome(await runImport(join(folder, "b.conf"), "odd", "--format", "yaml", "--yes"));
    assert.deepEqual(await storedConfigs(server, "odd"), { b: { x: 1 } });
  });

  it("prunes, but not after a slip of the path", async () => {
    const folder = await folderOf(server, { "p/a.json": "{}", "p/b.json": "{}", "c.json": "{}" });
    assertOutcome(await runImport(folder, "pruned", "--yes"));
    const prune = (path) => runImport(path, "pruned", "--prune", "--yes");
    assertOutcome(await prune(await folderOf(server)), { status: 2, stderr: /holds no/ });
    assertOutcome(await prune(join(folder, "typo")), { status: 3, stderr: /No such file/ });
    assertOutcome(await prune(join(folder, "p")), { status: 1, stderr: /would delete all 3/ });
    rmSync(join(folder, "c.json"));
    symlinkSync("gone.json", join(folder, "c.json"));
    assertOutcome(await prune(folder), { status: 3, stderr: /cannot read .*c\.json/ });
    rmSync(join(folder, "c.json"));
    assertOutcome(await prune(folder), { stdout: /1 to delete, 2 unchanged/ });
    assert.deepEqual(Object.keys(await storedConfigs(server, "pruned")), ["p/a", "p/b"]);
  });

  for (const [kind, count, content] of [
    ["many", 1200, "n: 1"],
    ["large", 6, `text: ${"x".repeat(900_000)}`],
  ]) {
    it(`says that ${kind} files take several batches, and later sends only what differs`, async () => {
      const files = Array.from({ length: count }, (_, i) => [`f${i}.yaml`, content]);
      const folder = await folderOf(server, Object.fromEntries(files));
      const plan = join(server.folder, `${kind}.plan`);
      assertOutcome(await runImport(folder, kind, "--out", plan), { status: 1, stderr: /takes 2/ });
      const first = await runImport(folder, kind, "--yes", "--json", "--idempotency-key", kind);
      assertOutcome(first, { stderr: /takes 2 batches/ });
      const { applied, seqs } = JSON.parse(first.stdout);
      assert.deepEqual([applied.length, seqs.length], [count + 1, 2]);
      await writeFiles(folder, { "f5.yaml": "n: 2" });
      assertOutcome(await runImport(folder, kind, "--prune", "--out", plan));
      assert.equal(JSON.parse(readFileSync(plan, "utf8")).changes.length, 1);
    });
  }
});

describe("a pipeline", () => {
  const server = serverForSuite();
  const runImport = importer(server);

  it("saves a plan, applies it later, and detects drift", async () => {
    const folder = await folderOf(server, { "a.yaml": "n: 1" });
    const plan = join(server.folder, "plan.toml");
    const before = await newestSeq(server);
    assertOutcome(await runImport(folder, "app", "--out", plan, "--exit-code"), { status: 5 });
    assert.equal(await newestSeq(server), before);
    assertOutcome(await server.run(["plan", plan, "--exit-code"]), { status: 5 });
    assertOutcome(await server.run(["apply", plan, "--yes"]), { stdout: /Applied/ });

    assertOutcome(await runImport(folder, "app", "--out", plan, "--exit-code"));
    assertOutcome(await server.run(["apply", plan, "--yes"]), { stdout: /Nothing to change/ });
    assert.equal(await newestSeq(server), before + 1);

    await server.apply([{ kind: "app", id: "extra", op: "set", config: {} }]);
    assertOutcome(await runImport(folder, "app", "--exit-code"));
    assertOutcome(await runImport(folder, "app", "--exit-code", "--prune", "--yes"), {
      status: 5,
      stdout: /app\/extra {2}delete/,
    });
    assert.equal(await newestSeq(server), before + 2);
  });

  it("plan and apply take YAML and TOML, from stdin too", async () => {
    const yaml = `changes:
      - {kind: kind, id: site, op: set, config: {schema: {properties: {live: {type: boolean}}}}}
      - {kind: site, id: 010, op: set, config: {live: no, country: no}}`;
    assertOutcome(await server.run(["apply", "-", "--yes"], { input: yaml }), {
      stderr: /kept as text[^]*standard input:3/,
    });
    const toml = `[[changes]]\nkind = "site"\nid = "010"\nop = "set"
      config = {live = false, country = "no"}`;
    assertOutcome(await server.run(["plan", "-", "--exit-code"], { input: toml }), {
      stdout: /site\/010 {2}unchanged/,
    });
  });
});

describe("get --out", () => {
  const server = serverForSuite();
  const runImport = importer(server);
  const ids = ["a", "a/b", "a.json", "a.json/c", "a.toml/c", ".hidden/.x", "%2E", "é 1.10"];
  const config = { word: "no", number: 0.1, lines: "a\n\tb", list: [{ on: "1.10" }, []], none: {} };

  it("writes files that import back unchanged", async () => {
    await defineKind(server, "note");
    await server.apply(ids.map((id) => ({ kind: "note", id, op: "set", config })));
    await server.apply([{ kind: "branding", op: "set", config: { accentColor: "#0055ff" } }]);
    for (const format of ["json", "yaml", "toml"]) {
      const out = await folderOf(server);
      assertOutcome(await server.run(["get", "note", "branding", "--out", out, "--format", format]));
      assertOutcome(await runImport(join(out, "note"), "note", "--prune", "--exit-code"), {
        stdout: /Plan: 8 unchanged/,
        stderr: /^$/,
      });
      assertOutcome(await runImport(join(out, "branding"), "branding", "--prune", "--exit-code"));
    }
  });

  it("writes nothing that TOML cannot hold, through a link, or beside a twin", async () => {
    await defineKind(server, "holed");
    await server.apply([
      { kind: "holed", id: "a", op: "set", config: {} },
      { kind: "holed", id: "sub/b", op: "set", config: { x: null } },
    ]);
    const [out, elsewhere] = [await folderOf(server), await folderOf(server)];
    const get = (...args) => server.run(["get", "holed", "--out", out, ...args]);
    assertOutcome(await get("--format", "toml"), { status: 1, stderr: /holed\/sub\/b: .*null at \/x/ });
    symlinkSync(elsewhere, join(out, "sub"));
    assertOutcome(await get(), { status: 3, stderr: /is a link/ });
    assert.deepEqual(readdirSync(elsewhere), []);
    await writeFiles(out, { "a.yml": "" });
    assertOutcome(await get(), { status: 3, stderr: /same id/ });
    assert.ok(!existsSync(join(out, "a.json")));
  });
});

describe("secrets in files", () => {
  const server = serverForSuite();
  const runImport = importer(server);
  const secret = (name) => `marker-${name}-0123456789abcdef`;
  const file = (password) =>
    `password: ${secret(password)}\npasswordMinLength: 12\nhooks: [{token: ${secret("hook")}}]`;

  it("are sealed in a saved plan, shown masked, and unchanged the second time", async () => {
    const folder = await folderOf(server, { "db.yaml": file("one") });
    const plan = join(server.folder, "sealed.plan");
    const outcomes = [
      await runImport(folder, "store", "--out", plan),
      await server.run(["apply", plan, "--yes"]),
      await runImport(folder, "store", "--exit-code"),
      await server.run(["get", "store/db"]),
    ];
    assertOutcome(outcomes[0], {
      stdout: /Sealed.*: \/hooks\/\*\/token, \/password\n[^]*\/password: <new secret/,
    });
    assertOutcome(outcomes[1], { stdout: /Applied/ });
    assertOutcome(outcomes[2], { stdout: /1 unchanged/ });
    assertOutcome(outcomes[3], { stdout: /"password": <secret #\S+[^]*"passwordMinLength": 12/ });
    assert.doesNotMatch(JSON.stringify(outcomes) + readFileSync(plan, "utf8"), /marker-/);

    await writeFiles(folder, { "db.yaml": file("two") });
    assertOutcome(await runImport(folder, "store", "--yes"), {
      stdout: /- \/password: <secret #.*\n +\+ \/password: <new secret/,
    });
  });

  it("are written as masks that keep them", async () => {
    assertOutcome(await runImport(await folderOf(server, { "db.yaml": file("one") }), "kept", "-y"));
    for (const format of ["json", "yaml", "toml"]) {
      const out = await folderOf(server);
      assertOutcome(await server.run(["get", "kept", "--out", out, "--format", format]));
      assert.doesNotMatch(readFileSync(join(out, `db.${format}`), "utf8"), /mark|preview/);
      assertOutcome(await runImport(out, "kept", "--exit-code"), { stdout: /1 unchanged/ });
    }
  });
});
