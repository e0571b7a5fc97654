import type { StandardJSONSchemaV1, StandardSchemaV1 } from "@standard-schema/spec";
import type { SourceOptions, StandardToolV0, ToolContext, ToolSchema } from "../types.ts";
import { isRecord } from "./json.ts";
import { inputSide, intersect, rootTypes, VENDOR } from "./json-schema.ts";

/** A result that streams is gathered into an array, up to this many items. */
const MOST_STREAMED_ITEMS = 10_000;
const TOO_MANY = Symbol("too many items");

/** A router's procedure, as every source describes it. */
export interface Procedure<Context> {
  path: readonly string[];
  title?: string;
  description: string;
  meta: Record<string, unknown>;
  /** Validators that must all accept the input. They need not be Standard Schemas. */
  inputs: readonly unknown[];
  output: unknown;
  call(input: unknown, context: Context, signal: AbortSignal | undefined): Promise<unknown>;
  /** The error that the tool's caller gets for what the framework threw. */
  explain(thrown: unknown): unknown;
}

type Convert = SourceOptions<unknown>["toJsonSchema"];

/** One tool for each procedure. Validation is left to the framework, which gets the raw input. */
export async function toTools<Context>(
  procedures: Procedure<Context>[],
  options: SourceOptions<Context>,
): Promise<StandardToolV0<unknown, unknown, unknown, ToolContext>[]> {
  const paths = new Map<string, string>();
  const tools = [];
  for (const { path, title, description, meta, inputs, output, call, explain } of procedures) {
    const name = options.name?.(path) ?? path.join("_");
    if (paths.has(name)) {
      throw new Error(
        `\`${paths.get(name)}\` and \`${path.join(".")}\` are both named \`${name}\`; pass a \`name\` option`,
      );
    }
    paths.set(name, path.join("."));

    const inputSchema = await toInputSchema(name, inputs, options.toJsonSchema);
    const outputJson = jsonSchemaOf(output, options.toJsonSchema);
    tools.push({
      name,
      ...(title !== undefined && { title }),
      description,
      ...(inputSchema && { inputSchema }),
      ...(outputJson && { outputSchema: toSchema([output], outputJson["~standard"].jsonSchema) }),
      meta,
      async execute(input: unknown, context: ToolContext = {}) {
        const { signal } = context;
        signal?.throwIfAborted();
        const given = options.context ?? context;
        const routerContext = typeof given === "function" ? await (given as ContextMaker)(context) : given;
        let result: unknown;
        try {
          result = await gather(await call(inputSchema && input, routerContext as Context, signal), signal);
        } catch (thrown) {
          signal?.throwIfAborted();
          throw explain(thrown);
        }
        if (result !== TOO_MANY) return result;
        throw new Error(`the procedure streamed more than ${MOST_STREAMED_ITEMS} items, and a tool gives one result`);
      },
    });
  }
  return tools;
}

type ContextMaker = (call: ToolContext) => unknown;

function standardOf(validator: unknown): Partial<ToolSchema["~standard"]> | undefined {
  return (validator as Partial<ToolSchema> | undefined)?.["~standard"];
}

function jsonSchemaOf(validator: unknown, convert: Convert): StandardJSONSchemaV1 | undefined {
  if (validator === undefined) return undefined;
  return standardOf(validator)?.jsonSchema ? (validator as StandardJSONSchemaV1) : convert?.(validator);
}

async function toInputSchema(name: string, validators: readonly unknown[], convert: Convert) {
  if (validators.length === 0) return undefined;
  const described = validators.flatMap((validator) => jsonSchemaOf(validator, convert) ?? []);
  const schema = toSchema(validators, {
    input: (options) => intersect(described.map((part) => inputSide(part, options))),
    output: (options) => intersect(described.map((part) => part["~standard"].jsonSchema.output(options))),
  });
  if (await takesNothing(schema)) return undefined;
  if (described.length < validators.length) {
    console.warn(`standard-tool: a model can't see the input of \`${name}\`; pass a \`toJsonSchema\` option`);
  }
  return schema;
}

/** Whether this is a schema like `z.void()`: JSON Schema has no word for it, and it refuses the `{}` of a model. */
async function takesNothing({ "~standard": { jsonSchema, validate } }: ToolSchema): Promise<boolean> {
  try {
    if (rootTypes(jsonSchema.input({ target: "draft-2020-12" })).size > 0) return false;
    const accepts = async (value: unknown) => !(await validate(value)).issues;
    return (await accepts(undefined)) && (await Promise.all([{}, [], "", 0].map(accepts))).every((ok) => !ok);
  } catch {
    return false;
  }
}

/** Several validators as one schema, whose values are merged as tRPC merges them. */
function toSchema(validators: readonly unknown[], jsonSchema: StandardJSONSchemaV1.Converter): ToolSchema {
  function merge(results: StandardSchemaV1.Result<unknown>[]): StandardSchemaV1.Result<unknown> {
    if (results.some((result) => result.issues)) return { issues: results.flatMap(({ issues = [] }) => [...issues]) };
    const values = results.map((result) => (result as StandardSchemaV1.SuccessResult<unknown>).value);
    return { value: values.length > 1 && values.every(isRecord) ? Object.assign({}, ...values) : values.at(-1) };
  }
  function validate(value: unknown) {
    const results = validators.map((validator) => standardOf(validator)?.validate?.(value) ?? { value });
    if (results.some((result) => result instanceof Promise)) return Promise.all(results).then(merge);
    return merge(results as StandardSchemaV1.Result<unknown>[]);
  }
  return { "~standard": { version: 1, vendor: VENDOR, validate, jsonSchema } };
}

async function gather(result: unknown, signal: AbortSignal | undefined): Promise<unknown> {
  if (!isRecord(result) || !(Symbol.asyncIterator in result)) return result;
  const items = [];
  for await (const item of result as unknown as AsyncIterable<unknown>) {
    signal?.throwIfAborted();
    if (items.push(item) > MOST_STREAMED_ITEMS) return TOO_MANY;
  }
  return items;
}

/** The first of these that is a string with something in it. */
export function firstText(...values: unknown[]): string | undefined {
  return values.find((value): value is string => typeof value === "string" && value !== "");
}
