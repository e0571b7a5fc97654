// Errors as they cross between Rust and JavaScript.

import type { StandardSchemaV1 } from "@standard-schema/spec";
import { type ErrorKind, pathOf, StandardToolError, StandardToolValidationError } from "../error.ts";
import { writeText } from "./json.ts";

type Issues = readonly StandardSchemaV1.Issue[];

/** Something can't be put to a provider: a set of tools, a choice among them, or a schema for output. */
export class BindError extends Error {
  override readonly name = "BindError";
  readonly kind: "too_many_tools" | "no_tools" | "refused" | "unknown_tool" | "unsupported";
  /** The tool's own name, if the error is about one tool. */
  readonly tool: string | undefined;

  constructor(kind: BindError["kind"], message: string, tool?: string) {
    super(message);
    this.kind = kind;
    this.tool = tool;
  }
}

/** A value is not a whole response of this provider, or it reports that the request failed. */
export class ResponseError extends Error {
  override readonly name = "ResponseError";
}

/** A response has no answer that fits the schema. The message of an `invalid` one is fit to send to the model. */
export class OutputError extends Error {
  override readonly name = "OutputError";
  readonly kind: "refused" | "cut" | "invalid" | "unfinished" | "response" | "unchecked";
  /** What is wrong with an invalid answer, at the paths that the model wrote. */
  readonly issues: Issues;

  constructor(kind: OutputError["kind"], message: string, issues: Issues = []) {
    super(message);
    this.kind = kind;
    this.issues = issues;
  }
}

/** The bridge's `Failure`. */
export type Failure = { message: string; issues: Issues } & (
  | { type: "usage" | "response" }
  | { type: "bind"; kind: BindError["kind"]; tool?: string }
  | { type: "output"; kind: OutputError["kind"] }
  | { type: "tool"; kind: ErrorKind | "invalid_input" | "invalid_output"; data?: unknown }
);

export function toException(failure: Failure, options?: ErrorOptions): Error {
  const { message, issues } = failure;
  switch (failure.type) {
    case "usage":
      return new TypeError(message);
    case "response":
      return new ResponseError(message);
    case "bind":
      return new BindError(failure.kind, message, failure.tool);
    case "output":
      return new OutputError(failure.kind, message, issues);
    case "tool": {
      const { kind, data } = failure;
      if (kind !== "invalid_input" && kind !== "invalid_output") {
        return new StandardToolError(kind, message, { ...options, data });
      }
      const target = kind === "invalid_input" ? "input" : "output";
      return Object.assign(new StandardToolValidationError(target, issues, options), { message });
    }
  }
}

/** A tool's error, for the bridge. */
export function writeError(error: Error): string {
  const message = String(error.message);
  if (!(error instanceof StandardToolValidationError)) {
    const { kind = "failed", data } = error instanceof StandardToolError ? error : {};
    return writeText({ kind, message, data });
  }
  const kind = `invalid_${error.target}`;
  // Only the keys, since Valibot's path segments also hold the input.
  const issues = Array.from(error.issues, (issue) => ({ message: String(issue.message), path: pathOf(issue) }));
  return writeText(issues.length > 0 ? { kind, issues } : { kind, message });
}
