// `--config` in the commands that run once. The shell's `${..}` is written `%{..}` here.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import test from "node:test";
import { cli, saved, stub } from "./gateway_support.mjs";
import { CLI, ORDERS, run, serve } from "./support.mjs";

const dollars = (value) => JSON.stringify(value).replaceAll("%{", "${");
const ours = (server, settings) => ({ ...server.entry, "standard-tool": settings });

function json(...line) {
  const { status, stdout, stderr } = cli(...line);
  assert.equal(status, 0, stderr);
  return JSON.parse(stdout);
}

function listed(config, ...args) {
  const { status, stdout, stderr } = cli(config, ["list", "--json", ...args]);
  const names = status === 0 ? JSON.parse(stdout).tools.map((tool) => tool.name) : [];
  return { status, stderr, names: names.join(" ") };
}

test("each form of variable is filled in, and other text stays", (t) => {
  const { command, args } = stub(t, { echo: [] }).entry;
  const filled = ["%{A}", "%{env:A}", "{env:A}", "%{NONE:-%{A}}", "%{A:-other}", "%{input:api-key}"];
  const kept = ["$A", "pa$SWORD", "$ecret", "%{1}", '{"a":{}}', "%{OWN}", "-c", "echo $A", "%{"];
  const entry = { command, args: [...args, ...filled, ...kept], cwd: ".cursor" };
  entry.env = { OWN: "%{workspaceFolder}", PORT: 80 };
  const config = saved(t, dollars({ mcpServers: { a: entry } }), ".cursor/mcp.json");
  const before = readFileSync(config);
  const A = JSON.parse(dollars("a b%{HOME}"));
  const { argv, env, cwd } = json(config, ["call", "a_echo"], { A, STANDARD_TOOL_INPUT_API_KEY: A });
  assert.deepEqual(argv, [...filled.map(() => A), ...JSON.parse(dollars(kept))]);
  assert.deepEqual([env.OWN, env.PORT, cwd], [dirname(dirname(config)), "80", dirname(config)]);
  assert.deepEqual(readFileSync(config), before);
});

test("a child gets a basic environment and its own, and --mcp-command still inherits", (t) => {
  const server = stub(t, { echo: [] });
  const config = saved(t, { a: { ...server.entry, env: { MINE: "1" } }, b: { command: "b", env: { THEIRS: "1" } } });
  const basic = { LC_ALL: "C", https_proxy: "http://127.0.0.1:9", SSL_CERT_DIR: "/certs", TMPDIR: "/tmp" };
  const { env } = json(config, ["call", "a_echo"], { ...basic, TOKEN: "1", STANDARD_TOOL_TOKEN: "1" });
  assert.partialDeepStrictEqual(env, { ...basic, PATH: process.env.PATH, MINE: "1" });
  assert.deepEqual([env.TOKEN, env.STANDARD_TOOL_TOKEN, env.THEIRS], [undefined, undefined, undefined]);

  const inherited = run(CLI, ["--mcp-command", server.line, "call", "echo"], { env: { TOKEN: "1" } });
  assert.equal(JSON.parse(inherited.stdout).env.TOKEN, "1");
});

test("Codex's keys name variables, filter tools and set timeouts", async (t) => {
  const { command, args } = stub(t, { echo: ["wait"], b: [], c: [] }).entry;
  const { url } = await serve(t, ORDERS, ["serve", "--http", "0"], { STANDARD_TOOL_TOKEN: "s3cret" });
  const toml = `
    [mcp_servers.a]
    command = "${command}"
    args = ${JSON.stringify(args)}
    env_vars = ["KEY", "NONE"]
    enabled_tools = ["echo", "b", "gone"]
    disabled_tools = ["b"]
    tool_timeout_sec = 1.5
    [mcp_servers.bearer]
    url = "${url}"
    bearer_token_env_var = "KEY"
    [mcp_servers.named]
    url = "${url}"
    env_http_headers = { Authorization = "HEADER" }
    [mcp_servers.wrong]
    url = "${url}"
    http_headers = { Authorization = "Bearer wr0ng" }`;
  const [config, env] = [saved(t, toml, "config.toml"), { KEY: "s3cret", HEADER: "Bearer s3cret" }];
  assert.equal(listed(config, "--server", "a").names, "a_echo");
  assert.equal(json(config, ["call", "a_echo"], env).env.KEY, "s3cret");
  assert.match(cli(config, ["call", "a_echo", "wait:=600000"]).stderr, /within 1.5s/);
  assert.equal(json(config, ["call", "bearer_get_order", "id=1003"], env).id, 1003);
  assert.equal(json(config, ["call", "named_get_order", "id=1003"], env).id, 1003);
  const refused = cli(config, ["call", "wrong_get_order", "id=1003"], env);
  assert.match(`${refused.status} ${refused.stderr}`, /^3 .*`wrong`.*check its `Authorization` header/);
});

