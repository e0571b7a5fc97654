// Tools and options, as Rust is told of them.

import type { StandardJSONSchemaV1 } from "@standard-schema/spec";
import { toError } from "../error.ts";
import { NO_JSON_SCHEMA } from "../internal/adapter.ts";
import { inputSide, type JsonSchema } from "../internal/json-schema.ts";
import type { StandardToolV0 } from "../types.ts";
import { mayOverrule } from "./decoded.ts";
import { writeText } from "./json.ts";

/** The options of `fit`. */
export interface FitOptions {
  /** Asks the provider to hold the model to each schema. A tool that can't be strict is sent without it. */
  strict?: boolean;
  /** Switches strict mode on for the tools that it accepts, and for no others. */
  strictIf?: (tool: StandardToolV0) => unknown;
  /** Whether arguments are mended where they have only one reading, such as `"5"` for 5. On by default. */
  repair?: boolean;
  /** Replaces the provider's limit on tools in one request, for a compatible server that has another. */
  toolLimit?: number;
  /** Whether a tool whose schema can't be declared is left out. By default it is an error. */
  skipRefused?: boolean;
}

/** The options as JSON text, in which a predicate has become the names that it accepts. */
export function settingsOf(tools: StandardToolV0[], options: FitOptions & { defer?: FitOptions["strictIf"] }): string {
  const { strictIf, defer, ...rest } = options;
  const names = (test: FitOptions["strictIf"]) => test && tools.filter((tool) => test(tool)).map((tool) => tool.name);
  return writeText({ ...rest, strictTools: names(strictIf), defer: names(defer) });
}

interface Defined {
  name: string;
  inputSchema?: string;
  isGenerated?: boolean;
  unusable?: string;
}

export function define(tool: StandardToolV0, index: number): Defined {
  if (typeof tool?.name !== "string" || typeof tool.execute !== "function") {
    throw new TypeError(`the tool at index ${index} is not a Standard Tool: it needs a \`name\` and an \`execute\``);
  }
  const { name, description, inputSchema, meta } = tool;
  const facts = { name, description, ui: meta?.ui };
  try {
    if (!inputSchema) return facts;
    return { ...facts, inputSchema: writeText(jsonSchemaOf(inputSchema)), isGenerated: mayOverrule(inputSchema) };
  } catch (thrown) {
    return { ...facts, unusable: toError(thrown).message };
  }
}

/** Rust reads any draft, so a schema that knows only the older one will do. */
export function jsonSchemaOf(schema: StandardJSONSchemaV1): JsonSchema {
  if (!schema["~standard"]?.jsonSchema) throw new TypeError(`it ${NO_JSON_SCHEMA}`);
  try {
    return inputSide(schema, { target: "draft-2020-12" });
  } catch (thrown) {
    try {
      return inputSide(schema, { target: "draft-07" });
    } catch {
      throw thrown;
    }
  }
}
