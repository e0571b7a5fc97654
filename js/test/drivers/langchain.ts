import { AIMessage, ToolMessage } from "@langchain/core/messages";
import { fakeModel } from "@langchain/core/testing";
import { convertToOpenAITool } from "@langchain/core/utils/function_calling";
import { type AgentMiddleware, createAgent } from "langchain";
import { toLangChainTools } from "standard-tool-rs/langchain";
import { asText, type Call, type Driver, type Run } from "./driver.ts";

export function scriptedModel(calls: Call[]) {
  return fakeModel()
    .respondWithTools(calls.map(({ name, input }, index) => ({ name, args: input, id: `call-${index}` })))
    .respond((messages) => new AIMessage(asText(messages.at(-1)?.content)));
}

export async function runAgent({ tools, calls, user, signal, options }: Run, middleware: AgentMiddleware[] = []) {
  const model = scriptedModel(calls);
  const adapted = toLangChainTools(tools, options);
  await createAgent({ model, tools: adapted, middleware }).invoke({ messages: "Go." }, { context: { user }, signal });
  // The fake model declares nothing, so the schemas come from the function that real ones use.
  const declared = adapted.map((tool) => convertToOpenAITool(tool).function);
  return {
    schemas: Object.fromEntries(declared.map(({ name, parameters }) => [name, parameters])),
    results: (model.calls.at(-1)?.messages ?? [])
      .filter(ToolMessage.isInstance)
      .map(({ content, status }) => ({ text: asText(content), isError: status === "error", raw: content })),
  };
}

export const langchain: Driver = { name: "LangChain", target: "draft-07", run: runAgent };
