// The released exports of the npm package, with their types. This program must compile and run against today's.
import type { ToolRunnableConfig as LangChainCall, StructuredTool } from "@langchain/core/tools";
import type { ToolExecutionContext as MastraCall, Tool as MastraTool } from "@mastra/core/tools";
import type { Server as ServerV1 } from "@modelcontextprotocol/sdk/server/index.js";
import type { McpServer as McpServerV1 } from "@modelcontextprotocol/sdk/server/mcp.js";
import type { RequestHandlerExtra } from "@modelcontextprotocol/sdk/shared/protocol.js";
import type { ServerNotification, ServerRequest } from "@modelcontextprotocol/sdk/types.js";
import type { McpServer, ServerContext } from "@modelcontextprotocol/server";
import type { AnyRouter, InferRouterInitialContext } from "@orpc/server";
import type { StandardJSONSchemaV1, StandardSchemaV1 } from "@standard-schema/spec";
import type { AnyTRPCRouter, inferRouterContext } from "@trpc/server";
import type { Tool as AiSdkTool, ToolExecutionOptions } from "ai";
import type { ActionContext } from "genkit";
import type { MultipartToolAction } from "genkit/tool";
import type * as today from "standard-tool-rs";
import { StandardToolValidationError, standardTool, withFormattedOutput } from "standard-tool-rs";
import { toAiSdkTools } from "standard-tool-rs/ai";
import { toGenkitTools } from "standard-tool-rs/genkit";
import { toLangChainTools } from "standard-tool-rs/langchain";
import { toMastraTools } from "standard-tool-rs/mastra";
import { registerTools } from "standard-tool-rs/mcp";
import { registerTools as registerToolsV1 } from "standard-tool-rs/mcp-v1";
import { fromOrpc } from "standard-tool-rs/orpc";
import manifest from "standard-tool-rs/package.json" with { type: "json" };
import { serveStdio, type StdioOptions as TodaysStdioOptions } from "standard-tool-rs/stdio";
import { fromTrpc } from "standard-tool-rs/trpc";

// The types, as they were released.

type ToolSchema<Input = unknown, Output = Input> = StandardSchemaV1<Input, Output> &
  StandardJSONSchemaV1<Input, Output>;

interface StandardToolV0<Input = unknown, Output = unknown, FormattedOutput = Output, Context = unknown> {
  name: string;
  title?: string;
  description: string;
  inputSchema?: ToolSchema<Input, unknown>;
  outputSchema?: ToolSchema<unknown, Output>;
  meta?: Record<string, unknown>;
  execute(input: Input, context?: Context): FormattedOutput | Promise<FormattedOutput>;
}

interface ToolDefinition<Input, ValidInput, Result, Output, Context>
  extends Pick<StandardToolV0, "name" | "title" | "description" | "meta"> {
  inputSchema?: ToolSchema<Input, ValidInput>;
  outputSchema?: ToolSchema<Result, Output>;
  execute(input: ValidInput, context: Context): Result | Promise<Result>;
}

interface ToolContext {
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
  onContent?: (content: ContentBlock[]) => void;
  [field: string]: unknown;
}

interface Progress {
  done: number;
  total?: number;
  message?: string;
}

type ContentBlock =
  | { type: "text"; text: string }
  | { type: "image" | "audio"; data: string; mimeType: string }
  | { type: "resource"; resource: { uri: string; mimeType?: string } & ({ text: string } | { blob: string }) }
  | { type: "resource_link"; uri: string; name: string; mimeType?: string };

interface AdapterOptions<Call> {
  context?: Record<string, unknown> | ((call: Call) => object | Promise<object>);
}

interface SourceOptions<Context> {
  context?: Context | ((call: ToolContext) => Context | Promise<Context>);
  name?: (path: readonly string[]) => string;
  toJsonSchema?: (validator: unknown) => StandardJSONSchemaV1 | undefined;
}

interface StdioOptions extends AdapterOptions<ServerContext> {
  name?: string;
  version?: string;
}

interface ValidationError extends Error {
  readonly name: "StandardToolValidationError";
  readonly target: "input" | "output";
  readonly issues: readonly StandardSchemaV1.Issue[];
}

