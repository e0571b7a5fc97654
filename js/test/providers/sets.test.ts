// What is JavaScript's own about sets, and tools from elsewhere. `stages.test.ts` has the stages.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { inspect } from "node:util";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as ClientV1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as StdioClientTransportV1 } from "@modelcontextprotocol/sdk/client/stdio.js";
import { generateText, jsonSchema, tool } from "ai";
import { fromJsonSchema, type Progress, standardTool, type ToolContext } from "standard-tool-rs";
import { fromAiSdkTools, toAiSdkTools } from "standard-tool-rs/ai";
import { fromMcp } from "standard-tool-rs/mcp";
import { bind, fit, toolSet } from "standard-tool-rs/providers";
import { z } from "zod";
import * as mini from "zod/mini";
import { z as z3 } from "zod/v3";
import { ai, scriptedModel } from "../drivers/ai.ts";
import { genkit } from "../drivers/genkit.ts";
import { langchain } from "../drivers/langchain.ts";
import { mastra } from "../drivers/mastra.ts";
import { mcpV1, mcpV2 } from "../drivers/mcp.ts";
import { BIN } from "../fixtures/programs.ts";

process.setMaxListeners(0);
const facts = { name: "it", description: "A test." };
const reply = (name: string, input = {}) => ({
  role: "assistant",
  content: [{ type: "tool_use", id: "1", name, input }],
});

for (const { name, run } of [ai, mastra, genkit, langchain, mcpV1, mcpV2]) {
  test(`${name}: \`toModelOutput\` hides a field, and a generator's last yield is the result`, async () => {
    const user = standardTool({
      ...facts,
      outputSchema: z.object({ name: z.string(), card: z.string() }),
      async *execute() {
        yield { name: "nobody", card: "" };
        yield { name: "Ada", card: "4242" };
      },
      toModelOutput: ({ output }) => ({ type: "json", value: { name: output.name } }),
    });
    for (const tools of [[user], await fit("anthropic", [user]), [...(await toolSet([user]))]]) {
      const { results } = await run({ tools, calls: [{ name: "it", input: {} }] });
      assert.equal(results[0]?.text, '{"name":"Ada"}');
      assert.doesNotMatch(JSON.stringify(results), /4242/);
      assert.doesNotMatch(JSON.stringify(await (await bind("anthropic", tools)).answer(reply("it"))), /4242/);
    }
  });
}

test("a generator's yields are progress, without secrets", async () => {
  const steps = standardTool({
    ...facts,
    inputSchema: z.object({ dsn: z.string() }),
    async *execute({ dsn }) {
      yield `opening ${dsn}`;
      yield 7;
    },
  });
  const reports: Progress[] = [];
  const tools = (await toolSet([steps])).pinSecret("dsn", "postgres://s3cret");
  assert.equal(await tools.execute("it", {}, { onProgress: (report: Progress) => reports.push(report) }), 7);
  assert.deepEqual(reports, [{ done: 1, message: "opening [hidden]" }, { done: 2 }]);
});

test("an abort ends `answer` while a handler ignores it, and a timeout aborts the handler's signal", async () => {
  let signal: AbortSignal | undefined;
  const deaf = standardTool({
    ...facts,
    execute(_, context) {
      signal = context.signal;
      return new Promise(() => {});
    },
  });
  for (const tools of [[deaf], await toolSet([deaf])]) {
    const controller = new AbortController();
    const answering = (await bind("anthropic", tools)).answer(reply("it"), { signal: controller.signal });
    setTimeout(() => controller.abort(), 20);
    await assert.rejects(answering, { name: "AbortError" });
  }
  await assert.rejects((await toolSet([deaf])).timeout(10).execute("it"), { kind: "timed_out" });
  assert.equal(signal?.aborted, true);
});

test("a bound set shows layers a refused call, passes media on, and defers", async () => {
  const log: unknown[] = [];
  const image = { type: "image", data: "iVBORw0KGgo=", mimeType: "image/png" } as const;
  const inputSchema = z.object({ n: z.int() });
  const draw = standardTool({ ...facts, inputSchema, execute: (_, { onContent }) => onContent?.([image]) });
  const tools = (await toolSet([draw])).around((call, next) => log.push(call.context.toolCallId) && next(call));
  const bound = await bind("anthropic", tools, { defer: () => true, localSearch: true });
  assert.match(JSON.stringify(await bound.answer(reply("it", { n: "x" }))), /n: must be an integer/);
  assert.match(JSON.stringify(await bound.answer(reply("it", { n: 1 }))), /"type":"image"/);
  assert.deepEqual(log, ["1", "1"]);
  assert.match(JSON.stringify(await bound.answer(reply("search_tools", { query: "test" }))), /tool_reference/);
});

test("near a secret, the cause keeps an error's name and frames, and nothing else", async () => {
  const secret = "sk-live-0123456789";
  function connect({ key }: { key: string }) {
    throw Object.assign(new RangeError(`bad ${key}\n    at ${key}:1:1`), { key });
  }
  const tool = standardTool({ ...facts, inputSchema: z.object({ key: z.string() }), execute: connect });
  const tools = (await toolSet([tool])).pinSecret("key", secret).around((call, next) => next(call));
  const error = await tools.execute("it").then(
    () => assert.fail(),
    (thrown: Error) => thrown,
  );
  assert.match(String((error.cause as Error).stack), /^RangeError: bad \[hidden\].*at \S*connect/s);
  assert.ok(!inspect(error, { depth: 9, showHidden: true }).includes(secret));
});

