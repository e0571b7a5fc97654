// One call of a turn, from the model's reply to its outcome.

import type * as rust from "../../wasm/glue.js";
import { StandardToolError, StandardToolValidationError, toError } from "../error.ts";
import { mayAsk } from "../internal/approval.ts";
import { untilAborted } from "../internal/context.ts";
import { forModel, invoke, outcomeOf } from "../internal/invoke.ts";
import { isPlainObject } from "../internal/json.ts";
import { validateAhead } from "../internal/verdicts.ts";
import type { ContentBlock, StandardToolV0, ToolContext } from "../types.ts";
import { asTheModelSaw, type Decoded, settle } from "./decoded.ts";
import { Handle, inRust } from "./engine.ts";
import { writeError } from "./errors.ts";
import { readValue, writeSent, writeText } from "./json.ts";
import { Session } from "./session.ts";
import type { Parts } from "./set.ts";

/** One call from a model, decoded and not yet run. It takes one answer, so a handler runs at most once. */
export interface Call {
  /** The provider's id for the call. Gemini and Ollama may give none. */
  readonly id: string | undefined;
  /** The tool's own name, or what the model said if there is no such tool. */
  readonly tool: string;
  /** The tool, if there is one of that name. */
  readonly definition: StandardToolV0 | undefined;
  /** A copy of the arguments, in the tool's own form and before any transform. Absent if there is an `error`. */
  readonly arguments: unknown;
  /** Why the call will not run. The model will read its message. */
  readonly error: Error | undefined;
  /** Whether `run` may ask the context's `onApproval` first. */
  readonly needsApproval: boolean;
  /** The same call with other arguments, in the tool's own form. One that was cut or disowned still doesn't run. */
  withArguments(args: unknown): Call;
  /** Asks the tool's own schema too, without running the tool. A refusal shows in the new call's `error`. */
  validate(): Promise<Call>;
  /** Runs the tool, if the call is good. It rejects only if `context.signal` has cancelled it. */
  run(context?: ToolContext | object): Promise<Outcome>;
  /** As `run`, for a call that you have had approved yourself. It covers these arguments, and no nested call. */
  runApproved(context?: ToolContext | object): Promise<Outcome>;
  /** Answers without running the tool. The model reads the reason. */
  deny(reason: string): Outcome;
  /** Answers with a value or an `Error` from elsewhere, such as a cache. */
  finish(result: unknown): Outcome;
}

/** How a call ended. `Bound.results` puts it in the provider's shape. */
export interface Outcome {
  readonly id: string | undefined;
  /** The tool's own name. */
  readonly tool: string;
  /** The result, unless there is an `error`. */
  readonly value?: unknown;
  /** The error as it was thrown, for your log. The model reads only its message. */
  readonly error?: Error;
}

type Answer = (call: rust.Call) => rust.Outcome;

/** How each outcome is made in Rust. */
const makers = new WeakMap<Outcome, () => rust.Outcome>();

export function makerOf(outcome: Outcome): () => rust.Outcome {
  const make = makers.get(outcome);
  if (!make)
    throw new TypeError(
      "an outcome must come from a call's `run`, `deny` or `finish`, and a set's is used once; await `run`",
    );
  return make;
}

/** The tools of a `Bound`. */
interface Source {
  byName: Map<string, StandardToolV0>;
  set: Parts | undefined;
}

/** What a call shares with those that `withArguments` and `validate` make of it. */
interface Ticket extends Source {
  isAnswered: boolean;
}

export function readCall(handle: Handle<rust.Call>, source: Source): Call {
  return callOf(handle, { ...source, isAnswered: false });
}

