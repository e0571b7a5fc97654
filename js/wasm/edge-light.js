// Next's edge runtime compiles WebAssembly only when it is built.
import module from "./module.wasm?module";

export const read = () => module;
