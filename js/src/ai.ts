import { asSchema, type FlexibleSchema, type JSONValue, jsonSchema, type Tool, type ToolExecutionOptions } from "ai";
import { adapt, FRAMEWORK_CALL, strictness } from "./internal/adapter.ts";
import { storedParts, toStored } from "./internal/content.ts";
import { modelOutputOf } from "./internal/invoke.ts";
import { isRecord } from "./internal/json.ts";
import { describeOnly } from "./internal/json-schema.ts";
import { fromJsonSchema } from "./json-schema.ts";
import { standardTool } from "./tool.ts";
import type { AdapterOptions, StandardToolV0, ToolContext, ToolSchema } from "./types.ts";

type AiSdkTool<Input = unknown, Output = unknown> = Tool<Input, Output, ToolContext | undefined>;

/** By name, with the types of a tool's input and result where those are objects and the name is a literal. */
export type AiSdkTools<T extends StandardToolV0> = string extends T["name"]
  ? Record<string, AiSdkTool>
  : { [Each in T as Each["name"]]: AiSdkTool<ArgumentsOf<Parameters<Each["execute"]>[0]>, ResultOf<Each>> };
type ArgumentsOf<Input> = [Input] extends [object] ? Input : unknown;
type ResultOf<T extends StandardToolV0> = Awaited<ReturnType<T["execute"]>>;

/** The `tools` of AI SDK's `generateText`, `streamText` and agents. A tool's context holds its `toolsContext`. */
export function toAiSdkTools<T extends StandardToolV0>(
  tools: Iterable<T>,
  options: AdapterOptions<ToolExecutionOptions<unknown>> = {},
): AiSdkTools<T> {
  const adapted = adapt(tools, "draft-07", options, (call) => ({
    fields: call.context,
    id: call.toolCallId,
    signal: call.abortSignal,
  }));
  const entries = adapted.map(({ tool, parameters, mayAsk, question, run }): [string, AiSdkTool] => [
    tool.name,
    {
      ...(tool.meta?.aiSdk as object),
      title: tool.title,
      description: tool.description,
      ...strictness(tool),
      // Given a Standard Schema, the SDK would close every object in it and validate before `execute` does.
      inputSchema: jsonSchema(parameters),
      ...(mayAsk && { needsApproval: async (input, call) => (await question(input, call)) !== undefined }),
      async execute(input, call) {
        const outcome = await run(input, call, { approval: true, keepsValue: true });
        return tool.toModelOutput ? outcome.value : toStored(outcome);
      },
      toModelOutput: tool.toModelOutput
        ? (((call) => modelOutputOf(tool, call)) as typeof toModelOutput)
        : toModelOutput,
    },
  ]);
  return Object.fromEntries(entries) as AiSdkTools<T>;
}

const toModelOutput: AiSdkTool["toModelOutput"] = ({ output }) => {
  const value = storedParts(output)?.map((part) =>
    "text" in part
      ? ({ type: "text", text: part.text } as const)
      : ({ type: "file", data: { type: "data", data: part.data }, mediaType: part.mediaType } as const),
  );
  if (value) return { type: "content", value };
  if (typeof output === "string") return { type: "text", value: output };
  return { type: "json", value: output as JSONValue };
};

/**
 * Tools from AI SDK's own, for `fit`, `bind` or a set. They keep `needsApproval` and `toModelOutput` everywhere, and
 * their other settings in AI SDK. A setting that can't be kept is a `TypeError`.
 */
// biome-ignore lint/suspicious/noExplicitAny: each tool has types of its own.
export function fromAiSdkTools(tools: Record<string, Tool<any, any, any>>): StandardToolV0[] {
  return Object.entries(tools).map(([name, tool]) => {
    const { execute, needsApproval, description = "", title, strict, inputExamples, contextSchema } = tool;
    if (!execute || tool.type === "provider") {
      throw new TypeError(`\`${name}\` is not run by your own \`execute\`; give it to AI SDK beside these`);
    }
    const hook = (["onInputStart", "onInputDelta", "onInputAvailable"] as const).find((key) => tool[key]);
    if (hook || typeof description === "function") {
      throw new TypeError(`\`${name}\` has a function for \`${hook ?? "description"}\`, which only AI SDK can call`);
    }

    async function optionsOf(context: ToolContext): Promise<ToolExecutionOptions<unknown>> {
      const call: unknown = Reflect.get(context, FRAMEWORK_CALL);
      const given = isRecord(call) && "messages" in call ? call : { messages: [], context };
      const verdict = await asSchema(contextSchema ?? jsonSchema({})).validate?.(given.context);
      if (verdict?.success === false) throw new TypeError(`the context of \`${name}\` breaks its \`contextSchema\``);
      const own = { toolCallId: String(context.toolCallId ?? ""), abortSignal: context.signal };
      return {
        ...(given as unknown as ToolExecutionOptions<unknown>),
        ...own,
        ...(verdict && { context: verdict.value }),
      };
    }

    const { deferLoading, providerOptions, metadata } = tool;
    const examples = inputExamples?.map(({ input }) => `\nExample input: ${JSON.stringify(input)}`) ?? [];
    return standardTool({
      name,
      title,
      description: description + examples.join(""),
      inputSchema: toToolSchema(name, tool.inputSchema),
      meta: { ...(strict !== undefined && { strict }), aiSdk: { deferLoading, providerOptions, metadata } },
      needsApproval:
        typeof needsApproval === "function"
          ? async (input, context) => needsApproval(input, await optionsOf(context))
          : needsApproval,
      toModelOutput: tool.toModelOutput,
      execute: async (input, context) => execute.call(tool, input, await optionsOf(context)),
    });
  });
}

function toToolSchema(name: string, given: FlexibleSchema<unknown>): ToolSchema {
  if ((given as Partial<ToolSchema>)["~standard"]?.jsonSchema) return given as ToolSchema;
  const { jsonSchema: json, validate } = asSchema(given);
  if ("then" in json) throw new TypeError(`the JSON Schema of \`${name}\` is a promise; await it first`);
  if (!validate) return fromJsonSchema<unknown>(json);
  const standard = describeOnly(json as Record<string, unknown>)["~standard"];
  return {
    "~standard": {
      ...standard,
      async validate(value) {
        const verdict = await validate(value);
        if (verdict.success) return { value: verdict.value };
        const { issues } = verdict.error as { issues?: { message: string }[] };
        return { issues: issues ?? [{ message: verdict.error.message }] };
      },
    },
  };
}
