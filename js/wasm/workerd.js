// Cloudflare Workers compile WebAssembly only when they are deployed.
import module from "./module.wasm";

export const read = () => module;