test("the clients' filters and ours select tools", (t) => {
  const server = stub(t, { get: [], put: [], drop: [] });
  const config = saved(t, {
    gemini: { ...server.entry, includeTools: ["get", "put"], excludeTools: ["put"] },
    copilot: { ...server.entry, tools: ["put"] },
    none: { ...server.entry, tools: [] },
    only: ours(server, { only: ["?et", "d*"], exclude: ["drop"], prefix: "" }),
    empty: ours(server, { only: [] }),
    safe: ours(server, { readOnly: true }),
  });
  assert.deepEqual(listed(config), { status: 0, stderr: "", names: "gemini_get copilot_put get safe_get" });
});

test("a timeout is in milliseconds, or in Cline's seconds", (t) => {
  const hang = { command: "sleep", args: ["600"] };
  const config = saved(t, {
    gemini: { ...hang, timeout: "200" },
    cline: { ...hang, timeout: 1, alwaysAllow: [] },
    ours: { ...hang, timeout: 600_000, "standard-tool": { timeoutSeconds: 0.3 } },
  });
  assert.match(listed(config).stderr, /`gemini`.* 200ms\n.*`cline`.* 1s\n.*`ours`.* 300ms/);
  assert.match(listed(config, "--server", "ours", "--timeout", "0.1").stderr, /`ours`.* 100ms/);
});

test("tools are closed unless the entry says otherwise, and its rules come before the line's", (t) => {
  const server = stub(t, { wipe: ["dryRun", "owner", "repo"] });
  const config = saved(t, {
    a: ours(server, { pin: { owner: "ours" } }),
    open: ours(server, { closed: false }),
    short: ours(server, { outputLimit: 100 }),
  });
  const stray = ["--input", '{"dry_run": true}'];
  const refused = cli(config, ["call", "a_wipe", ...stray]);
  assert.match(`${refused.status} ${refused.stderr}`, /^2 .*did you mean `dryRun`/s);
  assert.equal(server.log().filter((entry) => entry.call).length, 0);
  assert.deepEqual(json(config, ["call", "open_wipe", ...stray]).input, { dry_run: true });
  assert.match(json(config, ["call", "short_wipe"]), /its result is cut/);

  const line = ["--only", "a_*", "--pin", "repo=r", "--prefix", "x_", "call", "x_a_wipe"];
  assert.deepEqual(json(config, line).input, { owner: "ours", repo: "r" });
});

test("a rule that matches nothing exposes nothing", (t) => {
  const server = stub(t, { get: ["owner"], drop: [] });
  const config = saved(t, {
    good: server.entry,
    exclude: ours(server, { exclude: ["dorp"] }),
    pin: ours(server, { pin: { ownr: "ours" } }),
  });
  const { names, stderr } = listed(config);
  assert.equal(names, "good_get good_drop");
  assert.match(stderr, /`exclude`.*'dorp'.*matches no tool.*\n.*`pin`.*did you mean `owner`/);
  assert.equal(listed(config, "--server", "exclude").status, 2);
  assert.equal(listed(config, "--exclude", "good_dorp").status, 2);
  assert.equal(cli(config, ["--exclude", "good_dorp", "call", "good_drop"]).status, 2);
  // It may be meant for a server that is not running.
  assert.equal(cli(config, ["--exclude", "pin_drop", "call", "good_get"]).status, 0);
  assert.equal(run(CLI, ["--mcp-command", server.line, "--exclude", "dorp", "list"]).status, 2);
});

