// `needsApproval` becomes each framework's own approval, and a question over MCP.
import assert from "node:assert/strict";
import { describe, type TestContext, test } from "node:test";
import { Command, interrupt, MemorySaver } from "@langchain/langgraph";
import { Agent as MastraAgent } from "@mastra/core/agent";
import { Mastra } from "@mastra/core/mastra";
import { InMemoryStore } from "@mastra/core/storage";
import { Client } from "@modelcontextprotocol/client";
import { Client as ClientV1 } from "@modelcontextprotocol/sdk/client/index.js";
import { InMemoryTransport as InMemoryTransportV1 } from "@modelcontextprotocol/sdk/inMemory.js";
import { McpServer as McpServerV1 } from "@modelcontextprotocol/sdk/server/mcp.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { InMemoryTransport, McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { Agent, OpenAIProvider, Runner } from "@openai/agents";
import { generateText, type ModelMessage } from "ai";
import { genkit } from "genkit/beta";
import { createAgent } from "langchain";
import { type StandardToolV0, standardTool, withFormattedOutput } from "standard-tool-rs";
import { toAiSdkTools } from "standard-tool-rs/ai";
import { toGenkitTools } from "standard-tool-rs/genkit";
import { toLangChainTools } from "standard-tool-rs/langchain";
import { toMastraTools } from "standard-tool-rs/mastra";
import { registerTools } from "standard-tool-rs/mcp";
import { registerTools as registerToolsV1 } from "standard-tool-rs/mcp-v1";
import { toOpenAiAgentsTools } from "standard-tool-rs/openai-agents";
import { bind, fit, toolSet } from "standard-tool-rs/providers";
import { z } from "zod";
import { scriptedModel as aiModel } from "../drivers/ai.ts";
import type { Call } from "../drivers/driver.ts";
import { scriptedModel as genkitModel } from "../drivers/genkit.ts";
import { scriptedModel as langChainModel } from "../drivers/langchain.ts";
import { scriptedModel as mastraModel } from "../drivers/mastra.ts";
import { loopback } from "./loopback.ts";

process.setMaxListeners(0);
const INFO = { name: "test", version: "1" };

/** Makes the call, and answers the framework's question with what `answer` gives. */
type Run = (tools: StandardToolV0[], call: Call, answer: () => boolean, t: TestContext) => Promise<unknown>;

const mcpV2 =
  (mode: "legacy" | "auto"): Run =>
  async (tools, { name, input }, answer, t) => {
    const [near, transport] = InMemoryTransport.createLinkedPair();
    serveStdio(
      () => {
        const server = new McpServer(INFO);
        registerTools(server, tools);
        return server;
      },
      { transport },
    );
    const client = new Client(INFO, { capabilities: { elicitation: {} }, versionNegotiation: { mode } });
    client.setRequestHandler("elicitation/create", () => ({ action: answer() ? "accept" : "decline", content: {} }));
    await client.connect(near);
    t.after(() => client.close());
    assert.equal(client.getProtocolEra(), mode === "auto" ? "modern" : "legacy");
    return client.callTool({ name, arguments: input });
  };

const FRAMEWORKS: Record<string, Run> = {
  async "AI SDK"(given, call, answer) {
    const [model, tools] = [aiModel([call]), toAiSdkTools(given)];
    const messages: ModelMessage[] = [{ role: "user", content: "Go." }];
    const paused = await generateText({ model, tools, messages });
    const { approvalId } = paused.content.find((part) => part.type === "tool-approval-request") ?? assert.fail();
    const content = [{ type: "tool-approval-response" as const, approvalId, approved: answer() }];
    await generateText({
      model,
      tools,
      messages: [...messages, ...paused.response.messages, { role: "tool", content }],
    });
  },
  async Mastra(tools, call, answer) {
    const options = {
      id: "a",
      name: "A",
      instructions: "Go.",
      model: mastraModel([call]),
      tools: toMastraTools(tools),
    };
    const agent = new Mastra({
      agents: { a: new MastraAgent(options) },
      storage: new InMemoryStore(),
      logger: false,
    }).getAgent("a");
    const { runId = "", finishReason } = await agent.generate("Go.");
    assert.equal(finishReason, "suspended");
    await (answer() ? agent.approveToolCallGenerate({ runId }) : agent.declineToolCallGenerate({ runId }));
  },
  async Genkit(given, call, answer) {
    const [ai, tools] = [genkit({}), toGenkitTools(given)];
    const model = genkitModel(ai, [call]);
    const { interrupts, messages } = await ai.generate({ model, prompt: "Go.", tools });
    const tool = tools.find((each) => each.__action.name === call.name) ?? assert.fail();
    const restart = tool.restart(interrupts[0] ?? assert.fail(), { approved: answer() });
    await ai.generate({ model, messages, tools, resume: { restart } });
  },
  async LangChain(tools, call, answer) {
    const options = { model: langChainModel([call]), tools: toLangChainTools(tools), checkpointer: new MemorySaver() };
    const [agent, thread] = [createAgent(options), { configurable: { thread_id: "1" } }];
    assert.equal((await agent.invoke({ messages: "Go." }, thread)).__interrupt__?.length, 1);
    await agent.invoke(new Command({ resume: { decisions: [{ type: answer() ? "approve" : "reject" }] } }), thread);
  },
  async "OpenAI Agents"(tools, { name, input }, answer, t) {
    const item = { type: "function_call", id: "1", call_id: "a", name, arguments: JSON.stringify(input) };
    const text = {
      type: "message",
      role: "assistant",
      status: "completed",
      content: [{ type: "output_text", text: "Ok" }],
    };
    const { url } = await loopback(
      t,
      [item, text].map((it) => ({ id: "1", status: "completed", output: [it] })),
    );
    const runner = new Runner({
      modelProvider: new OpenAIProvider({ baseURL: url, apiKey: "none" }),
      tracingDisabled: true,
    });
    const agent = new Agent({ name: "a", model: "scripted", tools: toOpenAiAgentsTools(tools) });
    const { state, interruptions } = await runner.run(agent, "Go.");
    state[answer() ? "approve" : "reject"](interruptions[0] ?? assert.fail());
    assert.equal((await runner.run(agent, state)).finalOutput, "Ok");
  },
  async "MCP SDK 1.x"(tools, { name, input }, answer, t) {
    const [server, [near, far]] = [new McpServerV1(INFO), InMemoryTransportV1.createLinkedPair()];
    registerToolsV1(server, tools);
    const client = new ClientV1(INFO, { capabilities: { elicitation: {} } });
    client.setRequestHandler(ElicitRequestSchema, () => ({ action: answer() ? "accept" : "decline", content: {} }));
    await Promise.all([server.connect(far), client.connect(near)]);
    t.after(() => client.close());
    return client.callTool({ name, arguments: input });
  },
  "MCP SDK 2.x, older era": mcpV2("legacy"),
  "MCP SDK 2.x, 2026-07-28": mcpV2("auto"),
};

