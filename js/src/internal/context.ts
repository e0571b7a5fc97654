import type { ToolContext } from "../types.ts";
import { isPlainObject } from "./json.ts";

/** The context with more fields. A copy of an instance would lose its methods and private fields. */
export function withFields(context: ToolContext | null | undefined, fields: object): ToolContext {
  if (context == null || isPlainObject(context)) return { ...context, ...fields };
  return new Proxy(context as ToolContext, {
    get(target, key) {
      if (Object.hasOwn(fields, key)) return Reflect.get(fields, key);
      const value = Reflect.get(target, key);
      return typeof value === "function" && !Object.hasOwn(target, key) ? value.bind(target) : value;
    },
  });
}

/** Rejects when the signal is aborted, also if the work ignores it. */
export function untilAborted<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  if (!(signal instanceof AbortSignal)) return work;
  return new Promise((resolve, reject) => {
    // Work that ends in answer to the signal has its own outcome, which may be a result.
    const abort = () => setTimeout(reject, 0, signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener("abort", abort);
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}
