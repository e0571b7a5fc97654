// Runs JavaScript's handlers and layers when Rust's stages ask for them. The bridge's `session.rs` has the steps.

import * as rust from "../../wasm/glue.js";
import { StandardToolValidationError, toError } from "../error.ts";
import { withoutApproval } from "../internal/approval.ts";
import { untilAborted, withFields } from "../internal/context.ts";
import { forModel, invoke, isPause, type Outcome } from "../internal/invoke.ts";
import { toText } from "../internal/json.ts";
import type { ContentBlock, Progress, StandardToolV0, ToolContext } from "../types.ts";
import { inRust } from "./engine.ts";
import { type Failure, toException, writeError } from "./errors.ts";
import { readValue, writeText } from "./json.ts";

/** A call as a layer sees it. Change `arguments` or `context` before you pass it to `next`. */
export interface Invocation {
  /** The name that the tool had when the layer was added. */
  readonly tool: string;
  /** Decoded, and not yet validated. They hold no secret pin. */
  // biome-ignore lint/suspicious/noExplicitAny: a layer sees the arguments of many tools.
  arguments: any;
  readonly meta: Record<string, unknown>;
  context: ToolContext;
}

/** Code around a call. `next` gives the result, or throws the error. */
export type Layer = (call: Invocation, next: (call: Invocation) => Promise<unknown>) => unknown;

/** What a set's numbers stand for: a tool, a layer, or a pin's function. */
export type Functions = ReadonlyMap<number, StandardToolV0 | Layer | ((context: ToolContext) => unknown)>;

type Written = { value: unknown; text: string | null; media: ContentBlock[] } | { error: Failure & { cause?: string } };

const NAMES_HERE = "`onApproval`, or run it with `runApproved`";

interface Request {
  step: "handle" | "layer" | "approve";
  id: number;
  function: number;
  context: number;
  callId: string | null;
  hasSecrets?: boolean;
  tool: { name: string; meta: Record<string, unknown> };
  arguments: unknown;
}

/** What a layer's `next` gave. */
interface Seen {
  /** Each outcome as the layer would return it, with its task. */
  replies: Map<string, number>;
  /** The media of the last result. */
  media?: ContentBlock[];
}

type Step = Request | { step: "cancel"; id: number } | { step: "done"; task: number; outcome: Written };

/** One call with its layers. */
export class Session implements rust.Host {
  readonly #functions: Functions;
  readonly #contexts = new Map<number, ToolContext>();
  readonly #tasks = new Map<number, { resolve(outcome: Written): void; reject(reason: unknown): void }>();
  readonly #running = new Map<number, AbortController>();
  #native: rust.Session | undefined;
  #lastTask = 0;
  #lastError: Error | undefined;
  #pause: unknown;
  /** An error that was thrown near a secret may hold it in any field or cause, so only Rust's copy goes on. */
  #hasSecrets = false;
  /** For a model's call, once it has ended. */
  answered: rust.Outcome | undefined;

  constructor(functions: Functions, context: ToolContext) {
    this.#functions = functions;
    this.#contexts.set(0, withoutApproval(context));
  }

