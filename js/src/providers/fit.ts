// Tools as other tools, for a framework that talks to the provider itself.

import type { StandardJSONSchemaV1, StandardSchemaV1 } from "@standard-schema/spec";
import * as rust from "../../wasm/glue.js";
import { StandardToolValidationError } from "../error.ts";
import { listOf } from "../internal/adapter.ts";
import { asking, isApproved, mayAsk, type Question, questionOf } from "../internal/approval.ts";
import { invoke, isInvalidInput } from "../internal/invoke.ts";
import { isPlainObject } from "../internal/json.ts";
import { VENDOR } from "../internal/json-schema.ts";
import { validate } from "../internal/verdicts.ts";
import type { StandardToolV0, ToolContext } from "../types.ts";
import { asTheModelSaw, settle } from "./decoded.ts";
import { Handle, inRust, load } from "./engine.ts";
import { writeSent, writeText } from "./json.ts";
import { isStaged, partsOf, ToolSet } from "./set.ts";
import { define, type FitOptions, settingsOf } from "./setup.ts";
import type { Provider } from "./wire.ts";

/** An entry of the bridge's `Fitted::definitions`. */
interface Definition {
  name: string;
  ownName: string;
  description: string;
  meta: Record<string, unknown>;
}

/**
 * The same tools, under the names and schemas that `bind` would declare. When one is called it decodes the arguments
 * and runs the original. Its `meta.strict` says whether to declare it as strict, and the adapters pass that on.
 */
export async function fit(
  provider: Provider,
  tools: Iterable<StandardToolV0>,
  options: FitOptions = {},
): Promise<StandardToolV0[]> {
  const listed = listOf(tools);
  const settings = settingsOf(listed, options);
  await load();
  if (isStaged(listed)) {
    const { handle, functions } = partsOf(tools instanceof ToolSet ? tools : listed);
    return [...new ToolSet({ handle: new Handle(() => handle.get().fit(String(provider), settings)), functions })];
  }
  const [byName, definitions] = [new Map(listed.map((tool) => [tool.name, tool])), writeText(listed.map(define))];
  const handle = new Handle(() => new rust.Fitted(String(provider), settings, definitions));
  const fitted: Definition[] = JSON.parse(inRust(() => handle.get().definitions()));
  return fitted.map((definition) => fitOne(handle, definition, byName.get(definition.ownName) as StandardToolV0));
}

function fitOne(
  set: Handle<rust.Fitted>,
  { name, description, meta }: Definition,
  tool: StandardToolV0,
): StandardToolV0 {
  function decode(sent: unknown) {
    const text = writeSent(sent);
    const call = new Handle(() => set.get().call(name, text));
    const decoded = settle(call, tool);
    // Only a refusal needs it again.
    inRust(() => call.take().free());
    return { call, ...decoded };
  }

  /** It gives the verdict that a call would get, and leaves the value in the model's form. */
  function check(sent: unknown): StandardSchemaV1.Result<unknown> | Promise<StandardSchemaV1.Result<unknown>> {
    const { call, input, error } = decode(sent);
    if (error) return issuesOf(error);
    const judge = ({ issues }: StandardSchemaV1.Result<unknown>) =>
      issues ? issuesOf(asTheModelSaw(call, new StandardToolValidationError("input", issues))) : { value: sent };
    const verdict = tool.inputSchema ? validate(tool.inputSchema, input) : { value: input };
    return verdict instanceof Promise ? verdict.then(judge) : judge(verdict);
  }

  function write({ target }: StandardJSONSchemaV1.Options): Record<string, unknown> {
    return JSON.parse(inRust(() => set.get().inputSchema(name, String(target))));
  }

  async function execute(this: StandardToolV0 | undefined, sent: unknown, context?: unknown): Promise<unknown> {
    const { call, input, error } = decode(sent);
    if (error) throw error;
    // The original may have another name, and this is still the same call. A copy of this tool may have a third.
    const owner = isPlainObject(context) ? context.toolName : undefined;
    const isOurs = owner !== undefined && owner !== tool.name && (owner === name || owner === this?.name);
    try {
      const given = (isOurs ? { ...(context as object), toolName: tool.name } : (context ?? {})) as ToolContext;
      return await invoke(tool, input, given, isApproved(context, [name, this?.name], sent));
    } catch (thrown) {
      throw isInvalidInput(thrown) ? asTheModelSaw(call, thrown) : thrown;
    }
  }

  const question: Question = async (sent, context) => {
    const { input, error } = decode(sent);
    if (error) throw error;
    return questionOf(tool, input, context);
  };
  const toModelOutput: StandardToolV0["toModelOutput"] =
    tool.toModelOutput &&
    ((call) => (tool as Required<StandardToolV0>).toModelOutput({ ...call, input: decode(call.input).input }));

  const { title, outputSchema } = tool;
  return {
    name,
    ...(title !== undefined && { title }),
    description,
    inputSchema: {
      "~standard": { version: 1, vendor: VENDOR, validate: check, jsonSchema: { input: write, output: write } },
    },
    ...(outputSchema && { outputSchema }),
    meta: { ...tool.meta, ...meta },
    ...(toModelOutput && { toModelOutput }),
    execute: Object.assign(execute, mayAsk(tool) && asking({ meta: tool.meta }, question)),
  };
}

function issuesOf(error: Error): StandardSchemaV1.FailureResult {
  if (!isInvalidInput(error)) throw error;
  return { issues: error.issues };
}
