// The TypeScript samples of the README and the manual are type-checked, and run against a scripted provider.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, type TestContext, test } from "node:test";
import { promisify } from "node:util";
import { output, ROOT } from "../fixtures/programs.ts";
import { loopback } from "./loopback.ts";

// Under js/, so that a sample finds the package and the SDKs by their names.
const cwd = mkdtempSync(join(import.meta.dirname, ".samples-"));
after(() => rmSync(cwd, { recursive: true }));

const samples = ["README.md", "docs/javascript.md", "docs/recipes.md"].flatMap((page) =>
  Array.from(readFileSync(join(ROOT, page), "utf8").matchAll(/^```ts\n(.*?)^```/gms), (match) => match[1] ?? ""),
);
assert.equal(samples.length, 10, "each sample needs a test here");
const [readme = ""] = samples;
writeFileSync(join(cwd, "tally.ts"), `${readme.slice(0, readme.indexOf("const openai"))}export { tally };`);
for (const [index, code] of samples.entries()) writeFileSync(join(cwd, `${index}.ts`), code);
const options = ["--ignoreConfig", "--strict", "--skipLibCheck", "--module", "nodenext", "--types", "node"];
const files = samples.map((_, index) => `${index}.ts`);
output(join(ROOT, "js/node_modules/.bin/tsc"), [...options, "--rootDir", ".", ...files], { cwd });

async function exchange(t: TestContext, sample: number, replies: object[]) {
  const { url, requests } = await loopback(t, replies);
  const env = { OPENAI_BASE_URL: url, OPENAI_API_KEY: "none", ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: "none" };
  const { stdout } = await promisify(execFile)(process.execPath, [`${sample}.js`], { cwd, env });
  assert.equal(requests.length, replies.length);
  assert.equal(requests[0].tools[0].strict, true);
  return { printed: stdout, requests };
}

async function run(t: TestContext, sample: number, replies: object[]): Promise<string> {
  return (await exchange(t, sample, replies)).printed;
}

const sent = {
  votes: [
    { key: "yes", value: 3 },
    { key: "no", value: 2 },
  ],
};
const call = { type: "function_call", id: "1", call_id: "a", name: "tally", arguments: JSON.stringify(sent) };
const response = (item: object) => ({ id: "1", object: "response", status: "completed", output: [item] });

test("the README's sample", async (t) => {
  assert.match(await run(t, 0, [response(call)]), /function_call_output.*output: '5'/s);
});

test("a set", () => {
  assert.match(output(process.execPath, ["1.js"], { cwd }), /^refund .*\nrefunded order 7 of acme\n$/);
});

test("the loop", async (t) => {
  const message = (block: object) => ({ type: "message", role: "assistant", content: [block] });
  const use = { type: "tool_use", id: "a", name: "tally", input: sent };
  const printed = await run(t, 2, [message(use), message({ type: "text", text: "Five." })]);
  assert.match(printed, /"tool_result".*"content":"5".*Five\./);
});

test("a stream, and structured output", async (t) => {
  const events = [
    { type: "response.output_item.added", output_index: 0, item: call },
    { type: "response.completed", response: response(call) },
  ];
  const answer = response({ type: "message", content: [{ type: "output_text", text: JSON.stringify(sent) }] });
  assert.match(await run(t, 3, [events, answer]), /calling tally.*output: '5'.*\{ yes: 3, no: 2 \}/s);
});

test("through a framework", async (t) => {
  assert.match(await run(t, 4, [response(call)]), /output: 5/);
});

test("tools that you have already", async (t) => {
  assert.match(await run(t, 5, [response(call)]), /output: 5/);
});

for (const [name, sample] of Object.entries({ approval: 6, "an audit log": 7, tenants: 8 })) {
  test(`the recipe for ${name} prints what its comments say`, () => {
    const promised = Array.from(
      samples[sample]?.matchAll(/console\.log\(.*\); \/\/ (.*\n)/g) ?? [],
      (match) => match[1],
    );
    assert.notEqual(promised.length, 0);
    assert.equal(output(process.execPath, [`${sample}.js`], { cwd }), promised.join(""));
  });
}

test("the recipe for a streamed loop", async (t) => {
  const answer = response({ type: "message", role: "assistant", content: [{ type: "output_text", text: "Five." }] });
  const { printed, requests } = await exchange(t, 9, [
    [{ type: "response.completed", response: response(call) }],
    [
      { type: "response.output_text.delta", delta: "Five." },
      { type: "response.completed", response: answer },
    ],
  ]);
  assert.equal(printed, "Five.");
  assert.deepEqual(requests[1].input.slice(1), [call, { type: "function_call_output", call_id: "a", output: "5" }]);
});
