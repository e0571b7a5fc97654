// One call of any tool, whoever made it.

import { StandardToolError, StandardToolValidationError } from "../error.ts";
import type { ContentBlock, ModelOutput, Progress, StandardToolV0, ToolContext } from "../types.ts";
import { approving, ask, hasOuterMark, mayAsk, questionOf } from "./approval.ts";
import { isRecord, toText } from "./json.ts";

/** A finished call: the tool's value, and what a model should read in its place, if the tool gave any. */
export interface Outcome {
  value: unknown;
  content?: ContentBlock[];
}

export function isInvalidInput(thrown: unknown): thrown is StandardToolValidationError {
  return thrown instanceof StandardToolValidationError && thrown.target === "input";
}

/** Whether a framework is pausing its run: LangGraph's `interrupt`, or Genkit's. That is no failure. */
export function isPause(thrown: unknown): boolean {
  return thrown instanceof Error && (thrown.name === "ToolInterruptError" || "is_bubble_up" in thrown);
}

/** Runs a tool once it has any approval that it needs. */
export async function invoke(tool: StandardToolV0, input: unknown, context: ToolContext, isApproved = false) {
  const asksHere = hasOuterMark(tool);
  if (asksHere) {
    // This also refuses invalid input, about which nobody was asked.
    const request = await questionOf(tool, input, context);
    if (!isApproved) await ask(request, context);
  }
  context?.signal?.throwIfAborted();
  const given = asksHere || (isApproved && mayAsk(tool)) ? approving(context, tool.name, input) : context;
  return lastOf(await tool.execute(input, given), context);
}

/** An async generator's yields are progress, and its last is the result. */
export async function lastOf(result: unknown, context: ToolContext | undefined): Promise<unknown> {
  if (!isRecord(result) || !(Symbol.asyncIterator in result)) return result;
  let [last, done]: [unknown, number] = [undefined, 0];
  for await (last of result as unknown as AsyncIterable<unknown>) {
    context?.signal?.throwIfAborted();
    done += 1;
    const report: Progress = typeof last === "string" ? { done, message: last } : { done };
    context?.onProgress?.(report);
  }
  return last;
}

/** Rust's words, for a failure that came after the handler had ended. */
const CALL_RAN = "; the call ran, and may have taken effect";

/** An error's message for a model, which must not take invalid output for a call that did nothing. */
export function messageFor(error: Error): string {
  const hasRun = error instanceof StandardToolValidationError && error.target === "output";
  return hasRun && !error.message.includes(CALL_RAN) ? error.message + CALL_RAN : error.message;
}

/** Calls `toModelOutput`. */
export async function modelOutputOf(
  tool: StandardToolV0,
  call: { input: unknown; output: unknown; toolCallId: string },
) {
  try {
    return (await tool.toModelOutput?.(call)) as ModelOutput;
  } catch (cause) {
    throw new StandardToolError("failed", `the result can't be shown${CALL_RAN}`, { cause });
  }
}

/** The outcome as a model may see it. What `toModelOutput` leaves out is gone from the value too. */
export async function forModel(tool: StandardToolV0, outcome: Outcome, input: unknown, id: unknown): Promise<Outcome> {
  if (!tool.toModelOutput) return outcome;
  return outcomeOf(await modelOutputOf(tool, { input, output: outcome.value, toolCallId: String(id ?? "") }));
}

export function outcomeOf(shown: ModelOutput): Outcome {
  switch (shown?.type) {
    case "text":
    case "json":
      return { value: shown.value };
    case "content": {
      const content = (shown.value as Record<string, unknown>[]).map(toBlock);
      return { value: content.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n"), content };
    }
    case "error-text":
    case "error-json":
      throw new StandardToolError("failed", toText(shown.value));
    case "execution-denied":
      throw new StandardToolError("denied", shown.reason ?? "the call was denied");
    default:
      throw new StandardToolValidationError("output", [{ message: "`toModelOutput` must give `{ type, value }`" }]);
  }
}

function toBlock(part: Record<string, unknown>): ContentBlock {
  if (part.type === "text") return { type: "text", text: String(part.text) };
  const source = isRecord(part.data) && "type" in part.data ? part.data : part;
  const mimeType = String(part.mediaType);
  if (source.url) return { type: "resource_link", uri: String(source.url), name: String(source.url) };
  if (typeof source.text === "string") return { type: "text", text: source.text };
  const bytes = source.data instanceof ArrayBuffer ? new Uint8Array(source.data) : source.data;
  const data = bytes instanceof Uint8Array ? btoa(Array.from(bytes, (n) => String.fromCharCode(n)).join("")) : bytes;
  if (typeof data !== "string") {
    throw new StandardToolValidationError("output", [{ message: `a part of the type \`${part.type}\` can't be sent` }]);
  }
  const [type] = mimeType.split("/");
  if (type === "image" || type === "audio") return { type, data, mimeType };
  return { type: "resource", resource: { uri: `file:///${part.filename ?? "attachment"}`, blob: data, mimeType } };
}
