// Structured output: the model's own answer, held to a schema as a tool's arguments are.

import * as rust from "../../wasm/glue.js";
import { StandardToolValidationError, toError } from "../error.ts";
import type { ToolSchema } from "../types.ts";
import { mayOverrule } from "./decoded.ts";
import { Handle, inRust, load } from "./engine.ts";
import { BindError, type Failure, toException, writeError } from "./errors.ts";
import { readValue, writeBody, writeText } from "./json.ts";
import { type FitOptions, jsonSchemaOf } from "./setup.ts";
import type { Finding, Provider, Reply, Wire } from "./wire.ts";

/** A schema for the model's answer, fitted to one provider. */
export interface StructuredOutput<P extends Provider = Provider, Answer = unknown> {
  /** Every change and loss, by path. */
  readonly report: Finding[];
  /** Adds the schema to a request, and gives that request. The fields beside it stay, and an earlier format goes. */
  apply<Request extends object>(request: Request): Request & Wire[P]["format"];
  /** The answer in a whole reply, decoded and validated. It rejects with an `OutputError`. */
  parse(reply: Reply): Promise<Answer>;
}

/** The bridge's `StructuredOutput::parse`. */
type Parsed = { value: unknown; error?: undefined } | { error: Failure; disputed: unknown };

/** Asks for the model's answer in this schema. OpenAI holds the model to it only with `strict`; the others always. */
export async function output<P extends Provider, Answer>(
  provider: P,
  schema: ToolSchema<unknown, Answer>,
  options: Pick<FitOptions, "strict" | "repair"> = {},
): Promise<StructuredOutput<P, Answer>> {
  const [settings, described] = [writeText(options), describe(schema)];
  await load();
  const handle = new Handle(() => new rust.StructuredOutput(String(provider), settings, described));

  function applyTo(request: object): Wire[P]["format"] {
    const text = writeText(request);
    return JSON.parse(inRust(() => handle.get().apply(text)));
  }
  const touched = Object.keys(applyTo({})).map(spelling);

  return {
    report: JSON.parse(inRust(() => handle.get().report())),
    apply(request) {
      // The rest of a request may be large, or hold what is not JSON.
      const fields = Object.entries(request).filter(([key]) => touched.includes(spelling(key)));
      return Object.assign(request, applyTo(Object.fromEntries(fields)));
    },
    async parse(reply) {
      const text = writeBody(reply);
      const parsed = readValue<Parsed>(inRust(() => handle.get().parse(text)));
      if (parsed.error && !mayOverrule(schema)) throw toException(parsed.error);
      const verdict = await schema["~standard"].validate(parsed.error ? parsed.disputed : parsed.value);
      if (!verdict.issues) return verdict.value;
      if (parsed.error) throw toException(parsed.error);
      const refusal = writeError(new StandardToolValidationError("input", verdict.issues));
      throw toException(JSON.parse(inRust(() => handle.get().explain(text, refusal))));
    },
  };
}

function describe(schema: ToolSchema): string {
  try {
    return writeText(jsonSchemaOf(schema));
  } catch (thrown) {
    throw new BindError("refused", `the output's schema can't be declared: ${toError(thrown).message}`);
  }
}

/** Gemini takes `generation_config` for `generationConfig`. */
function spelling(key: string): string {
  return key.replaceAll("_", "").toLowerCase();
}