// Each type still takes what it took. An optional field could go without any value being refused, so the fields are
// also compared as if all were required.

type Named<T> = { [Key in keyof T as string extends Key ? never : Key]-?: unknown };
type Kept<Released extends Today, Today, Fields extends Named<Released>> = [Released, Fields];
type Definition = today.ToolDefinition<"a", "b", "c", "d", "e">;
type Tool = today.StandardToolV0<"a", "b", "c", "d">;

export type Types = [
  Kept<ToolSchema, today.ToolSchema, Named<today.ToolSchema>>,
  Kept<ToolSchema<"a">, today.ToolSchema<"a">, Named<today.ToolSchema<"a">>>,
  Kept<ToolSchema<"a", "b">, today.ToolSchema<"a", "b">, Named<today.ToolSchema<"a", "b">>>,
  Kept<StandardToolV0, today.StandardToolV0, Named<today.StandardToolV0>>,
  Kept<StandardToolV0<"a", "b", "c", "d">, Tool, Named<Tool>>,
  Kept<ToolDefinition<"a", "b", "c", "d", "e">, Definition, Named<Definition>>,
  Kept<ToolContext, today.ToolContext, Named<today.ToolContext>>,
  Kept<Progress, today.Progress, Named<today.Progress>>,
  Kept<ContentBlock, today.ContentBlock, Named<today.ContentBlock>>,
  Kept<AdapterOptions<"a">, today.AdapterOptions<"a">, Named<today.AdapterOptions<"a">>>,
  Kept<SourceOptions<"a">, today.SourceOptions<"a">, Named<today.SourceOptions<"a">>>,
  Kept<StdioOptions, TodaysStdioOptions, Named<TodaysStdioOptions>>,
];

// TypeScript compares methods loosely, so this one is also called.
export const results = (tool: Tool): ("c" | Promise<"c">)[] => [tool.execute("a"), tool.execute("a", "d")];

// Each value can stand where the released one stood.

manifest satisfies { name: string; version: string };

StandardToolValidationError satisfies new (
  target: "input" | "output",
  issues: readonly StandardSchemaV1.Issue[],
  options?: ErrorOptions,
) => ValidationError;

standardTool satisfies <ValidInput, Input, Result, Output, Context>(
  definition: ToolDefinition<Input, ValidInput, Result, Output, Context>,
) => StandardToolV0<Input, Output, Output, Context>;

type Unformatted = StandardToolV0<"input", "output", "output", "context">;
type Formatted<Result> = StandardToolV0<"input", unknown, Result, "context">;
type Format = (result: "output" | Error) => "text" | Promise<"text">;
export const formatted = (tool: Unformatted): Formatted<"output" | { error: string }> => withFormattedOutput(tool);
export const formattedBy = (tool: Unformatted, format: Format): Formatted<"text"> => withFormattedOutput(tool, format);

type Tools = Iterable<StandardToolV0>;
type Adapter<Call, Result> = (tools: Tools, options?: AdapterOptions<Call>) => Result;
type Register<Server, Call> = (server: Server, tools: Tools, options?: AdapterOptions<Call>) => void;
type Imported = Promise<StandardToolV0<unknown, unknown, unknown, ToolContext>[]>;

toAiSdkTools satisfies Adapter<ToolExecutionOptions<unknown>, Record<string, AiSdkTool>>;
toGenkitTools satisfies Adapter<{ context: ActionContext; abortSignal?: AbortSignal }, MultipartToolAction[]>;
toLangChainTools satisfies Adapter<LangChainCall, StructuredTool[]>;
toMastraTools satisfies Adapter<MastraCall, Record<string, MastraTool>>;
registerTools satisfies Register<McpServer, ServerContext>;
registerToolsV1 satisfies Register<McpServerV1 | ServerV1, RequestHandlerExtra<ServerRequest, ServerNotification>>;
serveStdio satisfies (tools: Tools, options?: StdioOptions) => { close(): Promise<void> };
fromOrpc satisfies <R extends AnyRouter>(router: R, options?: SourceOptions<InferRouterInitialContext<R>>) => Imported;
fromTrpc satisfies <R extends AnyTRPCRouter>(router: R, options?: SourceOptions<inferRouterContext<R>>) => Imported;
