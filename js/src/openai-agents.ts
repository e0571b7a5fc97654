import type { FunctionTool, RunContext } from "@openai/agents";
import { toError } from "./error.ts";
import { adapt, strictness } from "./internal/adapter.ts";
import { toPart } from "./internal/content.ts";
import { toText } from "./internal/json.ts";
import type { AdapterOptions, ContentBlock, StandardToolV0 } from "./types.ts";

/** What the SDK hands to its own tools. */
export interface AgentCall {
  run: RunContext;
  callId?: string;
  signal?: AbortSignal;
}

/**
 * The `tools` of an agent of the OpenAI Agents SDK. A tool's context holds the fields of the run's `context`, and a
 * failure is the result `{ error: message }`.
 */
export function toOpenAiAgentsTools(
  tools: Iterable<StandardToolV0>,
  options: AdapterOptions<AgentCall> = {},
): FunctionTool[] {
  const adapted = adapt(tools, "draft-07", options, (call) => ({
    fields: call.run.context,
    id: call.callId,
    signal: call.signal,
  }));
  return adapted.map(({ tool, parameters, question, run }) => ({
    type: "function",
    name: tool.name,
    description: tool.description,
    parameters: parameters as FunctionTool["parameters"],
    strict: strictness(tool)?.strict ?? false,
    isEnabled: async () => true,
    needsApproval: async (context, input, callId) => (await question(input, { run: context, callId })) !== undefined,
    async invoke(context, text, details) {
      const call = { run: context, callId: details?.toolCall?.callId, signal: details?.signal };
      try {
        const approval = context.isToolApproved({ toolName: tool.name, callId: call.callId ?? "" });
        const { value, content } = await run(JSON.parse(text.trim() || "{}"), call, { approval });
        return content?.map(toOutput) ?? toText(value);
      } catch (thrown) {
        if (call.signal?.aborted) throw thrown;
        return JSON.stringify({ error: toError(thrown).message });
      }
    },
  }));
}

function toOutput(block: ContentBlock): object {
  const part = toPart(block);
  if ("text" in part) return { type: "text", ...part };
  if (block.type === "image") return { type: "image", image: `data:${part.mediaType};base64,${part.data}` };
  return { type: "file", file: { ...part, filename: "attachment" } };
}