function shop() {
  const refunded: unknown[] = [];
  const facts = { name: "refund", description: "Refunds.", inputSchema: z.object({ order: z.int() }) };
  const execute = (input: unknown) => refunded.push(input);
  return {
    refunded,
    facts,
    execute,
    refund: standardTool({ ...facts, needsApproval: ({ order }) => order > 5, execute: (input) => execute(input) }),
  };
}

const direct = { name: "refund", input: { order: 7 } };
const FORMS: Record<string, (it: ReturnType<typeof shop>) => Promise<[Iterable<StandardToolV0>, Call]>> = {
  "a plain object": async ({ facts, execute }) => [[{ ...facts, needsApproval: true, execute }], direct],
  "a fitted tool": async ({ refund }) => [await fit("anthropic", [withFormattedOutput(refund)]), direct],
  "a hidden tool": async ({ facts, execute }) => [
    (await toolSet([standardTool({ ...facts, execute })])).needsApprovalIf(() => true).searchableExcept(() => false),
    { name: "call_tool", input: { name: "refund", arguments: direct.input } },
  ],
};

for (const [framework, run] of Object.entries(FRAMEWORKS)) {
  describe(framework, () => {
    for (const [form, make] of Object.entries(FORMS)) {
      for (const agrees of [true, false]) {
        test(`${form} ${agrees ? "runs once it is approved" : "does not run if it is declined"}`, async (t) => {
          const it = shop();
          const [tools, call] = await make(it);
          const answer = t.mock.fn(() => it.refunded.length === 0 && agrees);
          await run([...tools], call, answer, t);
          assert.deepEqual([answer.mock.callCount(), it.refunded], [1, agrees ? [direct.input] : []]);
        });
      }
    }
  });
}

test("LangGraph's own pause passes through a layer that swallows errors", async (t) => {
  const { facts, execute, refunded } = shop();
  const pausing = standardTool({ ...facts, execute: (input) => interrupt("?") && execute(input) });
  const tools = (await toolSet([pausing])).maskErrors().around((call, next) => next(call).catch(() => "swallowed"));
  await FRAMEWORKS.LangChain?.([...tools], direct, () => refunded.length === 0, t);
  assert.equal(refunded.length, 1);
});

for (const [form, wrap] of Object.entries({ list: async (tools: StandardToolV0[]) => tools, set: toolSet })) {
  test(`in a turn on a ${form}, an approval covers one call`, async () => {
    const { refund, refunded } = shop();
    const outer = standardTool({
      name: "outer",
      description: "Calls another.",
      needsApproval: true,
      execute: (_, context) => refund.execute({ order: 8 }, context),
    });
    const bound = await bind("anthropic", await wrap([refund, outer]));
    const call = (name: string, input = {}) => bound.call("1", name, input);
    assert.equal(call("refund", direct.input).needsApproval, true);
    assert.match((await call("refund", direct.input).run()).error?.message ?? "", /nobody to ask/);
    assert.match((await call("outer").runApproved()).error?.message ?? "", /nobody to ask/);
    assert.deepEqual(refunded, []);
    await call("refund", { order: 6 }).runApproved();
    await call("refund", { order: 9 }).run({ onApproval: () => true });
    assert.deepEqual(refunded, [{ order: 6 }, { order: 9 }]);
  });
}

test("a rule may waive the question, and a direct call asks too", async () => {
  const { refund } = shop();
  assert.equal(await refund.execute({ order: 1 }), 1);
  await assert.rejects(async () => refund.execute({ order: 7 }), { kind: "denied" });
});
