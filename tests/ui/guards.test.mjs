import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { request } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { startUi } from "./support.mjs";

const [open, locked] = await Promise.all([
  startUi("orders"),
  startUi("orders", [], { STANDARD_TOOL_TOKEN: "open-sesame" }),
]);
const CALL = "api/call?tool=search_orders";

async function status(url, headers = {}, body = undefined) {
  const method = body === undefined ? "GET" : "POST";
  const outgoing = request(url, { method, headers: { "content-type": "application/json", ...headers }, agent: false });
  const [response] = await once(outgoing.end(body), "response");
  return response.resume().statusCode;
}

test("another site's pages and names are turned away", async () => {
  assert.equal(await status(open + CALL, { origin: new URL(open).origin }, "{}"), 200);
  for (const headers of [{ origin: "https://site.example" }, { origin: "null" }, { host: "site.example" }]) {
    assert.equal(await status(open + CALL, headers, "{}"), 403);
    assert.equal(await status(open, headers), 403);
  }
  assert.equal(await status(open + CALL, { origin: new URL(locked).origin }, "{}"), 403);
});

test("a call must be a POST of JSON, within the size limit", async () => {
  assert.equal(await status(open + CALL), 405);
  assert.equal(await status(open + CALL, { "content-type": "text/plain" }, "{}"), 415);
  assert.equal(await status(open + CALL, {}, "{}".padEnd(16 * 2 ** 20)), 200);
  assert.equal(await status(open + CALL, {}, "{}".padEnd(16 * 2 ** 20 + 1)), 413);
});

test("a token guards everything that names or runs a tool", async () => {
  for (const [route, body] of [
    ["api/tools"],
    ["api/schema?tool=get_order"],
    ["api/binding?tool=get_order&provider=gemini"],
    [CALL, "{}"],
  ]) {
    assert.equal(await status(locked + route, { authorization: "Bearer wrong" }, body), 401);
    assert.equal(await status(locked + route, { authorization: "Bearer open-sesame" }, body), 200);
  }
});

test("the page can't be framed or load from elsewhere", async () => {
  assert.match(
    (await fetch(open)).headers.get("content-security-policy"),
    /default-src 'none'.*frame-ancestors 'none'/,
  );
});

test("an address beyond loopback needs a token", () => {
  const done = spawnSync(join(process.env.BIN, "orders"), ["ui", "--http", "0.0.0.0:0"], { timeout: 30_000 });
  assert.equal(done.status, 2);
  assert.match(String(done.stderr), /STANDARD_TOOL_TOKEN/);
});
