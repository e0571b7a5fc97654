import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

const folder = `${process.env.TARGET}/wasm/fixture`;
const { call, initSync } = await import(`${folder}/glue.js`);
initSync({ module: readFileSync(`${folder}/glue_bg.wasm`) });

test("a slow call times out", async () => {
  assert.equal(await call("wait", '{"millis": 60000}', 0.02), "timed_out");
});

test("a call within its limit gives its result, and its input is validated", async () => {
  assert.equal(await call("wait", '{"millis": 5}', 60), "5");
  assert.equal(await call("wait", '{"millis": -5}', 60), "invalid_input");
});

test("a limit that is too long for setTimeout still waits", async () => {
  for (const seconds of [2 ** 31 / 1000 + 1, 2 ** 32 / 1000, 1e15]) {
    assert.equal(await call("wait", '{"millis": 30}', seconds), "30");
  }
});

test("a blocking tool runs without a thread", async () => {
  assert.equal(await call("double", '{"n": 4}', 60), "8");
});
