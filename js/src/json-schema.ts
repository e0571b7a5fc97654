import { VENDOR } from "./internal/json-schema.ts";
import type { ToolSchema } from "./types.ts";

/**
 * A raw JSON Schema as an `inputSchema` or `outputSchema`, which Rust's validator enforces. `T` is taken on trust.
 * The first validation loads the WebAssembly module, and throws if the schema is broken.
 */
// biome-ignore lint/suspicious/noExplicitAny: a handler may read any field of an input that has no type.
export function fromJsonSchema<T = Record<string, any>>(schema: object): ToolSchema<T> {
  const text = JSON.stringify(schema);
  if (!text?.startsWith("{")) throw new TypeError("`fromJsonSchema` takes a JSON Schema, which is an object");
  const copy = () => JSON.parse(text);
  let check: ToolSchema<T>["~standard"]["validate"] | undefined;
  async function checkOnceLoaded(value: unknown) {
    check ??= await (await import("./providers/validator.ts")).validatorOf<T>(text);
    return check(value);
  }
  const validate = (value: unknown) => (check ?? checkOnceLoaded)(value);
  return { "~standard": { version: 1, vendor: VENDOR, validate, jsonSchema: { input: copy, output: copy } } };
}