function callOf(handle: Handle<rust.Call>, ticket: Ticket): Call {
  const identity = inRust(() => ({ id: handle.get().id(), tool: handle.get().tool() }));
  const definition = inRust(() => handle.get().isKnown()) ? ticket.byName.get(identity.tool) : undefined;

  function claim(): void {
    if (ticket.isAnswered) throw new TypeError(`this call of \`${identity.tool}\` has been run or answered already`);
    ticket.isAnswered = true;
  }

  function outcome(result: Pick<Outcome, "value" | "error">, answer: Answer): Outcome {
    const made = { ...identity, ...result };
    makers.set(made, () => answer(handle.take()));
    return made;
  }

  function failed(error: Error): Outcome {
    const text = writeError(error);
    return outcome({ error }, (call) => call.fail(text));
  }

  function succeeded(value: unknown, content?: ContentBlock[]): Outcome {
    try {
      const [json, extras] = writeResult(value, content);
      return outcome({ value }, (call) => call.succeed(json, extras));
    } catch (cause) {
      const message = `not JSON: ${toError(cause).message.split("\n")[0]}`;
      return failed(new StandardToolValidationError("output", [{ message }], { cause }));
    }
  }

  async function execute(
    tool: StandardToolV0,
    input: unknown,
    given: ToolContext,
    isApproved: boolean,
  ): Promise<Outcome> {
    let content: ContentBlock[] | undefined;
    const onContent = (blocks: ContentBlock[]) => {
      content = blocks;
    };
    // A copy of an instance would lose its methods and private fields.
    const context = isPlainObject(given)
      ? { ...given, toolCallId: identity.id, toolName: tool.name, onContent }
      : given;
    try {
      const value = await untilAborted(invoke(tool, input, context, isApproved), given?.signal);
      const shown = await forModel(tool, { value, content }, input, identity.id);
      return succeeded(shown.value, shown.content);
    } catch (thrown) {
      if (given?.signal?.aborted) throw thrown;
      return failed(toError(thrown));
    }
  }

  async function executeInSet({ functions }: Parts, context: ToolContext, isApproved: boolean): Promise<Outcome> {
    const session = new Session(functions, context);
    const result = await session.run((it) => it.startCall(handle.take(), context.onApproval !== undefined, isApproved));
    const made = { ...identity, ...(result instanceof Error ? { error: result } : { value: result.value }) };
    makers.set(made, () => {
      makers.delete(made);
      return session.answered as rust.Outcome;
    });
    return made;
  }

  /** The call in one state. `refuse` answers it while it has an error. */
  function withState({ input, text, error }: Decoded, refuse: Answer): Call {
    let copy: unknown;
    async function run(context: ToolContext = {}, isApproved = false): Promise<Outcome> {
      if (context?.signal?.aborted) throw context.signal.reason;
      claim();
      if (ticket.set) return executeInSet(ticket.set, context ?? {}, isApproved);
      return error || !definition ? outcome({ error }, refuse) : execute(definition, input, context, isApproved);
    }

    const call: Call = {
      ...identity,
      definition,
      get arguments() {
        copy ??= text && readValue(text);
        return copy;
      },
      error,
      needsApproval: definition !== undefined && mayAsk(definition),
      withArguments(args) {
        const text = writeSent(args);
        return callOf(new Handle(() => handle.take().withArguments(text)), ticket);
      },
      async validate() {
        if (error || ticket.set || !definition?.inputSchema) return call;
        const refusal = await refusalOf(definition.inputSchema, input);
        if (!refusal) return call;
        const text = writeError(refusal);
        const shown = refusal instanceof StandardToolValidationError ? asTheModelSaw(handle, refusal) : refusal;
        return withState({ error: shown }, (refused) => refused.fail(text));
      },
      run: (context?: ToolContext) => run(context),
      runApproved: (context?: ToolContext) => run(context, true),
      deny(reason) {
        claim();
        const text = String(reason);
        return outcome({ error: new StandardToolError("denied", `the call was denied: ${text}`) }, (denied) =>
          denied.deny(text),
        );
      },
      finish(result) {
        const shown = result instanceof Error ? result : shownNow(ticket, identity, input, result);
        claim();
        return shown instanceof Error ? failed(shown) : succeeded(shown.value, shown.content);
      },
    };
    return call;
  }

  return withState(settle(handle, definition), (refused) => refused.reject());
}

/** What a model may see of a result from elsewhere. */
function shownNow({ byName }: Source, { id, tool }: Pick<Call, "id" | "tool">, input: unknown, output: unknown) {
  const shown = byName.get(tool)?.toModelOutput?.({ input, output, toolCallId: id ?? "" });
  if (shown === undefined) return { value: output, content: undefined };
  if ("then" in shown)
    throw new TypeError(`\`finish\` can't wait for the \`toModelOutput\` of \`${tool}\`; make it sync`);
  try {
    return outcomeOf(shown);
  } catch (thrown) {
    return toError(thrown);
  }
}

async function refusalOf(
  schema: NonNullable<StandardToolV0["inputSchema"]>,
  input: unknown,
): Promise<Error | undefined> {
  try {
    const { issues } = await validateAhead(schema, input);
    return issues && new StandardToolValidationError("input", issues);
  } catch (thrown) {
    return toError(thrown);
  }
}

/** The two arguments of the bridge's `Call::succeed`. Content stands in place of the value. */
function writeResult(value: unknown, content: ContentBlock[] | undefined): [string, string] {
  if (!content) return [writeText(value), "{}"];
  const texts = content.flatMap((block) => (block.type === "text" ? [block.text] : []));
  const media = content.filter((block) => block.type !== "text");
  return ["null", writeText({ text: texts.length > 0 ? texts.join("\n") : undefined, media })];
}