test("a layer that changes a result keeps its media, unless it replaces them", async () => {
  const image = { type: "image", data: "iVBORw0KGgo=", mimeType: "image/png" } as const;
  const draw = standardTool({
    ...facts,
    execute(_, { onContent }) {
      onContent?.([{ type: "text", text: "private" }, image]);
      return "private";
    },
  });
  const tools = await toolSet([draw]);
  const seen: unknown[] = [];
  const context = { onContent: (blocks: unknown) => seen.push(blocks) };
  await tools.around((call, next) => next(call).then(() => "public")).execute("it", {}, context);
  const withheld = tools.around(async (call, next) => {
    await next(call);
    call.context.onContent?.([{ type: "text", text: "withheld" }]);
  });
  await withheld.execute("it", {}, context);
  assert.deepEqual(seen, [[{ type: "text", text: "public" }, image], [{ type: "text", text: "withheld" }]]);
});

test("a context that is an instance keeps its private fields, and an unset pin fails", async () => {
  class Session {
    #user = "ada";
    user = () => this.#user;
  }
  const echo = standardTool({ ...facts, inputSchema: z.object({ user: z.string() }), execute: ({ user }) => user });
  const tools = await toolSet([echo]);
  const pinned = tools.pinWith("user", (context: ToolContext) => (context as Partial<Session>).user?.());
  assert.equal(await pinned.execute("it", {}, new Session()), "ada");
  await assert.rejects(pinned.execute("it", { user: "admin" }), { kind: "internal" });
  assert.throws(() => tools.pin("user", undefined), TypeError);
});

test("zod/mini gets advice that works, and a coerced date is a string", async () => {
  const inputSchema = mini.object({ n: mini.int() });
  const execute = (input: unknown) => input;
  await assert.rejects(bind("gemini", [{ ...facts, inputSchema: inputSchema as never, execute }]), /z\.toJSONSchema/);
  const wrapped = standardTool({ ...facts, inputSchema: mini.toJSONSchema(inputSchema), execute });
  assert.deepEqual(await (await fit("gemini", [wrapped]))[0]?.execute({ n: 1 }), { n: 1 });

  const dated = standardTool({ ...facts, inputSchema: z.object({ at: z.coerce.date() }), execute });
  const bound = await bind("anthropic", [dated]);
  assert.match(JSON.stringify(bound.declarations), /"type":"string","format":"date-time"/);
  assert.deepEqual((await bound.call("1", "it", { at: "2027-01-02" }).run()).value, { at: new Date("2027-01-02") });
});

test("`fromJsonSchema` is enforced, and a broken schema says so", async () => {
  const make = (n: object) =>
    standardTool({ ...facts, inputSchema: fromJsonSchema({ properties: { n } }), execute: () => 1 });
  await assert.rejects(async () => make({ maximum: 5 }).execute({ n: 9 }), /n: must be at most 5, got 9/);
  await assert.rejects(async () => make({ pattern: "(" }).execute({}), TypeError);
});

test("AI SDK's tools keep their schemas, rules and context, and come back typed", async () => {
  const schema = { type: "object", properties: { n: { type: "integer", maximum: 5 } } } as const;
  const tools = fromAiSdkTools({
    raw: tool({ inputSchema: jsonSchema<{ n: number }>(schema), execute: (_, { messages }) => messages.length }),
    old: tool({ inputSchema: z3.object({ n: z3.number().max(5) }), needsApproval: ({ n }) => n > 1, execute: () => 1 }),
  });
  for (const each of tools) await assert.rejects(async () => each.execute({ n: 9 }), /validation failed: n: /);
  const model = scriptedModel(["raw", "old"].map((name) => ({ name, input: { n: 2 } })));
  const { content } = await generateText({ model, prompt: "Go.", tools: toAiSdkTools(await fit("anthropic", tools)) });
  assert.equal(content.find((part) => part.type === "tool-result")?.output, 1);
  assert.equal(content.find((part) => part.type === "tool-approval-request")?.toolCall.toolName, "old");
  assert.throws(
    () => fromAiSdkTools({ ask: tool({ inputSchema: z.object({}), outputSchema: z.string() }) }),
    TypeError,
  );

  const twice = standardTool({
    ...facts,
    name: "twice",
    inputSchema: z.object({ n: z.int() }),
    execute: ({ n }) => n * 2,
  });
  const typed = await generateText({
    model: scriptedModel([{ name: "twice", input: { n: 2 } }]),
    prompt: "Go.",
    tools: toAiSdkTools([twice]),
  });
  const got: ["twice", number, number][] = typed.staticToolResults.map((it) => [it.toolName, it.input.n, it.output]);
  assert.deepEqual(got, [["twice", 2, 4]]);
});

test("`fromMcp` takes either SDK's client", async (t) => {
  t.mock.method(console, "warn", () => {});
  const [info, server] = [
    { name: "test", version: "1" },
    { command: join(BIN, "orders"), args: ["serve"] },
  ];
  const clients = [new Client(info), new ClientV1(info)] as const;
  await clients[0].connect(new StdioClientTransport(server));
  await clients[1].connect(new StdioClientTransportV1(server));
  for (const client of clients) {
    t.after(() => client.close());
    const tools = await toolSet(await fromMcp(client));
    assert.equal(Object(await tools.execute("get_order", { id: 1003 })).status, "pending");
    await assert.rejects(tools.execute("get_order", { id: 1 }), { kind: "failed" });
    await assert.rejects(tools.execute("get_order", { id: "x" }), { kind: "invalid_input" });
    assert.deepEqual(
      ["get_order", "cancel_order"].map((name) => tools.get(name)?.meta?.destructive),
      [false, true],
    );
  }
});
