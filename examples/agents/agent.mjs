// A support agent: node agent.mjs openai|ai SERVER [ARG..], where SERVER is the example shop.
import { createInterface } from "node:readline/promises";
import { openai } from "@ai-sdk/openai";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { generateText, stepCountIs } from "ai";
import OpenAI from "openai";
import { standardTool } from "standard-tool-rs";
import { toAiSdkTools } from "standard-tool-rs/ai";
import { fromMcp } from "standard-tool-rs/mcp";
import { bind, fit, toolSet } from "standard-tool-rs/providers";
import { z } from "zod";

const refund = standardTool({
  name: "refund",
  description: "Refunds an order.",
  inputSchema: z.object({ customer: z.string(), order: z.int() }),
  needsApproval: true,
  execute: ({ customer, order }) => `refunded order ${order} of ${customer}`,
});

function audit(call, next) {
  console.error("audit:", call.tool);
  return next(call);
}

async function onApproval(request) {
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  const answer = await terminal.question(`Run ${request.tool} with ${JSON.stringify(request.arguments)}? `);
  terminal.close();
  return answer === "y";
}

const [mode, command, ...args] = process.argv.slice(2);
const shop = new Client({ name: "support", version: "1" });
await shop.connect(new StdioClientTransport({ command, args }));
const tools = (await toolSet([refund, ...(await fromMcp(shop))]))
  .pinWith("customer", (context) => context.customer)
  .around(audit)
  .searchableExcept((tool) => tool.name === "refund")
  .outputLimit(20_000);
const [context, prompt] = [{ customer: "Birch Cafe", onApproval }, "Refund my last order."];

if (mode === "openai") {
  const [bound, input] = [await bind("openai-responses", tools, { strict: true }), [{ role: "user", content: prompt }]];
  let reply;
  do {
    reply = await new OpenAI().responses.create({ model: "gpt-6", input, tools: bound.declarations });
    input.push(...bound.replay(reply), ...(await bound.answer(reply, context)));
  } while (bound.ending(reply).kind === "calls");
  console.log(reply.output_text);
} else {
  const adapted = toAiSdkTools(await fit("openai-responses", tools, { strict: true }), { context });
  console.log((await generateText({ model: openai("gpt-6"), prompt, tools: adapted, stopWhen: stepCountIs(10) })).text);
}
await shop.close();
