import type { StandardSchemaV1 } from "@standard-schema/spec";
import { StandardToolValidationError } from "./error.ts";
import { validate } from "./internal/verdicts.ts";
import type { MadeTool, StandardToolV0, ToolContext, ToolSchema } from "./types.ts";

/** A tool whose `execute` is the bare handler: it takes validated input, and its result is yet to be validated. */
export interface ToolDefinition<Input, ValidInput, Result, Output, Context>
  extends Pick<StandardToolV0, "name" | "title" | "description" | "meta"> {
  inputSchema?: ToolSchema<Input, ValidInput>;
  outputSchema?: ToolSchema<Result, Output>;
  execute(input: ValidInput, context: Context): Result | Promise<Result>;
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
>(
  definition: Omit<ToolDefinition<never, never, Result, Output, never>, "inputSchema" | "execute"> & {
    inputSchema?: undefined;
    execute: (input: unknown, context: Context & ToolContext) => Result | Promise<Result>;
  },
): MadeTool<Input, Output, Output, NoInfer<Context>>;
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
>(
  definition: ToolDefinition<Input, ValidInput, Result, Output, Context & ToolContext>,
): MadeTool<Input, Output, Output, NoInfer<Context>>;
export function standardTool(definition: ToolDefinition<unknown, unknown, unknown, unknown, object>): StandardToolV0 {
  const { inputSchema, outputSchema } = definition;
  return {
    ...definition,
    async execute(input: unknown = {}, context: object = {}) {
      const valid = inputSchema ? await enforce("input", inputSchema, input) : input;
      const result = await definition.execute(valid, context);
      return outputSchema ? enforce("output", outputSchema, result) : result;
    },
  };
}

async function enforce<T>(target: "input" | "output", schema: StandardSchemaV1<unknown, T>, value: unknown) {
  let result = await validate(schema, value);
  if (result.issues && target === "input" && value === null) result = await schema["~standard"].validate({});
  if (result.issues) throw new StandardToolValidationError(target, result.issues);
  return result.value;
}
