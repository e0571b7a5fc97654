import type { StandardJSONSchemaV1, StandardSchemaV1 } from "@standard-schema/spec";

/** A schema that both validates and describes itself as JSON Schema. */
export type ToolSchema<Input = unknown, Output = Input> = StandardSchemaV1<Input, Output> &
  StandardJSONSchemaV1<Input, Output>;

/** A function that describes itself, in the shape of the Standard Tool proposal. Any object of this shape is one. */
export interface StandardToolV0<Input = unknown, Output = unknown, FormattedOutput = Output, Context = unknown> {
  /** The name that calls use. */
  name: string;
  /** A name for people. */
  title?: string;
  /** What the tool does and when to use it. */
  description: string;
  /** What the tool accepts. */
  inputSchema?: ToolSchema<Input, unknown>;
  /** What the tool gives. */
  outputSchema?: ToolSchema<unknown, Output>;
  /** Static facts for consumers, who understand `readOnly`, `destructive`, `idempotent` and `openWorld`. */
  meta?: Record<string, unknown>;
  /** Whether a person must agree to each call, or a function of the validated input that says so. */
  needsApproval?: boolean | ApprovalRule<never>;
  /** What a model reads in place of the result, as in AI SDK. */
  toModelOutput?(call: { input: unknown; output: Output; toolCallId: string }): ModelOutput | PromiseLike<ModelOutput>;
  /** Runs the tool on the caller's raw input. Enforcing the schemas is this method's job. */
  execute(input: Input, context?: Context): FormattedOutput | Promise<FormattedOutput>;
}

/** Says whether a call needs approval. */
export type ApprovalRule<Input> = (input: Input, context: ToolContext) => boolean | PromiseLike<boolean>;

/** A call that waits for approval. `tool` is its name, and `arguments` have passed the schema. */
export interface ApprovalRequest {
  tool: string;
  arguments: unknown;
  meta: Record<string, unknown>;
}

/** `{ type: "text", value }`, `{ type: "json", value }`, or any other of AI SDK's `ToolResultOutput`. */
export interface ModelOutput {
  type: string;
  value?: unknown;
  reason?: string;
}

/** Only as wide as `Context`. Where that is `unknown`, the union keeps the fields of a `ToolContext` in sight. */
type Hinted<Context> = Context & (NonNullable<unknown> | null | undefined | ToolContext);

type Runs<Input, Result, Context> = { execute(input: Input, context?: Hinted<Context>): Result | Promise<Result> };

/**
 * What `standardTool` and `withFormattedOutput` give: a `StandardToolV0` whose callers see the fields of a
 * `ToolContext`, and may pass anything for an input that is `void`.
 */
export type MadeTool<Input, Output, FormattedOutput, Context> = Omit<StandardToolV0<Input, Output>, "execute"> &
  // biome-ignore lint/suspicious/noConfusingVoidType: it is the proposal's type for no input.
  ([Input] extends [void] ? Runs<unknown, FormattedOutput, Context> : unknown) &
  Runs<Input, FormattedOutput, Context>;

/** The context that the adapters pass and Rust tools read: the host's own fields, and these. */
export interface ToolContext {
  /** Cancels the call. */
  signal?: AbortSignal;
  /** Hears how far the call has come. */
  onProgress?: (progress: Progress) => void;
  /** Takes the text and media that a model should read in place of the result. Call it before returning. */
  onContent?: (content: ContentBlock[]) => void;
  /** Asks whether a call may run. Only `true` approves, and without this a tool that needs approval is denied. */
  onApproval?: (request: ApprovalRequest) => boolean | Promise<boolean>;
  [field: string]: unknown;
}

/** How far a call has come. */
export interface Progress {
  /** How much is done, in any unit. It should grow with each report. */
  done: number;
  /** How much there is to do in all. */
  total?: number;
  /** A line for a person to read. */
  message?: string;
}

/** Text or media for a model, in the shape that MCP gives it. `data` and `blob` are Base64. */
export type ContentBlock =
  | { type: "text"; text: string }
  | { type: "image" | "audio"; data: string; mimeType: string }
  | { type: "resource"; resource: { uri: string; mimeType?: string } & ({ text: string } | { blob: string }) }
  | { type: "resource_link"; uri: string; name: string; mimeType?: string };

/** The options of every adapter. `Call` is what the framework hands to its own tools beside the input. */
export interface AdapterOptions<Call> {
  /** Fields to add to each call's context, or a function that works them out from the framework's call. */
  context?: Record<string, unknown> | ((call: Call) => object | Promise<object>);
}

/** The options of every source. `Context` is what the router's procedures expect. */
export interface SourceOptions<Context> {
  /** The router's context, or a function that makes it from the tool call's. By default, the tool call's own. */
  context?: Context | ((call: ToolContext) => Context | Promise<Context>);
  /** Names a procedure's tool. By default the path is joined with `_`, since most providers refuse a dot. */
  name?: (path: readonly string[]) => string;
  /** Describes a validator that has no JSON Schema of its own. For Valibot, pass `toStandardJsonSchema`. */
  // biome-ignore lint/suspicious/noExplicitAny: each library's converter asks for that library's own schema type.
  toJsonSchema?: (validator: any) => StandardJSONSchemaV1 | undefined;
}
