/** The WebAssembly module, gzipped and in Base64. `scripts/build-wasm` makes it. */
declare const packed: string;
export default packed;
