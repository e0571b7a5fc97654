import assert from "node:assert/strict";
import { describe, mock, test } from "node:test";
import { createMiddleware } from "langchain";
import { type StandardToolV0, standardTool } from "standard-tool-rs";
import { z } from "zod";
import { tools as orders } from "../../examples/orders-node/index.js";
import { ai } from "./drivers/ai.ts";
import { genkit } from "./drivers/genkit.ts";
import { langchain, runAgent as runLangChain } from "./drivers/langchain.ts";
import { mastra, scriptedModel as mastraModel, runAgent as runMastra } from "./drivers/mastra.ts";
import { connectV1, connectV2, mcpV1, mcpV2 } from "./drivers/mcp.ts";
import { loadFixture, named, untilHanging } from "./fixtures/addon.ts";
import { arktypeTool, valibotTool, zodTool } from "./fixtures/tools.ts";

// Genkit adds listeners to the process for each instance, and each run has its own.
process.setMaxListeners(0);
// The MCP clients warn of each format that they don't know, such as `uint32`.
mock.method(console, "warn", () => {});

const fixture = loadFixture();
const call = (name: string, input: Record<string, unknown> = {}) => ({ name, input });
const giving = (name: string, value: unknown): StandardToolV0 => ({
  name,
  description: "A test.",
  execute: () => value,
});

/** Everything here is rewritten or refused by some framework when it is left to itself. */
const AWKWARD = {
  type: "object",
  properties: {
    level: { type: "integer", format: "uint8", "x-unit": "floors" },
    open: { type: "object", additionalProperties: true },
    bare: { type: "object" },
  },
};
const awkward: StandardToolV0 = {
  ...giving("awkward", "ran"),
  inputSchema: {
    "~standard": {
      version: 1,
      vendor: "test",
      validate: () => assert.fail("only `execute` may validate"),
      jsonSchema: { input: () => structuredClone(AWKWARD), output: () => structuredClone(AWKWARD) },
    },
  },
};

for (const { name, target, run } of [ai, mastra, genkit, langchain, mcpV1, mcpV2]) {
  describe(name, () => {
    test("a Rust tool answers a good call, an invalid one and a failing one", async () => {
      const { results } = await run({
        tools: orders,
        calls: [
          call("search_orders", { status: "shipped", limit: 2 }),
          call("search_orders", { status: "lost", limit: 5000 }),
          call("get_order", { id: 999_999 }),
        ],
      });
      const [good, invalid, failing] = results;
      assert.deepEqual(
        results.map(({ isError }) => isError),
        [false, true, true],
      );
      assert.deepEqual(
        JSON.parse(good?.text ?? "").map(({ status }: { status: string }) => status),
        ["shipped", "shipped"],
      );
      for (const part of [/input validation failed: /, /limit: .*100/, /status: .*shipped/]) {
        assert.match(invalid?.text ?? "", part);
      }
      assert.match(failing?.text ?? "", /999999/);
    });

    test("the model sees each schema as it was written", async () => {
      const tools = [...orders, awkward, zodTool, valibotTool, arktypeTool];
      const { schemas, results } = await run({ tools, calls: [call("awkward", { level: 1 })] });
      for (const tool of tools) {
        assert.deepEqual(schemas[tool.name], tool.inputSchema?.["~standard"].jsonSchema.input({ target }), tool.name);
      }
      assert.equal(results[0]?.text, "ran");
    });

    test("a transform runs once", async () => {
      const calls = [call("zod_shout", { text: "hi" }), call("double", { n: "21" })];
      const { results } = await run({ tools: [zodTool, named(fixture, "double")], calls });
      assert.deepEqual(
        results.map(({ text }) => text),
        ['{"said":"hi!?"}', "42"],
      );
    });

    test("a Rust layer runs, and has the call's id unless another tool makes the call", async () => {
      const layered = named(fixture, "layered");
      const outer: StandardToolV0 = {
        name: "outer",
        description: "Calls another tool.",
        execute: (_, context) => layered.execute({}, context),
      };
      const tools = [layered, { ...layered, name: "renamed" }, outer];
      const { results } = await run({ tools, calls: tools.map((tool) => call(tool.name)) });
      const ids = results.map(({ text }) => /the caller of ([\w -]+)/.exec(text)?.[1]);
      if (name === "Genkit") {
        assert.deepEqual(ids, ["no id", "no id", "no id"]);
      } else if (name.startsWith("MCP")) {
        assert.match(ids.join(), /^\d+,\d+,no id$/);
      } else {
        assert.deepEqual(ids, ["call-0", "call-1", "no id"]);
      }
    });

    test("the framework's context arrives in Rust, and the option adds to it", async () => {
      const whoami = async (extra: object) =>
        (await run({ tools: fixture, calls: [call("whoami")], ...extra })).results[0]?.text;
      assert.equal(await whoami({ user: "ada" }), "ada");
      assert.equal(await whoami({ user: "ada", options: { context: { user: "grace" } } }), "grace");
      assert.equal(await whoami({ options: { context: async () => ({ user: "edsger" }) } }), "edsger");
    });

    test("cancelling drops the Rust future", async () => {
      const controller = new AbortController();
      const running = Promise.allSettled([run({ tools: fixture, calls: [call("hang")], signal: controller.signal })]);
      await untilHanging(fixture, 1);
      controller.abort();
      await untilHanging(fixture, 0);
      await running;
    });

    test("a panic is an error whose text the model doesn't see", async () => {
      const { results } = await run({ tools: fixture, calls: [call("crash")] });
      assert.equal(results[0]?.isError, true);
      assert.doesNotMatch(JSON.stringify(results), /secret/);
    });

    test("results of every shape reach the model whole", async () => {
      const values = [[], [{ type: "refund" }], "text", 0, null, { id: 2n ** 64n - 1n }, { at: new Date(0) }];
      const tools = values.map((value, index) => giving(`tool_${index}`, value));
      const { results } = await run({ tools, calls: tools.map((tool) => call(tool.name)) });
      assert.deepEqual(
        results.map(({ text }) => text),
        [
          "[]",
          '[{"type":"refund"}]',
          "text",
          "0",
          "null",
          '{"id":18446744073709551615}',
          '{"at":"1970-01-01T00:00:00.000Z"}',
        ],
      );
    });

    test("an image from Rust reaches the model as media, beside the value", async () => {
      const { results } = await run({ tools: fixture, calls: [call("picture")] });
      const raw = JSON.stringify(results[0]?.raw);
      for (const part of [/"(image|file|media)"/, /image\/png/, /UE5H/, /width/]) assert.match(raw, part);
      assert.doesNotMatch(raw, /standard-tool\/content/);
    });

    test("an input that is not an object goes under `input`, with its references", async () => {
      const nested: z.ZodType<unknown[]> = z.lazy(() => z.array(nested));
      const tool = standardTool({
        name: "depth",
        description: "A test.",
        inputSchema: nested,
        execute: (list) => list.length,
      });
      const calls = [call("depth", { input: [[], [[]]] }), call("depth", { input: [[1]] })];
      const { schemas, results } = await run({ tools: [tool], calls });
      assert.deepEqual((schemas.depth as { properties: unknown }).properties, {
        input: { type: "array", items: { $ref: "#/properties/input" } },
      });
      assert.equal(results[0]?.text, "2");
      assert.match(results[1]?.text ?? "", /input validation failed: input\.0\.0: /);
    });

    test("two tools of one name, or a schema that can't describe itself, are refused by name", async () => {
      await assert.rejects(run({ tools: [zodTool, zodTool], calls: [] }), /two tools are named `zod_shout`/);
      const mute = { ...giving("mute", 1), inputSchema: { "~standard": {} } as never };
      await assert.rejects(run({ tools: [mute], calls: [] }), /input schema of `mute` has no JSON Schema/);
    });
  });
}

