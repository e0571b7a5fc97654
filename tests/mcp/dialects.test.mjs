// `--config` obeys each client's file, or refuses the entry. And `doctor`.
import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import test from "node:test";
import { saved, stub } from "./gateway_support.mjs";
import { speak } from "./raw_client.mjs";
import { CLI, directory, eventually, run } from "./support.mjs";

const TOOLS = { get: [], put: [], wipe: [] };

/** Saves the files in a folder that is also the home, and runs the binary there on the first. */
function within(t, files, args, env = {}) {
  const home = directory(t);
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(home, name)), { recursive: true });
    writeFileSync(
      join(home, name),
      (typeof content === "string" ? content : JSON.stringify(content)).replaceAll("HERE", home),
    );
  }
  const line = args[0] === "doctor" ? args : ["--config", Object.keys(files)[0], ...args];
  const done = run(CLI, line, { cwd: home, env: { PATH: process.env.PATH, HOME: home, ...env } });
  return { ...done, home, json: () => JSON.parse(done.stdout.replaceAll(home, "HERE") || assert.fail(done.stderr)) };
}

/** Each tool that is listed, with a `?` if it asks first. */
const offered = (t, files) =>
  within(t, files, ["list", "--json"])
    .json()
    .tools.map((tool) => tool.name + (tool._meta?.needsApproval ? "?" : ""))
    .join(" ");

test("the rules that a client keeps for tools hold", (t) => {
  const { entry } = stub(t, TOOLS);
  const mcp = { db: { type: "local", command: [entry.command, ...entry.args] } };
  assert.equal(
    offered(t, { "opencode.json": { mcp, tools: { "db_w*": false }, permission: { db_put: "ask" } } }),
    "db_get db_put?",
  );
  assert.equal(
    offered(t, { "opencode.json": { mcp, permission: { db_put: "allow", "*": "deny", db_get: "allow" } } }),
    "db_get",
  );

  const codex = `[mcp_servers.db]\ncommand = '${entry.command}'\nargs = ${JSON.stringify(entry.args)}\n`;
  const modes = "default_tools_approval_mode = 'prompt'\n[mcp_servers.db.tools.get]\napproval_mode = 'approve'";
  assert.equal(offered(t, { "config.toml": codex + modes }), "db_get db_put? db_wipe?");
  assert.equal(offered(t, { "config.toml": `${codex}tools.put.approval_mode = 'prompt'` }), "db_get db_put? db_wipe");

  const profiles = { write: { context_servers: { db: { tools: { wipe: false } } } } };
  assert.equal(
    offered(t, { "settings.json": { context_servers: { db: entry }, agent: { profiles } } }),
    "db_get db_put",
  );

  const gemini = { mcpServers: { db: { ...entry, includeTools: ["get(id)"] }, Off: entry } };
  assert.equal(
    offered(t, { ".gemini/settings.json": gemini, ".gemini/mcp-server-enablement.json": { off: { enabled: false } } }),
    "db_get",
  );

  const one = { ...entry, "standard-tool": { only: ["get"] } };
  const projects = {
    HERE: { mcpServers: { local: one }, disabledMcpServers: ["off"] },
    "/elsewhere": { mcpServers: { other: one } },
  };
  assert.equal(offered(t, { ".claude.json": { mcpServers: { user: one, off: one }, projects } }), "local_get user_get");
  const claude = {
    ".claude/settings.json": { permissions: { deny: ["Bash(rm *)", "mcp__my_db__wipe", "mcp__all", "mcp__al"] } },
    "p/.claude/settings.json": { permissions: { ask: ["mcp__*__put", "mcp__my_db__w*"], allow: ["mcp__all"] } },
    "p/.claude/settings.local.json": { disabledMcpjsonServers: ["off"] },
  };
  const mcpServers = { "my db": entry, all: entry, all2: one, off: entry };
  assert.equal(offered(t, { "p/.mcp.json": { mcpServers }, ...claude }), "my_db_get my_db_put? all2_get");
  assert.equal(offered(t, { ".claude.json": { mcpServers: { all: entry, off: one } }, ...claude }), "off_get");
  assert.equal(
    offered(t, {
      "cline_mcp_settings.json": {
        mcpServers: { db: { transport: { type: "stdio", ...entry }, disabledTools: ["wipe"] } },
      },
    }),
    "db_get db_put",
  );
});

