import assert from "node:assert/strict";
import { join } from "node:path";
import test from "node:test";
import { CLI, eventually, FIXTURE, NEW, OLD, ORDERS, post, run, serve } from "./support.mjs";

const HTTP = ["serve", "--http", "0"];

for (const [mode, version] of Object.entries({ auto: NEW, legacy: OLD })) {
  for (const transport of ["stdio", "http"]) {
    test(`the Python client lists and calls orders, in mode ${mode} over ${transport}`, async (t) => {
      const target = transport === "http" ? [(await serve(t, ORDERS, HTTP)).url] : [ORDERS, "serve"];
      const { status, stdout, stderr } = run(process.env.PYTHON, [
        join(import.meta.dirname, "python_client.py"),
        mode,
        ...target,
      ]);
      assert.equal(status, 0, stderr);
      assert.equal(stdout.trim(), version);
    });
  }
}

test("serve takes its token from the environment, and further hosts from the line", async (t) => {
  const args = [...HTTP, "--allow-host", "tools.example", "--read-only"];
  const { url } = await serve(t, ORDERS, args, { STANDARD_TOOL_TOKEN: "s3cret" });
  assert.equal(new URL(url).hostname, "127.0.0.1");
  const authorization = "Bearer s3cret";
  const status = async (headers) => (await post(url, { method: "tools/list", headers })).status;
  assert.equal(await status({}), 401);
  assert.equal(await status({ authorization, host: "tools.example" }), 200);
  assert.equal(await status({ authorization, host: "other.example" }), 403);
  assert.equal(await status({ authorization, origin: "https://other.example" }), 403);

  const call = (tool, token) =>
    run(CLI, ["--mcp-url", url, "--header", `Authorization: Bearer \${KEY}`, "call", tool, "id=1003"], {
      env: { ...process.env, KEY: token },
    });
  assert.equal(JSON.parse(call("get_order", "s3cret").stdout).id, 1003);
  assert.match(call("cancel_order", "s3cret").stderr, /unknown tool/);
  const refused = call("get_order", "wr0ng");
  assert.equal(refused.status, 3);
  assert.match(refused.stderr, /401/);
  assert.doesNotMatch(refused.stderr, /wr0ng/);
});

test("serve refuses an open address without a token, and an empty token", () => {
  const open = run(ORDERS, ["serve", "--http", "0.0.0.0:0"]);
  assert.equal(open.status, 2);
  assert.match(open.stderr, /STANDARD_TOOL_TOKEN.*--allow-unauthenticated/);
  assert.equal(run(ORDERS, HTTP, { env: { ...process.env, STANDARD_TOOL_TOKEN: "" } }).status, 2);
});

test("logs go to standard error, without arguments", () => {
  const client = { protocolVersion: OLD, capabilities: {}, clientInfo: { name: "test", version: "1" } };
  const input = [
    { id: 1, method: "initialize", params: client },
    { id: 2, method: "tools/call", params: { name: "search_orders", arguments: { customer: "s3cret" } } },
  ].map((message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  const env = { ...process.env, STANDARD_TOOL_LOG: "trace" };
  const { status, stdout, stderr } = run(ORDERS, ["serve"], { input: input.join(""), env });
  const replies = stdout.trim().split("\n").map(JSON.parse);
  assert.deepEqual([status, replies.length, replies[0].result.serverInfo.name], [0, 2, "orders"]);
  assert.match(stderr, /call ended tool="search_orders" outcome="ok"/);
  assert.doesNotMatch(stderr, /s3cret/);
});

test("a bridge from a command to HTTP finishes its call on SIGTERM", async (t) => {
  const { url, child, exited } = await serve(t, CLI, ["--mcp-command", `'${FIXTURE}'`, ...HTTP]);
  const call = async (name, args) => JSON.parse((await post(url, { params: { name, arguments: args } })).body).result;
  const running = call("work", { id: 7, milliseconds: 1000 });
  await eventually(async () => (await call("counts", {})).structuredContent[0] === 1);
  child.kill("SIGTERM");
  assert.equal((await running).structuredContent.id, 7);
  assert.deepEqual(await exited, [0, null]);
});
