import { ToolMessage } from "@langchain/core/messages";
import { tool as langChainTool, type StructuredTool, type ToolRunnableConfig } from "@langchain/core/tools";
import type { JsonSchema7Type } from "@langchain/core/utils/json_schema";
import { adapt, isInvalidInput, strictness } from "./internal/adapter.ts";
import { toPart } from "./internal/content.ts";
import { toFrameworkValue, toText } from "./internal/json.ts";
import { describeOnly } from "./internal/json-schema.ts";
import type { AdapterOptions, ContentBlock, StandardToolV0 } from "./types.ts";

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
  return adapted.map(({ tool, parameters, run }) => {
    const { name, description } = tool;
    async function answer(input: unknown, call: ToolRunnableConfig) {
      try {
        const { value, content } = await run(input, call);
        // Always text: LangChain would take an array of records with a `type` for content blocks.
        return [content?.map(toBlock) ?? toText(value), toFrameworkValue(value)];
      } catch (thrown) {
        // An agent with tool middleware ends its run on a throw, which a model's slip must not cause.
        const id = call.toolCall?.id;
        if (!id || !isInvalidInput(thrown)) throw thrown;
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

function toBlock(block: ContentBlock) {
  const part = toPart(block);
  if ("text" in part) return { type: "text", ...part };
  return { type: block.type === "resource" ? "file" : block.type, data: part.data, mimeType: part.mediaType };
}
