import { type JSONValue, jsonSchema, type Tool, type ToolExecutionOptions } from "ai";
import { adapt, strictness } from "./internal/adapter.ts";
import { storedParts, toStored } from "./internal/content.ts";
import type { AdapterOptions, StandardToolV0, ToolContext } from "./types.ts";

type AiSdkTool = Tool<unknown, unknown, ToolContext | undefined>;

/** The `tools` of AI SDK's `generateText`, `streamText` and agents. A tool's context holds its `toolsContext`. */
export function toAiSdkTools(
  tools: Iterable<StandardToolV0>,
  options: AdapterOptions<ToolExecutionOptions<unknown>> = {},
): Record<string, AiSdkTool> {
  const adapted = adapt(tools, "draft-07", options, (call) => ({
    fields: call.context,
    id: call.toolCallId,
    signal: call.abortSignal,
  }));
  return Object.fromEntries(
    adapted.map(({ tool, parameters, run }): [string, AiSdkTool] => [
      tool.name,
      {
        title: tool.title,
        description: tool.description,
        ...strictness(tool),
        // Given a Standard Schema, the SDK would close every object in it and validate before `execute` does.
        inputSchema: jsonSchema(parameters),
        execute: async (input, call) => toStored(await run(input, call)),
        toModelOutput({ output }) {
          const value = storedParts(output)?.map((part) =>
            "text" in part
              ? ({ type: "text", text: part.text } as const)
              : ({ type: "file", data: { type: "data", data: part.data }, mediaType: part.mediaType } as const),
          );
          if (value) return { type: "content", value };
          if (typeof output === "string") return { type: "text", value: output };
          return { type: "json", value: output as JSONValue };
        },
      },
    ]),
  );
}
