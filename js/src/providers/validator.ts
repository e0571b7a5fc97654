import type { StandardSchemaV1 } from "@standard-schema/spec";
import * as rust from "../../wasm/glue.js";
import { isInvalidInput } from "../internal/invoke.ts";
import { Handle, inRust, load } from "./engine.ts";
import { writeSent } from "./json.ts";

export async function validatorOf<T>(schema: string): Promise<(value: unknown) => StandardSchemaV1.Result<T>> {
  await load();
  const handle = new Handle(() => new rust.Schema(schema));
  return (value) => {
    const text = writeSent(value);
    try {
      inRust(() => handle.get().check(text));
      return { value: value as T };
    } catch (thrown) {
      if (!isInvalidInput(thrown)) throw thrown;
      return { issues: thrown.issues.length > 0 ? thrown.issues : [{ message: thrown.message }] };
    }
  };
}