  /** The call's outcome. It rejects only for an abort, a framework's pause, or a crash of the module. */
  async run(start: (session: rust.Session) => string): Promise<Outcome | Error> {
    const { signal } = this.#context(0);
    signal?.throwIfAborted();
    const native = inRust(() => new rust.Session(this));
    this.#native = native;
    try {
      const written = await untilAborted(this.#until(0, start), signal);
      if (this.#pause) throw this.#pause;
      if ("error" in written) signal?.throwIfAborted();
      this.answered = inRust(() => native.answer());
      return this.#read(written);
    } finally {
      this.#step((session) => {
        session.close();
        session.free();
        return "[]";
      });
      this.#native = undefined;
      for (const running of this.#running.values()) running.abort(signal?.reason);
      for (const task of this.#tasks.values()) task.reject(signal?.reason ?? new Error("the call has ended"));
    }
  }

  wake(): void {
    queueMicrotask(() => this.#step((session) => session.poll()));
  }

  compute(fn: number, context: number): string {
    try {
      const value = (this.#functions.get(fn) as (context: ToolContext) => unknown)(this.#context(context));
      if (value instanceof Promise) {
        value.catch(() => {});
        throw new TypeError("a pin's function can't be async");
      }
      return write({ value });
    } catch (thrown) {
      return this.#failure(thrown);
    }
  }

  progress(report: string): void {
    const { done, total, message } = JSON.parse(report);
    const progress = { done, ...(total !== null && { total }), ...(message !== null && { message }) };
    // What a listener throws must not unwind through Rust.
    Promise.resolve()
      .then(() => this.#context(0).onProgress?.(progress))
      .catch(() => {});
  }

  #context(number: number): ToolContext {
    return this.#contexts.get(number) ?? {};
  }

  #until(task: number, start: (session: rust.Session) => string): Promise<Written> {
    return new Promise((resolve, reject) => {
      if (!this.#native) throw new Error("`next` was called after the call had ended");
      this.#tasks.set(task, { resolve, reject });
      this.#step(start);
    });
  }

  /** Calls Rust, and starts what that asks for. */
  #step(work: (session: rust.Session) => string): void {
    const native = this.#native;
    try {
      const steps: Step[] = native ? readValue(inRust(() => work(native))) : [];
      for (const step of steps) {
        if (step.step === "done") {
          this.#tasks.get(step.task)?.resolve(step.outcome);
          this.#tasks.delete(step.task);
        } else if (step.step === "cancel") {
          this.#running.get(step.id)?.abort(new DOMException("the call was stopped", "AbortError"));
        } else {
          this.#answer(step);
        }
      }
    } catch (crash) {
      this.#native = undefined;
      this.#tasks.get(0)?.reject(crash);
    }
  }

  async #answer(step: Request): Promise<void> {
    const [given, controller] = [this.#context(step.context), new AbortController()];
    this.#running.set(step.id, controller);
    this.#hasSecrets ||= step.hasSecrets === true;
    let content: ContentBlock[] | undefined;
    const context = withFields(given, {
      signal: given.signal ? AbortSignal.any([given.signal, controller.signal]) : controller.signal,
      ...(step.callId !== null && { toolCallId: step.callId }),
      onContent: (blocks: ContentBlock[]) => {
        content = blocks;
      },
      onProgress: ({ done, total, message }: Progress) => {
        const native = this.#native;
        if (native) inRust(() => native.progress(step.id, Number(done), total, message && String(message)));
      },
    });
    // What a layer passes on unchanged stays in Rust, and so keeps its digits, media and metadata.
    const seen: Seen = { replies: new Map() };
    let reply: string;
    try {
      if (step.step === "approve") {
        const request = { tool: step.tool.name, arguments: step.arguments, meta: step.tool.meta };
        reply = String((await given.onApproval?.(request)) === true);
      } else if (step.step === "layer") {
        const value = await this.#layer(step, context, seen);
        reply = write({ value, content });
        // A layer can't see the result's media, so they are kept when it changes the value.
        if (!content && seen.media?.length && !seen.replies.has(reply)) reply = write({ value }, seen.media);
      } else {
        const [tool, input] = [this.#functions.get(step.function) as StandardToolV0, readValue(String(step.arguments))];
        const value = await invoke(tool, input, withFields(context, { toolName: tool.name }), true);
        reply = write(await forModel(tool, { value, content }, input, context.toolCallId));
      }
    } catch (thrown) {
      reply = this.#failure(thrown);
    }
    this.#running.delete(step.id);
    const task = seen.replies.get(reply);
    this.#step((session) => session.reply(step.id, task === undefined ? reply : `{"of":${task}}`));
  }

  #layer(step: Request, context: ToolContext, seen: Seen): unknown {
    const original = writeText(step.arguments);
    const call = { tool: step.tool.name, arguments: step.arguments, meta: step.tool.meta, context };
    const next = async (passed: Invocation) => {
      if (this.#pause) throw this.#pause;
      const [task, text] = [++this.#lastTask, writeText(passed.arguments)];
      this.#contexts.set(task, passed.context);
      const edited = text === original ? undefined : text;
      const written = await this.#until(task, (session) => session.next(step.id, task, edited, task));
      if (this.#pause) throw this.#pause;
      const outcome = this.#read(written);
      seen.media = "media" in written ? written.media : undefined;
      seen.replies.set(outcome instanceof Error ? this.#failure(outcome) : write({ value: outcome.value }), task);
      if (outcome instanceof Error) throw outcome;
      return outcome.value;
    };
    return (this.#functions.get(step.function) as Layer)(call, (passed = call) => {
      const result = next(passed);
      // A layer that doesn't wait for it must not end the process.
      result.catch(() => {});
      return result;
    });
  }

  #failure(thrown: unknown): string {
    if (isPause(thrown)) this.#pause ??= thrown;
    this.#lastError = toError(thrown);
    return `{"error":${writeError(this.#lastError)}}`;
  }

  #read(written: Written): Outcome | Error {
    if ("error" in written) {
      const { error } = written;
      const isRedacted = this.#hasSecrets || writeText(error).includes("[hidden]");
      const cause = isRedacted ? redactedCause(this.#lastError, error) : this.#lastError;
      const message = error.message.replace("`on_approval`, or run it with `run_approved`", NAMES_HERE);
      return toException({ ...error, message }, cause ? { cause } : undefined);
    }
    const { value, text, media } = written;
    if (text === null && media.length === 0) return { value };
    const shown = text ?? (value === null ? "" : toText(value));
    return { value, content: shown === "" ? media : [{ type: "text", text: shown }, ...media] };
  }
}

/** The name and the stack frames of what a handler threw, with the text that Rust has redacted. */
function redactedCause(thrown: Error | undefined, error: Failure & { cause?: string }): Error | undefined {
  if (!thrown) return error.cause ? new Error(error.cause) : undefined;
  if (thrown.cause instanceof RedactedError) return thrown.cause;
  const cause = new RedactedError(error.cause ?? error.message);
  // The frames follow the message, which may have lines that look like them.
  const [head, stack] = [`${thrown.name}: ${thrown.message}\n`, String(thrown.stack)];
  const lines = stack.startsWith(head) ? stack.slice(head.length).split("\n") : [];
  cause.name = thrown.name;
  cause.stack = [String(cause), ...lines.filter((line) => /^ {4}at .*:\d+:\d+\)?$/.test(line))].join("\n");
  return cause;
}

class RedactedError extends Error {}

function write({ value, content }: Outcome, kept?: ContentBlock[]): string {
  const media = content?.filter((block) => block.type !== "text") ?? kept;
  const text = content?.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n");
  try {
    return writeText({ value: value ?? null, text, media });
  } catch (cause) {
    const message = `not JSON: ${toError(cause).message.split("\n")[0]}`;
    throw new StandardToolValidationError("output", [{ message }], { cause });
  }
}
