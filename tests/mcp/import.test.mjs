import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import test from "node:test";
import { promisify } from "node:util";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { CLI, directory, eventually, FIXTURE, installed, run } from "./support.mjs";

const EVERYTHING = `'${installed("mcp-server-everything")}' stdio`;
const filesystem = (root) => `'${installed("mcp-server-filesystem")}' '${root}'`;

/** Runs a command that must succeed, and gives its output as JSON. */
function json(server, args, options) {
  const { status, stdout, stderr } = run(CLI, ["--mcp-command", server, ...args], options);
  assert.equal(status, 0, stderr);
  assert.doesNotMatch(stderr, /warning/);
  return JSON.parse(stdout);
}

/** The result blocks that answer an Anthropic response with these calls. */
function answer(server, calls) {
  const content = calls.map(([name, input], index) => ({ type: "tool_use", id: `toolu_${index}`, name, input }));
  const response = { id: "msg_1", type: "message", role: "assistant", stop_reason: "tool_use", content };
  const [message] = json(server, ["answer", "--to", "anthropic"], { input: JSON.stringify(response) });
  assert.deepEqual(
    message.content.map((block) => block.tool_use_id),
    content.map((block) => block.id),
  );
  return message.content;
}

test("server-everything is listed and called", () => {
  const { tools } = json(EVERYTHING, ["list", "--json"]);
  assert.equal(tools.find((tool) => tool.name === "echo").annotations.readOnlyHint, true);
  assert.match(json(EVERYTHING, ["call", "get-sum", "a=2", "b=3"]), /is 5/);
  assert.equal(typeof json(EVERYTHING, ["call", "get-structured-content", "location=Chicago"]).temperature, "number");
  assert.match(json(EVERYTHING, ["call", "get-tiny-image", "--full"]).media[0].data, /^iVBORw0KGgo/);

  const slow = run(CLI, [
    "--mcp-command",
    EVERYTHING,
    "call",
    "trigger-long-running-operation",
    "duration=0.2",
    "steps=2",
  ]);
  assert.match(slow.stderr, /1 of 2.*\n.*2 of 2/);
});

test("server-filesystem is listed and called", (t) => {
  const root = directory(t);
  const [server, path] = [filesystem(root), join(root, "a b.txt")];
  assert.ok(json(server, ["list", "--json"]).tools.some((tool) => tool.name === "read_text_file" && tool.outputSchema));
  json(server, ["call", "write_file", `path=${path}`, "content=0123"]);
  assert.equal(readFileSync(path, "utf8"), "0123");
  assert.deepEqual(json(server, ["call", "read_text_file", `path=${path}`]), { content: "0123" });

  const status = (...fields) => run(CLI, ["--mcp-command", server, "call", "read_text_file", ...fields]).status;
  assert.deepEqual([status(`path=${join(root, "absent")}`), status()], [1, 2]);
});

test("an Anthropic response is answered with server-everything", () => {
  const [sum, invalid, image] = answer(EVERYTHING, [
    ["get-sum", { a: 2, b: 3 }],
    ["get-sum", { a: "two" }],
    ["get-tiny-image", {}],
  ]);
  assert.match(JSON.stringify(sum.content), /is 5/);
  assert.deepEqual([!!sum.is_error, invalid.is_error], [false, true]);
  assert.equal(image.content.find((block) => block.type === "image").source.media_type, "image/png");
});

test("an Anthropic response is answered with server-filesystem", (t) => {
  const root = directory(t);
  writeFileSync(join(root, "note.txt"), "Buy milk.");
  const read = (name) => ["read_text_file", { path: join(root, name) }];
  const [found, absent] = answer(filesystem(root), [read("note.txt"), read("absent")]);
  assert.match(JSON.stringify(found.content), /Buy milk\./);
  assert.deepEqual([!!found.is_error, absent.is_error], [false, true]);
});

test("a TypeScript 1.x server with sessions is called at its URL, and its session is ended", async (t) => {
  const server = new McpServer({ name: "old", version: "1" });
  server.registerTool("hello", {}, () => ({ content: [{ type: "text", text: "Hello." }] }));
  const onsessionclosed = t.mock.fn();
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: randomUUID, onsessionclosed });
  await server.connect(transport);
  const http = createServer((request, response) => transport.handleRequest(request, response)).listen(0, "127.0.0.1");
  t.after(() => http.close().closeAllConnections());
  await once(http, "listening");

  const url = `http://127.0.0.1:${http.address().port}/mcp`;
  assert.equal(JSON.parse((await promisify(execFile)(CLI, ["--mcp-url", url, "call", "hello"])).stdout), "Hello.");
  assert.equal(onsessionclosed.mock.callCount(), 1);
});

test("a server that is missing, dies or hangs gives its status", () => {
  const outcome = (server, ...args) => {
    const { status, stderr } = run(CLI, ["--mcp-command", server, ...args]);
    return `${status} ${stderr}`;
  };
  assert.match(outcome("./no-such-server", "list"), /^3 .*no-such-server/);
  assert.match(outcome("sleep 600", "list", "--timeout", "0.2"), /^3 .*not ready within 200ms/);
  assert.match(outcome(`'${FIXTURE}'`, "call", "crash"), /^3 .*exit status: 7/);
  assert.match(outcome(`'${FIXTURE}'`, "call", "work", "id=1", "milliseconds=600000", "--timeout=2"), /^1 .*within 2s/);
  assert.match(outcome(`CODE=4 sh -c 'exit $CODE'`, "list"), /^3 .*exit status: 4/);
  assert.match(outcome("'unclosed", "list"), /^2 /);
});

for (const signal of ["SIGINT", "SIGKILL"]) {
  test(`a server's children end when the command gets ${signal}`, async (t) => {
    const cwd = directory(t);
    const launcher = `sh -c 'trap "" TERM; sleep 600 & echo $! > new; mv new pid; "$0"; wait' '${FIXTURE}'`;
    const args = ["--mcp-command", launcher, "call", "work", "id=1", "milliseconds=600000"];
    const command = spawn(CLI, args, { cwd, stdio: "ignore" });
    await eventually(() => existsSync(join(cwd, "pid")));
    const pid = readFileSync(join(cwd, "pid"), "utf8").trim();
    const isRunning = () => /^[^Z]/.test(run("ps", ["-o", "stat=", "-p", pid]).stdout.trim());
    assert.ok(isRunning());
    command.kill(signal);
    await eventually(() => !isRunning());
  });
}
