import { RequestContext } from "@mastra/core/request-context";
import { createTool, type Tool, type ToolExecutionContext } from "@mastra/core/tools";
import { adapt, strictness } from "./internal/adapter.ts";
import { storedParts, toStored } from "./internal/content.ts";
import { describeOnly } from "./internal/json-schema.ts";
import { annotations } from "./internal/mcp.ts";
import type { AdapterOptions, StandardToolV0 } from "./types.ts";

/** The `tools` of a Mastra agent. A tool's context holds the entries of the `requestContext`. */
export function toMastraTools(
  tools: Iterable<StandardToolV0>,
  options: AdapterOptions<ToolExecutionContext> = {},
): Record<string, Tool> {
  const adapted = adapt(tools, "draft-07", options, (call) => ({
    fields: Object.fromEntries(call.requestContext?.entries() ?? []),
    id: call.agent?.toolCallId,
    signal: call.abortSignal,
  }));
  return Object.fromEntries(
    adapted.map(({ tool, parameters, mayAsk, question, run }) => [
      tool.name,
      createTool({
        id: tool.name,
        title: tool.title,
        description: tool.description,
        inputSchema: describeOnly(parameters),
        ...strictness(tool),
        mcp: { annotations: annotations(tool) },
        ...(mayAsk && {
          async requireApproval(input: unknown, call?: { requestContext?: object }) {
            const requestContext = new RequestContext(Object.entries(call?.requestContext ?? {}));
            // Mastra asks about the model's own arguments, and may drop their nulls before it runs the call.
            const asked = await question(input, { requestContext } as ToolExecutionContext);
            return asked !== undefined || hasNull(input);
          },
        }),
        execute: async (input, call) => toStored(await run(input, call, { approval: true })),
        toModelOutput(output) {
          const value = storedParts(output)?.map((part) => ({ type: "text" in part ? "text" : "media", ...part }));
          return value && { type: "content", value };
        },
      }),
    ]),
  );
}

function hasNull(value: unknown): boolean {
  return value === null || (typeof value === "object" && Object.values(value).some(hasNull));
}