test("a broken server is named with the end of its output, without secrets, and the others work", (t) => {
  const script =
    'seq 100 >&2; printf "no module %s; \\033[2J%s %s %s %s\\n" "$0" "$2" "$3" "$KEY" "$PLAIN" >&2; exit 4';
  const args = ["-c", script, "/srv/main.js", "--api-key", "s3cret-1", "postgres://me:s3cret-2@db/x"];
  const broken = { command: "sh", args, env: { KEY: "%{KEY}", PLAIN: "s3cret-4" } };
  const mcpServers = { broken, unset: { command: "%{NONE}" }, good: stub(t, { get: [] }).entry };
  const config = saved(t, dollars({ mcpServers }));
  const env = { KEY: "s3cret-3" };
  const { status, stdout, stderr } = cli(config, ["list"], env);
  assert.deepEqual([status, stdout.split("(")[0]], [0, "good_get"]);
  assert.match(stderr, /`broken`.*exit status: 4.*\| 100\n {2}\| no module \/srv\/main.js; \\u001b.*`unset`.*NONE/s);
  assert.doesNotMatch(stderr, /s3cret|\| 50\n/);

  const statusOf = (...line) => cli(config, line, env).status;
  assert.equal(statusOf("call", "broken_get"), 3);
  assert.equal(statusOf("show", "unset_get"), 3);
  assert.equal(statusOf("list", "--server", "broken", "--server", "unset"), 3);
  assert.equal(statusOf("serve", "--server", "unset"), 3);
  assert.equal(statusOf("call", "good_absent"), 2);
  assert.equal(statusOf("list", "--server", "absent"), 2);
  assert.equal(statusOf("list", "--header", "A: b"), 2);
});

test("servers start side by side", (t) => {
  // Each waits for the other to have started.
  const [a, b] = [stub(t, { get: [] }), stub(t, { get: [] })];
  const meet = (server, mine, theirs) => ({
    command: "sh",
    args: ["-c", `touch ${mine}; until [ -e ${theirs} ]; do sleep 0.05; done; exec ${server.line}`],
    cwd: ".",
  });
  assert.equal(listed(saved(t, { a: meet(a, "a", "b"), b: meet(b, "b", "a") })).names, "a_get b_get");
});

test("call and show start only the server that they need, and servers starts none", (t) => {
  const [a, b] = [stub(t, { get: [] }), stub(t, { get: [] })];
  const remote = { url: "http://me:s3cret@127.0.0.1:9/s3cret?key=s3cret", headers: { A: "s3cret" } };
  const old = { ...remote, type: "sse" };
  const config = saved(t, { a: a.entry, b: b.entry, off: { ...b.entry, disabled: true }, remote, old });
  const table = cli(config, ["servers"]);
  assert.deepEqual(table.stdout.split("\n"), [
    "a       stdio  node                enabled",
    "b       stdio  node                enabled",
    "off     stdio  node                disabled",
    "remote  http   http://127.0.0.1:9  enabled",
    "old     sse    http://127.0.0.1:9  unusable",
    "",
  ]);
  assert.match(table.stderr, /^warning: server `old`: .*mcp-remote[^\n]*\n$/);
  assert.deepEqual(json(config, ["servers", "--json", "--server", "a"]), [
    { name: "a", transport: "stdio", target: "node", prefix: "a_", status: "enabled", problem: null },
  ]);
  assert.match(cli(config, ["call", "off_get"]).stderr, /`off` is switched off/);
  assert.deepEqual(a.log(), []);

  for (const command of ["call", "show"]) {
    assert.partialDeepStrictEqual(cli(config, [command, "a_get"]), { status: 0, stderr: "" });
  }
  assert.deepEqual(b.log(), []);
  assert.equal(run(ORDERS, ["servers"]).status, 2);
});

test("a name that two servers have runs neither", (t) => {
  const [a, b] = [stub(t, { b_c: [] }), stub(t, { c: [] })];
  const { status, stderr } = cli(saved(t, { a: a.entry, a_b: b.entry }), ["call", "a_b_c"]);
  assert.match(`${status} ${stderr}`, /^1 .*servers `a` and `a_b`/);
  assert.ok(![...a.log(), ...b.log()].some((entry) => entry.call));
});

test("an entry that leads back to the file starts no copies", (t) => {
  const server = stub(t, { get: [] });
  const config = saved(t, "");
  const script = join(dirname(config), "gateway.sh");
  writeFileSync(script, `exec '${CLI}' --config '${config}' serve`);
  const mcpServers = {
    a: server.entry,
    plain: { command: CLI, args: ["--config", "servers.json", "serve"] },
    shell: { command: "sh", args: ["-c", `'${CLI}' --config='${config}' serve`] },
    hidden: { command: "sh", args: [script] },
  };
  writeFileSync(config, JSON.stringify({ mcpServers }));
  const { names, stderr } = listed(config);
  assert.equal(names, "a_get");
  assert.match(stderr, /`plain` is passed over.*`shell` is passed over.*`hidden`.*itself started by an entry/s);
  assert.equal(server.log().length, 1);

  // Another file is no loop.
  const outer = saved(t, { outer: { command: CLI, args: ["--config", config, "--server", "a", "serve"] } });
  assert.equal(listed(outer).names, "outer_a_get");
});
