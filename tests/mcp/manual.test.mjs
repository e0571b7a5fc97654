// The commands of docs/mcp.md, with only their addresses changed. scripts/suites/manual runs its curl.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";
import { directory, post, run, serve } from "./support.mjs";

const page = readFileSync(join(process.env.ROOT, "docs/mcp.md"), "utf8");
const commands = page.match(/^(orders|standard-tool|STANDARD_TOOL_TOKEN=\S+) .*/gm);
const [stdio, local, guarded, importCommand, importUrl] = commands;
const PATH = `${process.env.BIN}:${process.env.PATH}`;
const GET_ORDER = { name: "get_order", arguments: { id: 1003 } };

function output(command, { env, ...options }) {
  const { status, stdout, stderr } = run("bash", ["-c", command], {
    ...options,
    env: { ...process.env, PATH, ...env },
  });
  assert.equal(status, 0, stderr);
  return stdout;
}

function start(t, command) {
  const FOLDER = directory(t);
  writeFileSync(join(FOLDER, "token"), "sample\n");
  const onLoopback = command.replace(/--http (0\.0\.0\.0:)?8080/, "--http 127.0.0.1:0");
  return serve(t, "bash", ["-c", `cd "$FOLDER" && exec env ${onLoopback}`], { PATH, FOLDER });
}

test("no command of the page is left out", () => assert.equal(commands.length, 5));

test("serving on standard input and output", () => {
  const params = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "test", version: "1" } };
  const input = `${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params })}\n`;
  assert.equal(JSON.parse(output(stdio, { input })).result.serverInfo.name, "orders");
});

test("serving over HTTP", async (t) => {
  const { url } = await start(t, local);
  assert.match((await post(url, { params: GET_ORDER })).body, /Cedar Cycles/);
});

test("serving with a token and a host, and importing by URL", async (t) => {
  const { url } = await start(t, guarded);
  const headers = { host: "tools.example.com", authorization: "Bearer sample" };
  assert.match((await post(url, { params: GET_ORDER, headers })).body, /Cedar Cycles/);
  assert.equal((await post(url, { params: GET_ORDER })).status, 401);
  assert.match(output(importUrl.replace(/https:\S+/, url), { env: { TOKEN: "sample" } }), /get_order/);
});

test("importing by command", () => {
  // In this folder, npx finds the pinned server.
  const listing = output(importCommand, { cwd: import.meta.dirname, env: { npm_config_offline: "true" } });
  assert.match(listing, /package\.json/);
});
