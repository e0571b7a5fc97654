import { StandardToolValidationError, toError } from "../error.ts";
import type { AdapterOptions, ApprovalRequest, ContentBlock, StandardToolV0, ToolContext } from "../types.ts";
import { mayAsk, questionOf } from "./approval.ts";
import { forModel, invoke, isInvalidInput, messageFor, type Outcome } from "./invoke.ts";
import { isRecord } from "./json.ts";
import { inputSide, type JsonSchema, rootTypes, type Target, wrap } from "./json-schema.ts";

/** Where a tool's input goes when it is not an object, as a model's arguments must be. */
const INPUT_KEY = "input";

/** In a context: what the framework itself passed, for a tool that came from that framework. */
export const FRAMEWORK_CALL = Symbol.for("standard-tool.framework-call");

export const NO_JSON_SCHEMA =
  "has no JSON Schema; use Zod 4.2 or later, ArkType or `fromJsonSchema`, or wrap it: in `z.toJSONSchema(..)` for " +
  "zod/mini, and in `toStandardJsonSchema(..)` for Valibot";

/** What a framework knows about one call: the user's context, and the means to cancel it and report on it. */
export interface CallFacts extends Pick<ToolContext, "signal" | "onProgress"> {
  fields: unknown;
  /** The model's or the client's id for the call, where the framework tells it. */
  id?: string | number;
}

/** A tool as every adapter needs it. */
export interface Adapted<Call> {
  tool: StandardToolV0;
  /** The schema of the model's arguments. */
  parameters: JsonSchema;
  /** Whether any call can need approval. */
  mayAsk: boolean;
  /** What the framework has to ask first. It need not if the context has an `onApproval`, or the input is invalid. */
  question(args: unknown, call: Call): Promise<ApprovalRequest | undefined>;
  /** `approval` is the framework's answer to the question. With `keepsValue`, it applies `toModelOutput` itself. */
  run(args: unknown, call: Call, options?: { approval?: boolean; keepsValue?: boolean }): Promise<Outcome>;
}

/** `Array.from` would read a record of tools, as some frameworks keep them, as no tools. */
export function listOf(tools: Iterable<StandardToolV0>): StandardToolV0[] {
  if (typeof tools?.[Symbol.iterator] !== "function") {
    throw new TypeError("the tools must be an array, in which each has its own `name`");
  }
  return Array.from(tools);
}

/** Does the part of adapting that no framework changes. `read` finds the facts in the framework's own call. */
export function adapt<Call>(
  tools: Iterable<StandardToolV0>,
  target: Target,
  options: AdapterOptions<Call>,
  read: (call: Call) => CallFacts,
): Adapted<Call>[] {
  const names = new Set<string>();
  const offered = listOf(tools).filter((tool) => target === "draft-2020-12" || isForModels(tool));
  return offered.map((tool) => {
    if (names.has(tool.name)) throw new Error(`two tools are named \`${tool.name}\`; rename one`);
    names.add(tool.name);
    const schema = describe(tool, target);
    const isWrapped = [...rootTypes(schema)].some((type) => type !== "object" && type !== "null");

    const inputOf = (args: unknown) => (isWrapped ? (isRecord(args) ? args[INPUT_KEY] : undefined) : (args ?? {}));

    async function contextOf(call: Call): Promise<ToolContext> {
      const { fields, id, signal: ofFramework, onProgress } = read(call);
      const added = typeof options.context === "function" ? await options.context(call) : options.context;
      const identity = id !== undefined && { toolCallId: String(id), toolName: tool.name };
      const context: ToolContext = {
        onProgress,
        ...identity,
        ...(isRecord(fields) && fields),
        ...added,
        [FRAMEWORK_CALL]: call,
      };
      const signals = [ofFramework, context.signal].filter((signal) => signal instanceof AbortSignal);
      context.signal = signals.length > 1 ? AbortSignal.any(signals) : signals[0];
      return context;
    }

    async function question(args: unknown, call: Call): Promise<ApprovalRequest | undefined> {
      if (!mayAsk(tool)) return undefined;
      const context = await contextOf(call);
      try {
        return context.onApproval ? undefined : await questionOf(tool, inputOf(args), context);
      } catch (thrown) {
        if (!isInvalidInput(thrown)) throw thrown;
        return undefined;
      }
    }

    const run: Adapted<Call>["run"] = async (args, call, { approval, keepsValue } = {}) => {
      const context = await contextOf(call);
      context.signal?.throwIfAborted();
      const isApproved = approval === true && !context.onApproval;
      if (approval === false) context.onApproval = () => false;

      let content: ContentBlock[] | undefined;
      context.onContent = (blocks) => {
        content = blocks;
      };
      try {
        const input = inputOf(args);
        const outcome = { value: await invoke(tool, input, context, isApproved), content };
        return keepsValue ? outcome : await forModel(tool, outcome, input, context.toolCallId);
      } catch (thrown) {
        if (isWrapped && isInvalidInput(thrown)) throw underInputKey(thrown);
        if (thrown instanceof StandardToolValidationError) thrown.message = messageFor(thrown);
        throw toError(thrown);
      }
    };
    return { tool, parameters: isWrapped ? wrap(INPUT_KEY, schema) : schema, mayAsk: mayAsk(tool), question, run };
  });
}

/** Whether to declare the tool as strict, if `fit` or its author has said. Spread it among a framework's options. */
export function strictness({ meta }: StandardToolV0): { strict: boolean } | undefined {
  return typeof meta?.strict === "boolean" ? { strict: meta.strict } : undefined;
}

/** MCP Apps has tools that only a view calls. */
function isForModels({ meta }: StandardToolV0): boolean {
  const visibility = isRecord(meta?.ui) ? meta.ui.visibility : undefined;
  return !Array.isArray(visibility) || visibility.includes("model");
}

function describe({ name, inputSchema }: StandardToolV0, target: Target): JsonSchema {
  if (!inputSchema) return { type: "object", properties: {} };
  if (!inputSchema["~standard"]?.jsonSchema) {
    throw new TypeError(`the input schema of \`${name}\` ${NO_JSON_SCHEMA}`);
  }
  try {
    return inputSide(inputSchema, { target });
  } catch (cause) {
    throw new TypeError(`cannot write the input schema of \`${name}\` as ${target}: ${toError(cause).message}`, {
      cause,
    });
  }
}

/** The error with its paths as the model sent them. */
function underInputKey(cause: StandardToolValidationError): StandardToolValidationError {
  const issues = Array.from(cause.issues, ({ message, path }) => ({ message, path: [INPUT_KEY, ...(path ?? [])] }));
  return new StandardToolValidationError("input", issues, { cause });
}
