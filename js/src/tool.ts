import type { StandardSchemaV1 } from "@standard-schema/spec";
import { StandardToolValidationError } from "./error.ts";
import type { StandardToolV0, ToolContext, ToolSchema } from "./types.ts";

/** A tool whose `execute` is the bare handler: it takes validated input, and its result is yet to be validated. */
export interface ToolDefinition<Input, ValidInput, Result, Output, Context>
  extends Pick<StandardToolV0, "name" | "title" | "description" | "meta"> {
  inputSchema?: ToolSchema<Input, ValidInput>;
  outputSchema?: ToolSchema<Result, Output>;
  execute(input: ValidInput, context: Context): Result | Promise<Result>;
}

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
  Context = ToolContext,
>(
  definition: ToolDefinition<Input, ValidInput, Result, Output, Context>,
): StandardToolV0<Input, Output, Output, NoInfer<Context>> {
  const { inputSchema, outputSchema } = definition;
  return {
    ...definition,
    async execute(input = {} as Input, context = {} as Context) {
      const valid = inputSchema ? await enforce("input", inputSchema, input) : (input as unknown as ValidInput);
      const result = await definition.execute(valid, context);
      return outputSchema ? enforce("output", outputSchema, result) : (result as Output);
    },
  };
}

async function enforce<T>(target: "input" | "output", schema: StandardSchemaV1<unknown, T>, value: unknown) {
  let result = await schema["~standard"].validate(value);
  if (result.issues && target === "input" && value === null) result = await schema["~standard"].validate({});
  if (result.issues) throw new StandardToolValidationError(target, result.issues);
  return result.value;
}
