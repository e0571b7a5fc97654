import assert from "node:assert/strict";
import { test } from "node:test";
import { createOpenAI } from "@ai-sdk/openai";
import { generateText, stepCountIs } from "ai";
import { toStrictJsonSchema } from "openai/lib/transform";
import { standardTool } from "standard-tool-rs";
import { toAiSdkTools } from "standard-tool-rs/ai";
import { toLangChainTools } from "standard-tool-rs/langchain";
import { bind, fit } from "standard-tool-rs/providers";
import { z } from "zod";
import { ai } from "../drivers/ai.ts";
import { genkit } from "../drivers/genkit.ts";
import { langchain } from "../drivers/langchain.ts";
import { mastra, scriptedModel as mastraModel, runAgent as runMastra } from "../drivers/mastra.ts";
import { mcpV1, mcpV2 } from "../drivers/mcp.ts";
import { loadFixture, named } from "../fixtures/addon.ts";
import { loopback } from "./loopback.ts";
import { chatReply, MEANT, sent, TALLY, tally } from "./tools.ts";

const tools = await fit("openai-responses", [tally], { strict: true });
const fitted = named(tools, TALLY);
const declared = (await bind("openai-responses", [tally], { strict: true })).declarations[0]?.parameters;
const withoutDialect = (schema: unknown) => JSON.parse(JSON.stringify({ ...(schema as object), $schema: undefined }));

for (const { name, run } of [ai, mastra, genkit, langchain, mcpV1, mcpV2]) {
  test(`${name} shows the rewritten schema, and its calls are decoded`, async () => {
    const { schemas, results } = await run({
      tools,
      calls: [2, 13, 100].map((n) => ({ name: TALLY, input: sent(n) })),
    });
    assert.deepEqual(withoutDialect(schemas[TALLY]), declared);
    assert.deepEqual(JSON.parse(results[0]?.text ?? ""), MEANT);
    assert.match(results[1]?.text ?? "", /votes\.0\.value: is unlucky/);
    assert.match(results[2]?.text ?? "", /votes\.0\.value: must be at most 99/);
  });
}

test("a record and a tuple go through AI SDK's own loop and OpenAI client, in strict mode", async (t) => {
  const done = { choices: [{ index: 0, finish_reason: "stop", message: { role: "assistant", content: "Done." } }] };
  const calling = { choices: chatReply([TALLY, sent()]).choices.map((choice) => ({ ...choice, index: 0 })) };
  const { url, requests } = await loopback(t, [calling, done]);
  const model = createOpenAI({ baseURL: url, apiKey: "none" }).chat("gpt-5");
  const { text } = await generateText({ model, prompt: "Go.", tools: toAiSdkTools(tools), stopWhen: stepCountIs(2) });
  assert.equal(text, "Done.");

  const { strict, parameters } = requests[0].tools[0].function;
  assert.equal(strict, true);
  assert.deepEqual(toStrictJsonSchema(structuredClone(parameters)), parameters);
  const [, call, result] = requests[1].messages;
  assert.deepEqual(JSON.parse(call.tool_calls[0].function.arguments), sent());
  assert.deepEqual(JSON.parse(result.content), MEANT);
});

test("strictness is passed on where a framework has a flag, and only if it is known", async () => {
  const model = mastraModel([{ name: TALLY, input: sent() }], { provider: "openai.responses", modelId: "gpt-5" });
  const { results } = await runMastra({ tools, calls: [] }, model);
  assert.deepEqual(JSON.parse(results[0]?.text ?? ""), MEANT);
  // So Mastra tells a model of this version.
  assert.partialDeepStrictEqual(model.doGenerateCalls[0]?.providerOptions, { openai: { strictJsonSchema: true } });
  assert.deepEqual(toLangChainTools(tools)[0]?.extras, { strict: true });
  assert.equal(toAiSdkTools(await fit("openai-responses", [tally]))[TALLY]?.strict, false);
  assert.ok(!("strict" in (toAiSdkTools([tally])[tally.name] ?? {})));
});

test("a fitted tool keeps the rest of its definition, and validates without changing the value", async () => {
  const outputSchema = z.int();
  const meta = { readOnly: true, audit: () => {} };
  const original = standardTool({ name: "a", title: "A", description: "B", meta, outputSchema, execute: () => 1 });
  const [kept] = await fit("gemini", [original]);
  assert.deepEqual([kept?.title, kept?.outputSchema, kept?.meta], ["A", outputSchema, { ...meta, strict: false }]);
  assert.equal(await kept?.execute(undefined), 1);

  const schema = fitted.inputSchema?.["~standard"];
  assert.deepEqual(schema?.validate(sent()), { value: sent() });
  assert.deepEqual(schema?.validate(sent(13)), { issues: [{ message: "is unlucky", path: ["votes", 0, "value"] }] });
  assert.throws(() => schema?.jsonSchema.input({ target: "draft-99" }), /the target is unknown/);
  await assert.rejects(async () => fitted.execute(sent(100)), { name: "StandardToolValidationError", target: "input" });
});

test("under another name it is still the same call, and another tool's id is not taken", async () => {
  const layered = named(loadFixture(), "layered");
  const names: unknown[] = [];
  const dotted = { ...layered, name: "a.b" };
  const spy = standardTool({ name: "c.d", description: "", execute: (_, { toolName }) => names.push(toolName) });
  const renamed = await fit("anthropic", [dotted, spy]);
  const { results } = await ai.run({ tools: renamed, calls: renamed.map(({ name }) => ({ name, input: {} })) });
  assert.equal(results[0]?.text, "the caller of call-0");
  await renamed[1]?.execute({}, { toolName: "other" });
  assert.deepEqual(names, ["c.d", "other"]);
});