test("variables expand as in the file's client, and a value keeps its spelling", (t) => {
  const { entry } = stub(t, TOOLS);
  const given = (files, env) => within(t, files, ["call", "db_get"], env).json();
  const withArgs = (...args) => ({ ...entry, args: [...entry.args, ...args] });
  const braced = (name) => `\${${name}}`;

  const code = {
    servers: { db: { ...withArgs("~/a"), envFile: `${braced("workspaceFolder")}/.env`, env: { B: "own" } } },
  };
  const seen = given({
    "p/.vscode/mcp.json": code,
    "p/.env": "\ufeff# note\r\nexport A='x$HOME#y'\r\nB=file\r\nC=3 # why\r\n",
  });
  assert.deepEqual(
    [seen.argv, seen.cwd, seen.env.A, seen.env.B, seen.env.C],
    [["HERE/a"], "HERE/p", "x$HOME#y", "own", "3"],
  );

  const spelt = JSON.stringify({ mcpServers: { db: withArgs("x9#$HOME!k", 310, "a$low") } }).replace(",310,", ",3.10,");
  for (const name of ["any.json", ".cursor/mcp.json"])
    assert.deepEqual(given({ [name]: spelt }).argv, ["x9#$HOME!k", "3.10", "a$low"]);
  assert.deepEqual(given({ "any.json": { mcpServers: { db: withArgs("$HOME/a", "-c", "echo $HOME") } } }).argv, [
    "HERE/a",
    "-c",
    "echo $HOME",
  ]);
  assert.deepEqual(given({ ".cursor/mcp.json": { mcpServers: { db: withArgs("$HOME") } } }).argv, ["$HOME"]);
  const extension = { mcpServers: { db: withArgs("a$low", "$unset", braced("extensionPath")) } };
  assert.deepEqual(given({ "x/gemini-extension.json": extension }, { low: "1" }).argv, ["a1", "$unset", "HERE/x"]);

  const plugin = { mcpServers: { db: withArgs(braced("CLAUDE_PLUGIN_ROOT"), braced("CLAUDE_PLUGIN_DATA")) } };
  assert.deepEqual(given({ "x/.claude-plugin/plugin.json": plugin }).argv, [
    "HERE/x",
    "HERE/.claude/plugins/data/x-inline",
  ]);
  const mcp = { db: { type: "local", command: [entry.command, ...entry.args], environment: { A: "{file:~/key}" } } };
  assert.equal(given({ "x/opencode.json": { mcp }, key: "k1\n" }).env.A, "k1");
  const codex = `[mcp_servers.db]\ncommand = '${entry.command}'\nargs = ${JSON.stringify(entry.args)}\nenv_vars = [{name = 'A'}]\nenv.B = 3.10`;
  assert.partialDeepStrictEqual(given({ "config.toml": codex }, { A: "1" }).env, { A: "1", B: "3.10" });
});

