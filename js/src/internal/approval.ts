// Approval of one call. A tool that asks by itself says so with `QUESTION`, and for any other its caller asks.

import { StandardToolError, StandardToolValidationError } from "../error.ts";
import type { ApprovalRequest, ApprovalRule, StandardToolV0, ToolContext } from "../types.ts";
import { withFields } from "./context.ts";
import { validateAhead } from "./verdicts.ts";

/** On `execute`, so that it outlives a copy of the tool: what a call would ask, without running it. */
export const QUESTION = Symbol.for("standard-tool.question");
/** In a context: the one call that has been approved. A Rust addon reads it too. */
const APPROVED = Symbol.for("standard-tool.approved");

export type Question = (input: unknown, context: ToolContext) => Promise<ApprovalRequest | undefined>;
type Marks = Pick<StandardToolV0, "name" | "meta" | "needsApproval">;
/** A tool's own question, and the marks that it was made for. */
type OwnQuestion = { ask: Question; rule: Marks["needsApproval"]; isAlways: boolean };

export const ownQuestion = (tool: StandardToolV0) => (tool.execute as { [QUESTION]?: OwnQuestion })[QUESTION];

/** The properties of an `execute` that asks by itself. */
export function asking({ needsApproval: rule, meta }: Omit<Marks, "name">, ask: Question) {
  return { [QUESTION]: { ask, rule, isAlways: rule === true || Boolean(meta?.needsApproval) } };
}

export function isMarked(tool: Marks): boolean {
  return Boolean(tool.needsApproval || tool.meta?.needsApproval);
}

/** Whether the tool has a mark that its `execute` doesn't know of, as `{ ...tool, needsApproval: true }` has. */
export function hasOuterMark(tool: StandardToolV0): boolean {
  if (!isMarked(tool)) return false;
  const own = ownQuestion(tool);
  return !own?.isAlways && (Boolean(tool.meta?.needsApproval) || tool.needsApproval !== own?.rule);
}

export function mayAsk(tool: StandardToolV0): boolean {
  return isMarked(tool) || ownQuestion(tool) !== undefined;
}

/** What a call of this tool would ask, if anything. Invalid input throws. */
export async function questionOf(tool: StandardToolV0, input: unknown, context: ToolContext) {
  return (hasOuterMark(tool) && (await byMarks(tool, input, context))) || ownQuestion(tool)?.ask(input, context);
}

export async function byMarks(tool: StandardToolV0, input: unknown, context: ToolContext) {
  const verdict = tool.inputSchema ? await validateAhead(tool.inputSchema, input) : { value: input };
  if (verdict.issues) throw new StandardToolValidationError("input", verdict.issues);
  return questionFor(tool, input, verdict.value, context);
}

export async function questionFor(tool: Marks, input: unknown, valid: unknown, context: ToolContext) {
  const { name, needsApproval: rule, meta = {} } = tool;
  const isWaived =
    typeof rule === "function" && !meta.needsApproval && !(await (rule as ApprovalRule<unknown>)(valid, context));
  return isWaived ? undefined : { tool: name, arguments: input, meta };
}

/** Throws unless the context's owner agrees. The words are Rust's. */
export async function ask(request: ApprovalRequest | undefined, context: ToolContext): Promise<void> {
  if (!request || (await context.onApproval?.(request)) === true) return;
  throw new StandardToolError(
    "denied",
    context.onApproval
      ? "the call was not approved, so it did not run"
      : "this tool needs approval, and there is nobody to ask, so the call did not run; the host must give the " +
          "call's context an `onApproval`, or run it with `runApproved`",
  );
}

export function approving(context: ToolContext, tool: string, input: unknown): ToolContext {
  return withFields(context, { [APPROVED]: { tool, input } });
}

/** `names` are the tool's: a copy of it may have another. */
export function isApproved(context: unknown, names: (string | undefined)[], input: unknown): boolean {
  const approved = (context as { [APPROVED]?: { tool: string; input: unknown } } | undefined)?.[APPROVED];
  return approved !== undefined && approved.input === input && names.includes(approved.tool);
}

/** For a handler, whose own calls inherit no approval. */
export function withoutApproval(context: ToolContext): ToolContext {
  return context && Reflect.get(Object(context), APPROVED) ? withFields(context, { [APPROVED]: undefined }) : context;
}
