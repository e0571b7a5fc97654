import { type ErrorKind, StandardToolError, StandardToolValidationError, toError } from "../error.ts";
import { fromJsonSchema } from "../json-schema.ts";
import { standardTool } from "../tool.ts";
import type { ContentBlock, StandardToolV0, ToolContext } from "../types.ts";
import { isRecord, toWireValue } from "./json.ts";
import { describeOnly, type JsonSchema } from "./json-schema.ts";
import { ERROR, HINTS } from "./mcp.ts";

const MOST_PAGES = 1000;
const KINDS: ErrorKind[] = ["denied", "timed_out", "unavailable", "internal"];

interface Entry {
  name: string;
  title?: string;
  description?: string;
  inputSchema: JsonSchema;
  outputSchema?: JsonSchema;
  annotations?: Record<string, unknown>;
  _meta?: Record<string, unknown>;
}

interface Result {
  content?: ContentBlock[];
  structuredContent?: unknown;
  isError?: boolean;
  _meta?: Record<string, unknown>;
}

/** A connected `Client` of the official SDK, 1.x or 2.x. */
export interface McpClient {
  listTools(params?: { cursor?: string }): Promise<{ tools: object[]; nextCursor?: string }>;
  callTool(params: { name: string; arguments?: Record<string, unknown> }, ...rest: never[]): Promise<object>;
}

/**
 * The tools of an MCP server, as it lists them now. The input is validated before anything is sent. A tool counts as
 * `destructive` unless its hints say otherwise. `timeout` is for each call, in milliseconds.
 */
export async function fromMcp(client: McpClient, options: { timeout?: number } = {}): Promise<StandardToolV0[]> {
  const entries: Entry[] = [];
  let cursor: string | undefined;
  for (let pages = 0; pages === 0 || cursor; pages++) {
    if (pages === MOST_PAGES) throw new Error(`the server's list of tools has over ${MOST_PAGES} pages`);
    const page = await client.listTools(cursor ? { cursor } : undefined);
    entries.push(...(page.tools as Entry[]));
    cursor = page.nextCursor;
  }

  async function call(name: string, input: unknown, context: ToolContext): Promise<unknown> {
    const onprogress = ({ progress, total, message }: { progress: number; total?: number; message?: string }) =>
      context.onProgress?.({ done: progress, total, message });
    const settings = { ...options, signal: context.signal, ...(context.onProgress && { onprogress }) };
    // 1.x takes the result's schema first.
    const rest = ("getProtocolEra" in client ? [settings] : [undefined, settings]) as never[];
    const params = { name, arguments: toWireValue(input) as Record<string, unknown> };
    const result = await client.callTool(params, ...rest).catch((cause) => {
      context.signal?.throwIfAborted();
      throw new StandardToolError("failed", `${toError(cause).message}; the call may have taken effect`, { cause });
    });
    return read(result, context);
  }

  return entries.map(({ name, title, description = "", inputSchema, outputSchema, annotations = {}, _meta }) => {
    const hints = HINTS.map((hint) => [hint, annotations[`${hint}Hint`]]).filter(([, it]) => typeof it === "boolean");
    return standardTool({
      name,
      title: title ?? (annotations.title as string | undefined),
      description,
      inputSchema: fromJsonSchema<unknown>(inputSchema),
      // The client has validated the result.
      outputSchema: outputSchema && describeOnly(outputSchema),
      meta: {
        destructive: annotations.readOnlyHint !== true,
        ...Object.fromEntries(hints),
        ...(_meta?.ui ? { ui: _meta.ui } : {}),
      },
      execute: (input, context) => call(name, input, context),
    });
  });
}

function read({ content = [], structuredContent, isError, _meta }: Result, context: ToolContext): unknown {
  const text = content.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n");
  if (isError) {
    const { kind, issues } = isRecord(_meta?.[ERROR]) ? _meta[ERROR] : ({} as Record<string, unknown>);
    if (kind === "invalid_input" && Array.isArray(issues)) throw new StandardToolValidationError("input", issues);
    const known = KINDS.find((each) => each === kind) ?? "failed";
    throw new StandardToolError(known, text || "the tool failed", { data: structuredContent });
  }
  const saysMore = structuredContent != null && text !== "" && text !== JSON.stringify(structuredContent);
  if (saysMore || content.some((block) => block.type !== "text")) context.onContent?.(content);
  return structuredContent ?? text;
}
