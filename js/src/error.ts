import type { StandardSchemaV1 } from "@standard-schema/spec";

/** How many issues the message lists. `issues` has them all. */
const LISTED_ISSUES = 20;
/** A key longer than this is cut in the message, since the caller chose it. */
const LONGEST_KEY = 100;
const NAME = "StandardToolValidationError";

/** A tool's input or output broke its schema. The message reads `input validation failed: items.0.qty: …`. */
export class StandardToolValidationError extends Error {
  override readonly name = NAME;
  /** The side that failed. */
  readonly target: "input" | "output";
  /** The error's kind, under the same name as in a `StandardToolError`. */
  readonly kind: "invalid_input" | "invalid_output";
  /** Everything that validation found. */
  readonly issues: readonly StandardSchemaV1.Issue[];

  constructor(target: "input" | "output", issues: readonly StandardSchemaV1.Issue[], options?: ErrorOptions) {
    const listed = Array.from(issues.slice(0, LISTED_ISSUES), describe);
    if (issues.length > LISTED_ISSUES) listed.push(`and ${issues.length - LISTED_ISSUES} more`);
    super(`${target} validation failed${listed.length > 0 ? ": " : ""}${listed.join("; ")}`, options);
    this.target = target;
    this.kind = `invalid_${target}`;
    this.issues = issues;
  }

  /** Goes by name, since a Rust addon and every other implementation of the proposal has a class of its own. */
  static override [Symbol.hasInstance](value: unknown): boolean {
    return value instanceof Error && value.name === NAME && "target" in value && "issues" in value;
  }
}

/** Why a call failed, apart from validation. */
export type ErrorKind = "failed" | "denied" | "timed_out" | "unknown_tool" | "unavailable" | "internal";

/** A failure with a kind, which layers and MCP clients see. Any other error has the kind `failed`. */
export class StandardToolError extends Error {
  override readonly name = "StandardToolError";
  readonly kind: ErrorKind;
  /** Details for a program, as JSON data. */
  declare readonly data?: unknown;

  constructor(kind: ErrorKind, message: string, options?: ErrorOptions & { data?: unknown }) {
    super(message, options);
    this.kind = kind;
    if (options?.data != null) this.data = options.data;
  }

  /** Goes by name, since a Rust addon has a class of its own. */
  static override [Symbol.hasInstance](value: unknown): value is StandardToolError {
    return value instanceof Error && value.name === "StandardToolError" && "kind" in value;
  }
}

/** An issue's path as plain keys and indices. */
export function pathOf({ path = [] }: StandardSchemaV1.Issue): (string | number)[] {
  return Array.from(path, (segment) => {
    const key = typeof segment === "object" ? segment.key : segment;
    return typeof key === "number" ? key : String(key);
  });
}

function describe(issue: StandardSchemaV1.Issue): string {
  const { message } = issue;
  const keys = pathOf(issue).map((segment) => {
    const key = [...String(segment)];
    return key.length > LONGEST_KEY ? `${key.slice(0, LONGEST_KEY).join("")}…` : key.join("");
  });
  return keys.length > 0 ? `${keys.join(".")}: ${message}` : message;
}

/** Whatever was thrown, as an `Error`. */
export function toError(thrown: unknown): Error {
  if (thrown instanceof Error) return thrown;
  const message = typeof thrown === "string" ? thrown : (thrown as { message?: unknown } | null)?.message;
  return new Error(typeof message === "string" ? message : "the tool failed", { cause: thrown });
}