test("what can't be obeyed, a slip, and a missing program each fail the entry", (t) => {
  const cases = [
    ['"sandboxEnabled": true', /only its client can obey `sandboxEnabled`.*standard-tool install/],
    ['"headersHelper": "x"', /only its client can obey/],
    ['"envFile": "none"', /`envFile`: cannot read it/],
    ['"standard-tools": {}', /as `standard-tool`/],
    ['"read_only": true', /belongs under `standard-tool`/],
    ['"standard-tool": {"only": ["a"]}, "standard-tool": {}', /`standard-tool` is given twice/],
    ['"standard-tool": {"pin": {"a": 1, "a": 2}}', /`a` is given twice/],
    ['"command": "no-such-program"', /its program can't be found/],
  ];
  for (const [keys, expected] of cases) {
    const [server] = within(t, { "a.json": `{"mcpServers": {"db": {"command": "node", ${keys}}}}` }, [
      "servers",
      "--json",
    ]).json();
    assert.equal(server.status, keys.includes("no-such-program") ? "enabled" : "unusable");
    assert.match(server.problem, expected);
  }
});

test("`serve` follows edits to the file, and restarts only the entries that changed", async (t) => {
  const [a, b] = [stub(t, { get: [] }), stub(t, TOOLS)];
  const file = saved(t, { a: a.entry, b: b.entry });
  const it = await speak(t, "old", ["--config", file, "serve"]);
  assert.equal((await it.names()).length, 4);
  const before = b.pid();
  writeFileSync(file, "{ half");
  await eventually(() => /the servers stay as they are/.test(it.stderr));
  assert.equal((await it.names()).length, 4);

  writeFileSync(file, JSON.stringify({ mcpServers: { a: a.entry, b: { ...b.entry, disabledTools: ["wipe"] } } }));
  await eventually(async () => `${await it.names()}` === "a_get,b_get,b_put");
  assert.deepEqual([a.log().length, b.log().length], [1, 2]);
  await eventually(() => run("ps", ["-p", before]).status === 1);
  assert.ok(it.notifications("tools/list_changed").length > 0);
});

test("an edit with a mistake in it does not end `serve`", async (t) => {
  const [a, b] = [stub(t, { get: [] }), stub(t, { put: [] })];
  const cases = [
    [[], { a: a.entry }, { a: { ...a.entry, "standard-tool": { exclude: ["typo"] } } }, ""],
    [[], { a: a.entry }, { a: { ...a.entry, "standard-tool": { exclud: [] } } }, ""],
    [["--confirm", "a_get"], { a: a.entry, b: b.entry }, { b: b.entry }, "b_put"],
  ];
  const env = { STANDARD_TOOL_HOME: directory(t) };
  // The second round starts from the cache.
  for (const [flags, before, after, left] of [...cases, ...cases]) {
    const file = saved(t, before);
    const it = await speak(t, "old", ["--config", file, "serve", ...flags], { env });
    const names = `${await it.names()}`;
    writeFileSync(file, JSON.stringify({ mcpServers: after }));
    await eventually(async () => `${await it.names()}` === left);
    writeFileSync(file, JSON.stringify({ mcpServers: before }));
    await eventually(async () => `${await it.names()}` === names);
  }
});

test("`doctor` gives each problem with its fix, and starts a project's servers only when it may", (t) => {
  const [fine, theirs] = [stub(t, { [`get_${"x".repeat(50)}`]: [] }), stub(t, TOOLS)];
  const shapes = { command: process.env.PYTHON, args: [join(import.meta.dirname, "fastmcp_server.py")] };
  const wrapped = {
    command: CLI,
    args: ["serve", "--to", "portable", "--keep-names", "--", shapes.command, ...shapes.args],
  };
  const broken = {
    command: "node",
    args: ["-e", "console.error('no ' + process.env.KEY); process.exit(1)"],
    env: { KEY: "s3cr3t-value" },
  };
  const mcpServers = {
    "a-long-name": fine.entry,
    broken,
    missing: { command: "no-such-program" },
    shapes,
    wrapped,
    off: { ...broken, disabled: true },
  };
  const files = { ".gemini/settings.json": { mcpServers }, ".mcp.json": { mcpServers: { theirs: theirs.entry } } };

  const done = within(t, files, ["doctor", "--json"]);
  assert.match(done.stderr, /starting the servers of .*settings.json: a-long-name \(node\), broken/);
  const reports = Object.fromEntries(done.json().map((report) => [report.server, report]));
  const said = (name) =>
    [reports[name].status, ...reports[name].problems.map((it) => `${it.problem} => ${it.fix}`)].join("\n");
  assert.match(said("a-long-name"), /^ok\n.*longer than 63 characters => shorten the entry's name by 7 characters$/);
  assert.match(said("broken"), /^failed\n.*exit status: 1.*no \[hidden\] => run its command/s);
  assert.match(said("missing"), /^failed\nits program can't be found => install it/);
  assert.match(
    said("shapes"),
    /^ok\nas written, .* would refuse .*describe.* => run `standard-tool install \S+ --server shapes`$/,
  );
  assert.deepEqual([said("wrapped"), reports.wrapped.refusedAsWritten, reports.wrapped.tools], ["ok", ["describe"], 5]);
  assert.deepEqual([said("off"), said("theirs"), theirs.log(), done.status], ["skipped", "skipped", [], 1]);

  const named = within(t, files, ["doctor", ".mcp.json"]);
  assert.match(named.stdout, /theirs: started in \d+ ms, 3 tools, 0.1 KB of declarations/);
  assert.equal(named.status, 0);
});
