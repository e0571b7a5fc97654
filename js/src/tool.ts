import type { StandardSchemaV1 } from "@standard-schema/spec";
import { StandardToolValidationError } from "./error.ts";
import {
  ask,
  asking,
  byMarks,
  hasOuterMark,
  isApproved,
  isMarked,
  questionFor,
  withoutApproval,
} from "./internal/approval.ts";
import { lastOf } from "./internal/invoke.ts";
import { validate } from "./internal/verdicts.ts";
import type { ApprovalRule, MadeTool, ModelOutput, StandardToolV0, ToolContext, ToolSchema } from "./types.ts";

/** A tool whose `execute` is the bare handler: it takes validated input, and its result is yet to be validated. */
export interface ToolDefinition<Input, ValidInput, Result, Output, Context>
  extends Pick<StandardToolV0, "name" | "title" | "description" | "meta"> {
  inputSchema?: ToolSchema<Input, ValidInput>;
  outputSchema?: ToolSchema<Result, Output>;
  needsApproval?: boolean | ApprovalRule<NoInfer<ValidInput>>;
  toModelOutput?(call: {
    input: unknown;
    output: NoInfer<Output>;
    toolCallId: string;
  }): ModelOutput | PromiseLike<ModelOutput>;
  /** If it is an async generator, its yields are progress, and its last is the result. */
  execute(input: ValidInput, context: Context): AsyncIterable<Result> | Promise<Result> | Result;
}

/** Makes a tool that needs no input, so that `execute()` takes no argument. Any output schema is enforced. */
// The first type parameter sends a call with type arguments on to the next signature.
export function standardTool<
  // biome-ignore lint/suspicious/noConfusingVoidType: it is the proposal's type for no input.
  None extends void = void,
  Result = unknown,
  Output = Result,
  Context = unknown,
  Input = None,
  Name extends string = string,
>(
  definition: Omit<ToolDefinition<never, never, Result, Output, never>, "inputSchema" | "execute"> & {
    name: Name;
    inputSchema?: undefined;
    execute: (input: unknown, context: Context & ToolContext) => AsyncIterable<Result> | Promise<Result> | Result;
  },
): MadeTool<Input, Output, Output, NoInfer<Context>> & { name: Name };
/**
 * Makes a tool that validates its input before the handler and its output after it, each exactly once.
 *
 * A side without a schema passes through. Absent input is read as `{}`, and so is a null that the schema refuses. A
 * handler that is called without a context gets an empty one.
 */
export function standardTool<
  ValidInput = unknown,
  Input = ValidInput,
  Result = unknown,
  Output = Result,
  Context = unknown,
  Name extends string = string,
>(
  definition: ToolDefinition<Input, ValidInput, Result, Output, Context & ToolContext> & { name: Name },
): MadeTool<Input, Output, Output, NoInfer<Context>> & { name: Name };
export function standardTool(given: object): StandardToolV0 {
  const definition = given as ToolDefinition<unknown, unknown, unknown, unknown, object>;
  const { inputSchema, outputSchema } = definition;
  const asks = isMarked(definition);
  async function execute(this: StandardToolV0 | undefined, input: unknown = {}, context: ToolContext = {}) {
    const valid = inputSchema ? await enforce("input", inputSchema, input) : input;
    // A copy of this tool may have been marked since.
    const copy = this?.execute === execute && hasOuterMark(this) ? this : undefined;
    if ((asks || copy) && !isApproved(context, [definition.name, this?.name], input)) {
      const request = copy && (await questionFor(copy, input, valid, context));
      await ask(request ?? (asks ? await questionFor(definition, input, valid, context) : undefined), context);
      context.signal?.throwIfAborted();
    }
    const result = await lastOf(await definition.execute(valid, withoutApproval(context)), context);
    return outputSchema ? enforce("output", outputSchema, result) : result;
  }
  const question = (input: unknown, context: ToolContext) => byMarks(definition, input, context);
  return { ...definition, execute: Object.assign(execute, asks && asking(definition, question)) };
}

async function enforce<T>(target: "input" | "output", schema: StandardSchemaV1<unknown, T>, value: unknown) {
  let result = await validate(schema, value);
  if (result.issues && target === "input" && value === null) result = await schema["~standard"].validate({});
  if (result.issues) throw new StandardToolValidationError(target, result.issues);
  return result.value;
}
