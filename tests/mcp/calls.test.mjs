// What a call gets with no option set, through the binary.
import assert from "node:assert/strict";
import { join } from "node:path";
import test from "node:test";
import { cli, connect, saved, stub } from "./gateway_support.mjs";
import { CLI, OLD, run, serve } from "./support.mjs";

const LAYERS = join(process.env.BIN, "layers");
const DIGITS = join(import.meta.dirname, "digits_server.mjs");

test("numbers keep their digits past a pin, a fit and a limit, in results, errors and _meta", async (t) => {
  const entry = JSON.stringify({ command: process.execPath, args: [DIGITS] }).slice(0, -1);
  const rules = '"standard-tool": {"prefix": "", "pin": {"id": 987654321098765432109}}';
  const config = saved(t, `{"mcpServers": {"d": ${entry}, ${rules}}}}`);
  const args = ["--config", config, "--output-limit", "5000", "serve", "--to", "anthropic", "--http", "127.0.0.1:0"];
  const { url } = await serve(t, CLI, args);
  const headers = {
    accept: "application/json, text/event-stream",
    "content-type": "application/json",
    "mcp-protocol-version": OLD,
  };
  for (const meta of ["{}", '{"progressToken":1}']) {
    for (const fail of [false, true]) {
      const params = `{"name":"t","arguments":{"amount":0.12345678901234567891,"fail":${fail}},"_meta":${meta}}`;
      const body = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":${params}}`;
      const reply = await (await fetch(url, { method: "POST", headers, body })).text();
      assert.match(reply, /id:987654321098765432109/);
      assert.match(reply, /amount:0\.12345678901234567891/);
      assert.equal(reply.match(/"id":123456789012345678901[,}]/g)?.length, 2, reply);
      assert.equal(reply.match(/"amount":12345678901234567\.89[,}]/g)?.length, 2, reply);
    }
  }
});

test("an undeclared field never reaches a server, unless it is opened", async (t) => {
  const server = stub(t, { remove: ["dryRun"] });
  const call = (...more) => run(CLI, ["--mcp-command", server.line, ...more, "call", "remove", "dry_run=yes"]);
  const { status, stderr } = call();
  assert.equal(status, 2);
  assert.match(stderr, /did you mean `dryRun`/);
  assert.match(stderr, /--open/);
  const gateway = await connect(t, ["--mcp-command", server.line, "serve"]);
  assert.equal((await gateway.call("remove", { dry_run: "yes" })).isError, true);
  assert.ok(server.log().every((entry) => !entry.call));
  assert.deepEqual(JSON.parse(call("--open").stdout).input, { dry_run: "yes" });
});

test("an --exclude that matches nothing is bad usage for every source", (t) => {
  const server = stub(t, { remove: [] });
  const file = (json) => saved(t, JSON.stringify(json), "source.json");
  const api = { openapi: "3.1.0", paths: { "/": { delete: { operationId: "remove" } } } };
  for (const [program, ...source] of [
    [CLI, "--mcp-command", server.line],
    [CLI, "--config", saved(t, { s: { ...server.entry, "standard-tool": { prefix: "" } } })],
    [CLI, "--from", file({ tools: [{ name: "remove", inputSchema: { type: "object" } }] })],
    [CLI, "--from", file(api), "--base-url", "http://127.0.0.1:9"],
    [LAYERS],
  ]) {
    const { status, stderr } = run(program, [...source, "--exclude", "remvoe", "list"]);
    assert.equal(status, 2, stderr);
    assert.match(stderr, /remvoe/);
    assert.equal(run(program, [...source, "--exclude", "*e", "list"]).status, 0);
  }
});

test("serve --search offers a tool that runs only reads", async (t) => {
  const server = stub(t, { get_note: ["id"], remove_note: ["id"] });
  const { client, call } = await connect(t, ["--mcp-command", server.line, "serve", "--search"]);
  const hints = (await client.listTools()).tools.map((tool) => [tool.name, tool.annotations.readOnlyHint]);
  assert.deepEqual(hints, [
    ["search_tools", true],
    ["call_tool", false],
    ["call_read_only_tool", true],
  ]);
  assert.equal((await call("call_read_only_tool", { name: "remove_note", arguments: { id: 1 } })).isError, true);
  assert.ok(!(await call("call_read_only_tool", { name: "get_note", arguments: { id: 1 } })).isError);
  assert.deepEqual(
    server.log().flatMap((entry) => entry.call ?? []),
    ["get_note"],
  );
});

test("call asks on a terminal, denies without one, and --yes doesn't ask", () => {
  const args = ["call", "wipe", "disk=3"];
  const unasked = run(LAYERS, args, { input: "y\n" });
  assert.deepEqual([unasked.status, unasked.stdout], [1, ""]);
  assert.match(unasked.stderr, /--yes/);
  assert.match(run(LAYERS, [...args, "--yes"]).stdout, /wiped 3/);

  const onTerminal = (input) =>
    run("python3", ["-c", "import pty, sys; pty.spawn(sys.argv[1:])", LAYERS, ...args], { input }).stdout;
  assert.match(onTerminal("y\n"), /"disk": 3\s+}\s+Run `wipe`.*wiped 3/s);
  const declined = onTerminal("\n");
  assert.match(declined, /was not approved/);
  assert.doesNotMatch(declined, /wiped|s3cret/);
});

test("a misspelt guard stops a call, though another server could have had a tool for it", (t) => {
  const [first, second] = [stub(t, { drop: ["tenant"] }), stub(t, { get: [] })];
  const config = saved(t, { first: first.entry, second: second.entry });
  assert.equal(cli(config, ["--exclude", "*dorp", "call", "first_drop"]).status, 2);
  assert.equal(cli(config, ["--pin", "tenat=a", "call", "first_drop"]).status, 2);
  assert.ok(first.log().every((entry) => !entry.call));
  assert.equal(cli(config, ["--exclude", "*get", "call", "first_drop"]).status, 0);
});

test("--output-limit bounds a search", async (t) => {
  const notes = Object.fromEntries([1, 2, 3, 4, 5].map((n) => [`get_note_${n}`, ["a_long_field_name".repeat(4)]]));
  const line = ["--mcp-command", stub(t, notes).line, "--output-limit", "400", "serve", "--search"];
  const { content } = await (await connect(t, line)).call("search_tools", { query: "note" });
  assert.match(content[0].text, /get_note_1/);
  assert.ok(content[0].text.length <= 400, content[0].text);
});

test("a pin in TOML keeps its digits", (t) => {
  const entry = `[mcp_servers.d]\ncommand = ${JSON.stringify(process.execPath)}\nargs = [${JSON.stringify(DIGITS)}]`;
  const config = saved(t, `${entry}\nstandard-tool.pin.amount = 1_000.12345678901234567891`, "config.toml");
  assert.match(cli(config, ["call", "d_t", "--full"]).stdout, /amount:1000\.12345678901234567891/);
});
