import { toError } from "./error.ts";
import { isPause, lastOf, messageFor } from "./internal/invoke.ts";
import type { MadeTool, StandardToolV0, ToolContext } from "./types.ts";

/** Marks the `execute` of a formatted tool, so that the mark outlives a copy of the tool. */
export const FORMATTED = Symbol.for("standard-tool.formatted");

/** A tool that is not formatted yet. The second half makes formatting twice a compile error. */
type Unformatted<Input, Output, Context> = StandardToolV0<Input, Output, Output, Context> & {
  "~formatted"?: undefined;
};
type Formatted<Input, Output, Result, Context> = MadeTool<Input, Output, Result, Context> & { "~formatted"?: true };

/** Turns any failure of the tool into the result `{ error: message }`. The new tool has no output schema. */
export function withFormattedOutput<Input, Output, Context>(
  tool: Unformatted<Input, Output, Context>,
): Formatted<Input, Output, Output | { error: string }, Context>;
/**
 * Passes the tool's result, or its error, through `format`, which runs once a call and may be async. What `format`
 * throws is not formatted, and neither is a cancelled call. The new tool has no output schema.
 */
export function withFormattedOutput<Input, Output, Context, Result>(
  tool: Unformatted<Input, Output, Context>,
  format: (result: Output | Error) => Result | Promise<Result>,
): Formatted<Input, Output, Result, Context>;
export function withFormattedOutput(
  tool: StandardToolV0,
  format = (result: unknown): unknown => (result instanceof Error ? { error: messageFor(result) } : result),
): StandardToolV0 {
  if (FORMATTED in tool.execute) throw new TypeError(`the output of \`${tool.name}\` is already formatted`);
  if (tool.toModelOutput) {
    throw new TypeError(`\`${tool.name}\` has a \`toModelOutput\`, which would take a formatted error for a result`);
  }

  async function execute(input: unknown, context?: ToolContext) {
    let result: unknown;
    try {
      result = await lastOf(await tool.execute(input, context), context);
    } catch (thrown) {
      if (context?.signal?.aborted || isPause(thrown)) throw thrown;
      result = toError(thrown);
    }
    return format(result);
  }

  const { outputSchema: _, ...rest } = tool;
  return { ...rest, execute: Object.assign(execute, marksOf(tool.execute), { [FORMATTED]: true }) };
}

/** Our symbols on a function. Its other properties, such as a mock's, are not the wrapper's. */
function marksOf(execute: object): object {
  return Object.fromEntries(Object.getOwnPropertySymbols(execute).map((key) => [key, Reflect.get(execute, key)]));
}
