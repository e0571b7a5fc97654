import { Agent } from "@mastra/core/agent";
import { noopLogger } from "@mastra/core/logger";
import { RequestContext } from "@mastra/core/request-context";
import { MastraLanguageModelV2Mock } from "@mastra/core/test-utils/llm-mock";
import { toMastraTools } from "standard-tool-rs/mastra";
import { type Call, type Driver, type Run, seenInRequest, toolCallParts } from "./driver.ts";

export function scriptedModel(calls: Call[], identity: { provider?: string; modelId?: string } = {}) {
  return new MastraLanguageModelV2Mock({
    ...identity,
    doGenerate: async ({ prompt }) => {
      const answered = prompt.at(-1)?.role === "tool";
      return {
        content: answered ? [{ type: "text", text: JSON.stringify(prompt.at(-1)) }] : toolCallParts(calls),
        finishReason: answered ? "stop" : "tool-calls",
        usage: { inputTokens: 1, outputTokens: 1, totalTokens: 2 },
        warnings: [],
      };
    },
  });
}

export async function runAgent({ tools, calls, user, signal, options }: Run, model = scriptedModel(calls)) {
  const agent = new Agent({
    id: "test",
    name: "Test",
    instructions: "Go.",
    model,
    tools: toMastraTools(tools, options),
  });
  agent.__setLogger(noopLogger);
  await agent.generate("Go.", { requestContext: new RequestContext([["user", user]]), abortSignal: signal });
  return seenInRequest(model.doGenerateCalls.at(-1) ?? { prompt: [] });
}

export const mastra: Driver = { name: "Mastra", target: "draft-07", run: runAgent };
