import { generateText, stepCountIs } from "ai";
import { MockLanguageModelV4 } from "ai/test";
import { toAiSdkTools } from "standard-tool-rs/ai";
import { type Call, type Driver, seenInRequest, toolCallParts } from "./driver.ts";

export function scriptedModel(calls: Call[]) {
  const usage = {
    inputTokens: { total: 1, noCache: 1, cacheRead: 0, cacheWrite: 0 },
    outputTokens: { total: 1, text: 1, reasoning: 0 },
  };
  return new MockLanguageModelV4({
    doGenerate: async ({ prompt }) => {
      const answered = prompt.at(-1)?.role === "tool";
      return {
        content: answered ? [{ type: "text", text: JSON.stringify(prompt.at(-1)) }] : toolCallParts(calls),
        finishReason: { unified: answered ? "stop" : "tool-calls", raw: undefined },
        usage,
        warnings: [],
      };
    },
  });
}

export const ai: Driver = {
  name: "AI SDK",
  target: "draft-07",
  async run({ tools, calls, user, signal, options }) {
    const model = scriptedModel(calls);
    await generateText({
      model,
      prompt: "Go.",
      tools: toAiSdkTools(tools, options),
      toolsContext: Object.fromEntries(tools.map(({ name }) => [name, { user }])),
      abortSignal: signal,
      stopWhen: stepCountIs(2),
    });
    return seenInRequest(model.doGenerateCalls.at(-1) ?? { prompt: [] });
  },
};
