// One streamed reply.

import type * as rust from "../../wasm/glue.js";
import { Handle, inRust } from "./engine.ts";
import { readWire, writeBody } from "./json.ts";
import type { Opaque } from "./wire.ts";

/** A piece of progress, to show to a person. Never act on it: the calls to run are those of the finished reply. */
export type Delta =
  | { type: "text" | "reasoning"; text: string }
  /** The model has begun a call. `index` counts the stream's calls, and `tool` is the tool's own name. */
  | { type: "call"; index: number; id?: string; tool: string }
  /** More of that call's JSON text, as the model wrote it. */
  | { type: "arguments"; index: number; text: string };

/** Puts a streamed reply together. After a `ResponseError`, each method throws it again, so nothing runs. */
export interface ReplyStream {
  /** Takes the next piece of the response's body, which may be cut anywhere. */
  feed(piece: Uint8Array | string): Delta[];
  /** Takes the next event, which an SDK has parsed. */
  push(event: object): Delta[];
  /** The reply that the same request would have given unstreamed. It throws if the stream broke off. */
  finish<Reply extends object = Opaque>(): Reply;
}

type Step = (stream: rust.Stream) => string;

export function readStream(start: () => rust.Stream): ReplyStream {
  // A trap elsewhere takes this stream's Rust object with it, so the steps are kept until the end.
  let steps: Step[] = [];
  const handle = new Handle(() => {
    const stream = start();
    for (const step of steps) step(stream);
    return stream;
  });
  let failure: unknown;
  let reply: string | undefined;

  function advance(work: () => string): string {
    if (failure) throw failure;
    try {
      return inRust(work);
    } catch (thrown) {
      failure = thrown;
      steps = [];
      throw thrown;
    }
  }

  function take(step: Step): Delta[] {
    if (reply !== undefined) throw new TypeError("this stream is finished; start another for the next reply");
    const deltas = advance(() => step(handle.get()));
    steps.push(step);
    return JSON.parse(deltas);
  }

  return {
    feed(piece) {
      // A copy, since the caller may fill its buffer again.
      const bytes = typeof piece === "string" ? new TextEncoder().encode(piece) : new Uint8Array(piece);
      return take((stream) => stream.feed(bytes));
    },
    push(event) {
      const text = writeBody(event);
      return take((stream) => stream.push(text));
    },
    finish() {
      reply ??= advance(() => handle.take().finish());
      steps = [];
      return readWire(reply);
    },
  };
}