test("LangChain: invalid input doesn't end an agent that has tool middleware", async () => {
  const middleware = createMiddleware({ name: "pass", wrapToolCall: (request, handler) => handler(request) });
  const { results } = await runLangChain({ tools: [zodTool], calls: [call("zod_shout")] }, [middleware]);
  assert.match(results[0]?.text ?? "", /^input validation failed: text: /);
});

test("Mastra: where it makes optional fields nullable for OpenAI, a null is still an absent field", async () => {
  const calls = [call("zod_shout", { text: "hi", times: null })];
  const model = mastraModel(calls, { provider: "openai.responses", modelId: "gpt-5" });
  const { schemas, results } = await runMastra({ tools: [zodTool], calls }, model);
  assert.match(JSON.stringify(schemas), /"null"/);
  assert.equal(results[0]?.text, '{"said":"hi!?"}');
});

for (const [name, connect] of [
  ["MCP SDK 1.x", connectV1],
  ["MCP SDK 2.x", connectV2],
] as const) {
  test(`${name}: hints, structured results, progress and unknown tools`, async () => {
    const pair = standardTool({
      name: "pair",
      description: "A test.",
      outputSchema: z.object({ pair: z.tuple([z.string(), z.int()]) }),
      execute: () => ({ pair: ["a", 1] as [string, number] }),
    });
    const client = await connect({ tools: [...fixture, zodTool, valibotTool, arktypeTool, pair] });
    const listed = await client.list();
    assert.equal(named(listed, "whoami").title, "Who am I");
    assert.deepEqual(named(listed, "zod_shout").annotations, { readOnlyHint: true });
    assert.equal(named(listed, "zod_shout").outputSchema, undefined);
    assert.doesNotMatch(JSON.stringify(listed), /kept private/);

    const structured = async (tool: string, input?: object) => (await client.call(tool, input)).structuredContent;
    assert.deepEqual(await structured("arktype_greet", { name: "Ada" }), { greeting: "Hi, Ada" });
    assert.deepEqual(await structured("valibot_sum", { numbers: [1, -1] }), { result: 0 });
    assert.deepEqual(await structured("pair"), { pair: ["a", 1] });

    const heard: unknown[] = [];
    await client.call("count", {}, { onprogress: ({ progress }: { progress?: number }) => heard.push(progress) });
    assert.deepEqual(heard, [1, 2]);
    await assert.rejects(client.call("nothing"), { code: -32602 });
    await client.close();
  });
}
