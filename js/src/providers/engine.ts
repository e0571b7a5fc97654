// The one instance of the WebAssembly module. A trap, such as from a panic or a full stack, may leave its memory in
// any state. So the instance is then replaced, and each Rust object is made again when it is next needed.

import { __wbg_reset_state, initSync } from "../../wasm/glue.js";
import { toException } from "./errors.ts";

let loading: Promise<unknown> | undefined;
/** Counts the instances. */
let generation = 0;
let hasTrapped = false;

/** Compiles the module, once. */
export function load(): Promise<unknown> {
  loading ??= compile().catch((error) => {
    loading = undefined;
    throw error;
  });
  return loading;
}

async function compile(): Promise<unknown> {
  // The package's `imports` choose by runtime. A browser without a bundler knows none of them, and takes the path.
  const path = "../../wasm/inline.js";
  const { read } = await import("#wasm").catch(
    () => import(/* webpackIgnore: true */ /* turbopackIgnore: true */ /* @vite-ignore */ path),
  );
  const source = await read();
  // The glue's async loader looks for a `Response`, which makes Node load all of `fetch`.
  return initSync({ module: source instanceof WebAssembly.Module ? source : await WebAssembly.compile(source) });
}

/** Runs `work`, which calls Rust and does nothing else: whatever it throws is Rust's failure, or a trap. */
export function inRust<T>(work: () => T): T {
  try {
    recover();
    return work();
  } catch (thrown) {
    if (typeof thrown === "string") throw toException(JSON.parse(thrown));
    hasTrapped = true;
    // Not now, when the stack may be full, but before the garbage collector can free anything in the old instance.
    Promise.resolve()
      .then(recover)
      .catch(() => {});
    throw new Error("standard-tool's WebAssembly failed in this step; later ones are not affected", { cause: thrown });
  }
}

function recover(): void {
  if (!hasTrapped) return;
  __wbg_reset_state();
  generation += 1;
  hasTrapped = false;
}

/** A Rust object, and the way to make it again. Use it only within `inRust`. */
export class Handle<T> {
  readonly #make: () => T;
  #object: T | undefined;
  #generation = generation;

  constructor(make: () => T, made?: T) {
    this.#make = make;
    this.#object = made;
  }

  get(): T {
    if (this.#object === undefined || this.#generation !== generation) {
      this.#object = this.#make();
      this.#generation = generation;
    }
    return this.#object;
  }

  /** The object, for a method that consumes it. */
  take(): T {
    const object = this.get();
    this.#object = undefined;
    return object;
  }
}
