// A call's arguments in the tool's own form, and who has the last word on them.

import type { StandardSchemaV1 } from "@standard-schema/spec";
import type * as rust from "../../wasm/glue.js";
import { StandardToolError, StandardToolValidationError } from "../error.ts";
import { validateAhead } from "../internal/verdicts.ts";
import type { StandardToolV0 } from "../types.ts";
import { type Handle, inRust } from "./engine.ts";
import { toException, writeError } from "./errors.ts";
import { readValue } from "./json.ts";

/** Libraries whose JSON Schema only describes the validator, and so may refuse what that would coerce or allow. */
const DESCRIBED = new Set(["arktype", "valibot", "zod"]);

export function mayOverrule(schema: StandardSchemaV1): boolean {
  return DESCRIBED.has(schema["~standard"].vendor);
}

/** What a tool is to get, and its JSON text, or why it must not run. */
export type Decoded =
  { input: unknown; text: string; error?: undefined } | { input?: undefined; text?: undefined; error: Error };

export function settle(call: Handle<rust.Call>, tool: StandardToolV0 | undefined): Decoded {
  const decoded = (text: string) => ({ input: readValue(text), text });
  try {
    return decoded(inRust(() => call.get().argumentsText()));
  } catch (error) {
    if (!(error instanceof StandardToolValidationError || error instanceof StandardToolError)) throw error;
    const schema = tool?.inputSchema;
    const text = schema && mayOverrule(schema) && inRust(() => call.get().disputed());
    const disputed = text && decoded(text);
    return disputed && accepts(schema, disputed.input) ? disputed : { error };
  }
}

/** Whether a call may run must be known when it is shown, so a validator that waits or throws overrules nothing. */
function accepts(schema: StandardSchemaV1, input: unknown): boolean {
  try {
    const verdict = validateAhead(schema, input);
    if (!(verdict instanceof Promise)) return !verdict.issues;
    verdict.catch(() => {});
    return false;
  } catch {
    return false;
  }
}

/** A refusal of the input, with the names and places that its fields had in the model's call. */
export function asTheModelSaw(call: Handle<rust.Call>, cause: Error): Error {
  const error = writeError(cause);
  return toException(JSON.parse(inRust(() => call.get().explain(error))), { cause });
}
