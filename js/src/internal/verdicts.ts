// Sometimes a schema must judge an input before the tool is called. Its verdict is kept for `standardTool`, which
// would otherwise validate again, and so run a transform twice.

import type { StandardSchemaV1 } from "@standard-schema/spec";

type Verdict<T> = StandardSchemaV1.Result<T> | Promise<StandardSchemaV1.Result<T>>;

const verdicts = new WeakMap<object, { schema: StandardSchemaV1; verdict: Verdict<unknown> }>();

/** Validates an input that nobody else holds, and keeps the verdict for one call. */
export function validateAhead(schema: StandardSchemaV1, input: unknown): Verdict<unknown> {
  const verdict = validate(schema, input);
  if (typeof input === "object" && input !== null) verdicts.set(input, { schema, verdict });
  return verdict;
}

export function validate<T>(schema: StandardSchemaV1<unknown, T>, input: unknown): Verdict<T> {
  const kept = verdicts.get(input as object);
  if (kept?.schema !== schema) return schema["~standard"].validate(input);
  verdicts.delete(input as object);
  return kept.verdict as Verdict<T>;
}
