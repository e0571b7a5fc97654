/** The WebAssembly module, as bytes or compiled. */
export function read(): Promise<ArrayBuffer>;
