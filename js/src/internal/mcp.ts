import { pathOf, StandardToolError, StandardToolValidationError, toError } from "../error.ts";
import type { ApprovalRequest, ContentBlock, Progress, StandardToolV0 } from "../types.ts";
import type { Adapted } from "./adapter.ts";
import { isRecord, toText, toWireValue } from "./json.ts";
import { type JsonSchema, outputSide, rewrite } from "./json-schema.ts";

export const TARGET = "draft-2020-12";

/** The key of a failed result's `_meta` from which the Rust client restores the kind and issues of the error. */
export const ERROR = "standard-tool/error";
export const HINTS = ["readOnly", "destructive", "idempotent", "openWorld"];

/** The hints in a tool's `meta`, as MCP annotations. The rest of `meta` is for the host, and stays with it. */
export function annotations({ meta }: StandardToolV0): Record<string, boolean> | undefined {
  const hints = HINTS.filter((hint) => typeof meta?.[hint] === "boolean");
  return hints.length > 0 ? Object.fromEntries(hints.map((hint) => [`${hint}Hint`, meta?.[hint] === true])) : undefined;
}

/** A tool's entry in `tools/list`. */
export function listing({ tool, parameters }: Pick<Adapted<never>, "tool" | "parameters">) {
  const output = outputSide(tool.toModelOutput ? undefined : tool.outputSchema, TARGET);
  return {
    name: tool.name,
    title: tool.title,
    description: tool.description,
    inputSchema: { ...withObjectProperties(parameters), type: "object" as const },
    outputSchema: output && withObjectProperties(rewrite(output, openTuple)),
    annotations: annotations(tool),
  };
}

/** A 1.x client checks results by draft-07, where the `items` after a tuple would apply to the tuple's own elements. */
function openTuple(schema: JsonSchema): JsonSchema {
  const { items: _, ...open } = schema;
  return Array.isArray(schema.prefixItems) ? open : schema;
}

/** A 1.x client refuses the whole list over one property whose schema is `true` or `false`. */
function withObjectProperties(schema: JsonSchema): JsonSchema {
  if (!isRecord(schema.properties)) return schema;
  const properties = Object.entries(schema.properties).map(([name, property]) => [
    name,
    property === true ? {} : property === false ? { not: {} } : property,
  ]);
  return { ...schema, properties: Object.fromEntries(properties) };
}

/** Runs a tool for `tools/call`. A failure is a result, so that the model reads it. */
export async function callTool<Call>(
  { run }: Adapted<Call>,
  args: unknown,
  call: Call,
  peer: { expectsStructure: boolean; takesAnyValue: boolean },
  approval: boolean | undefined,
): Promise<{ content: ContentBlock[]; structuredContent?: unknown; isError?: true; _meta?: object }> {
  try {
    const { value, content } = await run(args, call, { approval });
    const structuredContent = toWireValue(value);
    const isData = structuredContent !== null && typeof structuredContent !== "string";
    const isSent = peer.expectsStructure || isRecord(structuredContent) || (peer.takesAnyValue && isData);
    return { content: content ?? [{ type: "text", text: toText(value) }], ...(isSent && { structuredContent }) };
  } catch (thrown) {
    const error = toError(thrown);
    return { content: [{ type: "text", text: error.message }], isError: true, _meta: { [ERROR]: detail(error) } };
  }
}

function detail(error: Error): object {
  if (error instanceof StandardToolValidationError) {
    // Only the keys, since Valibot's path segments also hold the input.
    const issues = Array.from(error.issues, (issue) => ({ message: issue.message, path: pathOf(issue) }));
    return { kind: `invalid_${error.target}`, issues };
  }
  return { kind: error instanceof StandardToolError ? error.kind : "failed" };
}

/** How long a person has to answer, in milliseconds. */
export const TIME_TO_ANSWER = 600_000;

/** The parameters of `elicitation/create`. It has no fields, and `accept` approves. */
export function elicitation(request: ApprovalRequest) {
  const message = `Run \`${request.tool}\` with these arguments?\n${JSON.stringify(toWireValue(request.arguments), null, 2)}`;
  return { message, requestedSchema: { type: "object" as const, properties: {} } };
}

interface ProgressNotification {
  method: "notifications/progress";
  params: { progressToken: string | number; progress: number; total?: number; message?: string };
}

/** Forwards a tool's progress, if the client asked for it. */
export function progressListener(
  progressToken: string | number | undefined,
  notify: (notification: ProgressNotification) => Promise<void>,
): ((progress: Progress) => void) | undefined {
  if (progressToken === undefined) return undefined;
  return ({ done, total, message }) => {
    // It fails only when the client has gone, and then the call is cancelled too.
    notify({ method: "notifications/progress", params: { progressToken, progress: done, total, message } }).catch(
      () => {},
    );
  };
}
