// A call's arguments in the tool's own form, and who has the last word on them.

import type { StandardSchemaV1 } from "@standard-schema/spec";
import type * as rust from "../../wasm/glue.js";
import { validateAhead } from "../internal/verdicts.ts";
import type { StandardToolV0 } from "../types.ts";
import { type Handle, inRust } from "./engine.ts";
import { type Failure, toException, writeError } from "./errors.ts";
import { readValue } from "./json.ts";

/** Libraries whose JSON Schema only describes the validator, and so may refuse what that would coerce or allow. */
const DESCRIBED = new Set(["arktype", "valibot", "zod"]);

export function mayOverrule(schema: StandardSchemaV1): boolean {
  return DESCRIBED.has(schema["~standard"].vendor);
}

/** The bridge's `Call::describe`. */
export interface Described {
  id: string | null;
  tool: string;
  unknown?: true;
  arguments?: unknown;
  error?: Failure;
  disputed?: unknown;
}

/** What a tool is to get, or why it must not run. */
export type Decoded = { input: unknown; error?: undefined } | { input?: undefined; error: Error };

export function describe(call: Handle<rust.Call>): Described {
  return readValue(inRust(() => call.get().describe()));
}

export function settle(call: Described, tool: StandardToolV0 | undefined): Decoded {
  if (!call.error) return { input: call.arguments };
  const schema = tool?.inputSchema;
  if ("disputed" in call && schema && mayOverrule(schema) && accepts(schema, call.disputed)) {
    return { input: call.disputed };
  }
  return { error: toException(call.error) };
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
