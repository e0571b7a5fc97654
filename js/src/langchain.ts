import { ToolMessage } from "@langchain/core/messages";
import { tool as langChainTool, type StructuredTool, type ToolRunnableConfig } from "@langchain/core/tools";
import type { JsonSchema7Type } from "@langchain/core/utils/json_schema";
import { StandardToolError } from "./error.ts";
import { adapt, strictness } from "./internal/adapter.ts";
import { toPart } from "./internal/content.ts";
import { isInvalidInput } from "./internal/invoke.ts";
import { toFrameworkValue, toText } from "./internal/json.ts";
import { describeOnly } from "./internal/json-schema.ts";
import type { AdapterOptions, ApprovalRequest, ContentBlock, StandardToolV0 } from "./types.ts";

/**
 * The `tools` of a LangChain agent or `bindTools`. A tool's context holds the run's `context`. The message that
 * answers a call has the result's text as its content, and the result itself as its artifact.
 */
export function toLangChainTools(
  tools: Iterable<StandardToolV0>,
  options: AdapterOptions<ToolRunnableConfig> = {},
): StructuredTool[] {
  const adapted = adapt(tools, "draft-07", options, (call) => ({
    fields: call.context,
    id: call.toolCall?.id,
    signal: call.signal,
  }));
  return adapted.map(({ tool, parameters, question, run }) => {
    const { name, description } = tool;
    async function answer(input: unknown, call: ToolRunnableConfig) {
      try {
        const request = await question(input, call);
        const { value, content } = await run(input, call, { approval: request && (await askTheGraph(request, call)) });
        // Always text: LangChain would take an array of records with a `type` for content blocks.
        return [content?.map(toBlock) ?? toText(value), toFrameworkValue(value)];
      } catch (thrown) {
        // An agent with tool middleware ends its run on a throw, which a model's slip must not cause.
        const id = call.toolCall?.id;
        const isRefusal = isInvalidInput(thrown) || (thrown instanceof StandardToolError && thrown.kind === "denied");
        if (!id || !isRefusal) throw thrown;
        return [new ToolMessage({ name, tool_call_id: id, status: "error", content: thrown.message }), undefined];
      }
    }
    // LangChain reads a Standard JSON Schema, though its types don't say so. Plain JSON it would also enforce.
    const schema = describeOnly(parameters) as unknown as JsonSchema7Type;
    // ChatAnthropic reads `extras.strict`. ChatOpenAI has one flag for all of a request's tools.
    const extras = strictness(tool);
    return langChainTool(answer, { name, description, schema, extras, responseFormat: "content_and_artifact" });
  });
}

/** Asks as `humanInTheLoopMiddleware` does, so that the same user interface can answer. That needs a checkpointer. */
async function askTheGraph(request: ApprovalRequest, call: ToolRunnableConfig): Promise<boolean | undefined> {
  if (!call.configurable?.__pregel_checkpointer) return undefined;
  const { interrupt } = await import("@langchain/langgraph");
  const answer = interrupt<object, true | { decisions?: { type: string }[] }>({
    actionRequests: [{ name: request.tool, args: request.arguments }],
    reviewConfigs: [{ actionName: request.tool, allowedDecisions: ["approve", "reject"] }],
  });
  return answer === true || answer?.decisions?.[0]?.type === "approve";
}

function toBlock(block: ContentBlock) {
  const part = toPart(block);
  if ("text" in part) return { type: "text", ...part };
  return { type: block.type === "resource" ? "file" : block.type, data: part.data, mimeType: part.mediaType };
}
