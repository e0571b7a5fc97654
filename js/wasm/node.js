// Node reads the module's file, which is quicker than unpacking it. A bundle has no such file.
import { readFile } from "node:fs/promises";

export function read() {
  const isInPackage = import.meta.url?.endsWith("/wasm/node.js");
  return isInPackage ? readFile(`${import.meta.dirname}/module.wasm`).catch(unpack) : unpack();
}

const unpack = async () => (await import("./inline.js")).read();
