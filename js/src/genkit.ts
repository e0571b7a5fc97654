import type { ActionContext } from "genkit";
import { tool as genkitTool, type MultipartToolAction } from "genkit/tool";
import { toError } from "./error.ts";
import { adapt } from "./internal/adapter.ts";
import { toPart } from "./internal/content.ts";
import { isPause } from "./internal/invoke.ts";
import { toFrameworkValue } from "./internal/json.ts";
import { outputSide } from "./internal/json-schema.ts";
import type { AdapterOptions, StandardToolV0 } from "./types.ts";

const TARGET = "draft-07";

/**
 * The `tools` of Genkit's `generate`. A tool's context holds Genkit's `context`, and a failure is the result
 * `{ error: message }`, since a throw would end the generation.
 *
 * Genkit keeps `generate({ abortSignal })` from its tools. To cancel them, also pass `context: { signal }`.
 */
export function toGenkitTools(
  tools: Iterable<StandardToolV0>,
  options: AdapterOptions<{ context: ActionContext; abortSignal?: AbortSignal }> = {},
): MultipartToolAction[] {
  const adapted = adapt(tools, TARGET, options, (call) => ({ fields: call.context, signal: call.abortSignal }));
  return adapted.map(({ tool, parameters, question, run }) => {
    const { name, description } = tool;
    const action = genkitTool({ name, description, multipart: true }, async (input, call) => {
      try {
        const request = await question(input, call);
        if (request && !call.resumed) call.interrupt({ needsApproval: true, ...request });
        const approval = request && (call.resumed === true || Object(call.resumed).approved === true);
        const { value, content } = await run(input, call, { approval });
        const parts = content
          ?.map(toPart)
          .map((part) =>
            "text" in part
              ? part
              : { media: { url: `data:${part.mediaType};base64,${part.data}`, contentType: part.mediaType } },
          );
        return { output: toFrameworkValue(value), content: parts };
      } catch (thrown) {
        if (isPause(thrown) || call.abortSignal?.aborted || call.context.signal?.aborted) throw thrown;
        return { output: { error: toError(thrown).message } };
      }
    });
    // Schemas given to `tool()` would be enforced by a strict Ajv, which throws on a format or keyword that it doesn't
    // know and ends the generation on bad input. Set afterwards, they are only shown to the model.
    action.__action.inputJsonSchema = parameters;
    action.__action.outputJsonSchema = outputSide(tool.toModelOutput ? undefined : tool.outputSchema, TARGET) ?? {};
    return action;
  });
}
