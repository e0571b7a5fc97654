// The providers' own code judges what the binary sends. Nothing here opens a connection.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";
import { toStrictJsonSchema } from "openai/lib/transform";

const here = import.meta.dirname;
const bin = process.env.BIN;
const run = (program, ...args) =>
  JSON.parse(execFileSync(join(bin, program), args, { maxBuffer: 1 << 28, stdio: ["ignore", "pipe", "ignore"] }));
const exported = (file, ...to) => run("standard-tool", "--from", file, "export", "--to", ...to);
const hard = join(here, "hard-tools.json");

function assertStrictSchemasStand(t, tools, atLeast) {
  const strict = tools.filter((tool) => tool.strict);
  assert.ok(strict.length >= atLeast, `only ${strict.length} are strict`);
  for (const { name, parameters } of strict) {
    assert.deepEqual(toStrictJsonSchema(structuredClone(parameters)), parameters, name);
  }
  t.diagnostic(`${strict.length} strict schemas of ${tools.length}`);
}

test("OpenAI's own transform finds nothing to change in a strict schema", (t) => {
  const tools = exported(hard, "openai-responses", "--strict");
  tools.push(...run("orders", "export", "--to", "openai-responses", "--strict"));
  assertStrictSchemasStand(t, tools, 46);
});

// In CI it is never skipped, and so fails without the data.
const corpus = process.env.STANDARD_TOOL_CORPUS;
const skip = !corpus && !process.env.CI && "needs third-party data in STANDARD_TOOL_CORPUS";

test("nor in the strict schemas of real tools", { skip }, (t) => {
  assert.ok(corpus, "STANDARD_TOOL_CORPUS is not set");
  const files = readdirSync(join(corpus, "tools")).map((name) => join(corpus, "tools", name));
  const tools = files.flatMap((file) => exported(file, "openai-responses", "--strict"));
  assertStrictSchemasStand(t, tools, 100);
});

const PRELUDE = `
import type Anthropic from "@anthropic-ai/sdk";
import { type Content, type Interactions, type Tool, Type } from "@google/genai";
import type OpenAI from "openai";
void Type;
`;

// Each target's types for its declarations and for its results.
const TYPES = {
  "openai-responses": ["OpenAI.Responses.FunctionTool", "OpenAI.Responses.ResponseInputItem.FunctionCallOutput"],
  "openai-chat": ["OpenAI.Chat.ChatCompletionFunctionTool", "OpenAI.Chat.ChatCompletionToolMessageParam"],
  anthropic: ["Anthropic.Tool", "Anthropic.MessageParam"],
  gemini: ["Tool", "Content"],
  "gemini-openapi": ["Tool", "Content"],
  "gemini-interactions": ["Interactions.Tool", "Interactions.FunctionResultStep"],
};

function typeCheck(name, statements) {
  const folder = join(here, "node_modules", ".generated");
  mkdirSync(folder, { recursive: true });
  const file = join(folder, `${name}.mts`);
  writeFileSync(file, PRELUDE + statements.join("\n"));
  const options = ["--ignoreConfig", "--strict", "--noEmit", "--skipLibCheck", "--module", "nodenext"];
  return spawnSync(join(here, "node_modules/.bin/tsc"), [...options, file], { encoding: "utf8" });
}

// The Google SDK has a TypeScript enum where the wire has its name.
const satisfies = (value, type) =>
  `(${JSON.stringify(value, null, 1).replace(/"type": "([A-Z]+)"/g, '"type": Type.$1')}) satisfies ${type}[];`;

test("declarations and results type-check against the official SDKs", () => {
  const results = run("examples/results");
  const statements = Object.entries(TYPES).flatMap(([to, [declaration, result]]) => [
    satisfies(exported(hard, to), declaration),
    satisfies(exported(hard, to, "--strict"), declaration),
    satisfies(results[to], result),
  ]);
  const { status, stdout } = typeCheck("ours", statements);
  assert.equal(status, 0, stdout.slice(0, 4000));
});

// Each target's types for deferred declarations and for what answers a search, and a reply that searches.
const DEFERRING = {
  anthropic: [
    "Anthropic.ToolUnion",
    "Anthropic.MessageParam",
    (input) => ({ role: "assistant", content: [{ type: "tool_use", id: "1", name: "search_tools", input }] }),
  ],
  "openai-responses": [
    "OpenAI.Responses.Tool",
    "OpenAI.Responses.ResponseToolSearchOutputItemParam",
    (input) => ({ output: [{ type: "tool_search_call", call_id: "1", execution: "client", arguments: input }] }),
  ],
  "gemini-interactions": [
    "Interactions.Tool",
    "Interactions.FunctionResultStep",
    (input) => ({ steps: [{ type: "function_call", id: "1", name: "search_tools", arguments: input }] }),
  ],
};

test("deferred declarations and the answers to a search type-check too", () => {
  const [{ name }] = exported(hard, "anthropic");
  const statements = [];
  for (const [to, [declaration, result, reply]] of Object.entries(DEFERRING)) {
    const local = [to, "--strict", "--defer", "--local-search"];
    const answer = (input) => {
      const options = { input: JSON.stringify(reply(input)), encoding: "utf8" };
      return JSON.parse(
        execFileSync(join(bin, "standard-tool"), ["--from", hard, "answer", "--to", ...local], options),
      );
    };
    const found = answer({ query: name });
    assert.ok(JSON.stringify(found).includes(`name":"${name}"`), to);
    statements.push(
      satisfies(exported(hard, to, "--defer"), declaration),
      satisfies(exported(hard, ...local), declaration),
      satisfies([...found, ...answer({ query: "zzzz" }), ...answer({})], result),
    );
    // Any object passes for one of Gemini's results.
    if (to === "gemini-interactions") statements.push(satisfies(found[0].result, "Interactions.Function"));
  }
  const { status, stdout } = typeCheck("deferred", statements);
  assert.equal(status, 0, stdout.slice(0, 4000));
});

test("that check refuses what the SDKs refuse", () => {
  const wrong = [satisfies(exported(hard, "openai-chat"), "Anthropic.Tool")];
  assert.match(typeCheck("wrong", wrong).stdout, /error TS2322/);
});
