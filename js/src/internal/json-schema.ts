import type { StandardJSONSchemaV1 } from "@standard-schema/spec";
import type { ToolSchema } from "../types.ts";
import { isRecord } from "./json.ts";

export type JsonSchema = Record<string, unknown>;
export type Target = StandardJSONSchemaV1.Target;

export const VENDOR = "standard-tool";

/** Keywords whose values are data, and those whose keys are names of the author's choosing. */
const DATA = new Set(["const", "default", "enum", "example", "examples"]);
const NAMED = new Set(["$defs", "definitions", "dependencies", "dependentSchemas", "patternProperties", "properties"]);

/**
 * The input side of a schema. Where JSON Schema can't express a rule, Zod and Valibot are asked to leave it out
 * rather than throw: the validator has the last word on a call anyway.
 */
export function inputSide(schema: StandardJSONSchemaV1, options: StandardJSONSchemaV1.Options): JsonSchema {
  const libraryOptions = {
    unrepresentable: "any",
    errorMode: "ignore",
    override: describeDate,
    ...options.libraryOptions,
  };
  const { jsonSchema } = schema["~standard"];
  try {
    return jsonSchema.input(options);
  } catch {
    return jsonSchema.input({ ...options, libraryOptions });
  }
}

/** `z.coerce.date()` takes a string. Zod itself would say that it takes anything. */
function describeDate(node: { zodSchema: { _zod: { def: { type: string; coerce?: boolean } } }; jsonSchema: object }) {
  const { type, coerce } = node.zodSchema._zod.def;
  if (type !== "date" || !coerce) return;
  const anyOf = ["date-time", "date"].map((format) => ({ type: "string", format }));
  Object.assign(node.jsonSchema, { anyOf });
}

/** The output side of a schema, or nothing when it has none, as after a transform. */
export function outputSide(schema: StandardJSONSchemaV1 | undefined, target: Target): JsonSchema | undefined {
  try {
    return schema?.["~standard"].jsonSchema.output({ target });
  } catch {
    return undefined;
  }
}

/**
 * A schema that describes itself as `json` and lets every value through. A framework that is given the real one
 * validates before `execute` does, and so runs a transform twice.
 */
export function describeOnly(json: JsonSchema): ToolSchema {
  const copy = () => structuredClone(json);
  return {
    "~standard": {
      version: 1,
      vendor: VENDOR,
      validate: (value) => ({ value }),
      jsonSchema: { input: copy, output: copy },
    },
  };
}

/** The types that a schema names for its root, through references and unions. Empty when it names none. */
export function rootTypes(root: JsonSchema): Set<string> {
  const types = new Set<string>();
  // A set that grows while it is walked visits each schema once, so a reference loop ends.
  const schemas = new Set<unknown>([root]);
  for (const schema of schemas) {
    if (!isRecord(schema)) continue;
    const values = "const" in schema ? [schema.const] : schema.enum;
    if (schema.type !== undefined) {
      for (const type of [schema.type].flat()) types.add(String(type));
    } else if (Array.isArray(values)) {
      for (const value of values) types.add(value === null ? "null" : Array.isArray(value) ? "array" : typeof value);
    } else {
      for (const branch of [schema.allOf, schema.anyOf, schema.oneOf].flat()) schemas.add(branch);
      if (typeof schema.$ref === "string") schemas.add(follow(root, schema.$ref));
    }
  }
  return types;
}

function follow(root: JsonSchema, reference: string): unknown {
  const keys = reference.split("/").slice(1);
  return keys.reduce<unknown>(
    (node, key) => (node as JsonSchema | undefined)?.[key.replaceAll("~1", "/").replaceAll("~0", "~")],
    root,
  );
}

/** A copy of a schema with `change` applied to each subschema. One for which it gives nothing is kept whole. */
export function rewrite(schema: JsonSchema, change: (schema: JsonSchema) => JsonSchema | undefined): JsonSchema {
  const each = (node: JsonSchema, map: (value: unknown, key: string) => unknown) =>
    Object.fromEntries(Object.entries(node).map(([key, value]) => [key, map(value, key)]));

  function visit(node: unknown): unknown {
    if (Array.isArray(node)) return node.map(visit);
    const changed = isRecord(node) && change(node);
    if (!changed) return node;
    return each(changed, (value, key) => {
      if (DATA.has(key)) return value;
      return NAMED.has(key) && isRecord(value) ? each(value, visit) : visit(value);
    });
  }
  return visit(schema) as JsonSchema;
}

/** The schema as it must read at `pointer` inside another one: its references follow it there. */
function moveTo(pointer: string, { $schema: _, ...schema }: JsonSchema): JsonSchema {
  return rewrite(schema, (node) => {
    // References under an `$id` are relative to it, wherever it stands.
    if (typeof node.$id === "string" && !node.$id.startsWith("#")) return undefined;
    return typeof node.$ref === "string" ? { ...node, $ref: node.$ref.replace(/^#(?=\/|$)/, `#${pointer}`) } : node;
  });
}

/** An object schema whose one property, `key`, is `schema`. */
export function wrap(key: string, schema: JsonSchema): JsonSchema {
  return {
    ...(schema.$schema !== undefined && { $schema: schema.$schema }),
    type: "object",
    properties: { [key]: moveTo(`/properties/${key}`, schema) },
    required: [key],
  };
}

/** A schema for the values that all of `schemas` accept: one flat object where that means the same. */
export function intersect(schemas: JsonSchema[]): JsonSchema {
  const [first = {}] = schemas;
  if (schemas.length <= 1) return first;
  const dialect = first.$schema === undefined ? {} : { $schema: first.$schema };
  const properties = schemas.flatMap((schema) => Object.entries(schema.properties ?? {}));
  const isPlain = ({ $schema: _, type, properties, required: __, ...rest }: JsonSchema) =>
    type === "object" && Object.keys(rest).length === 0 && !JSON.stringify(properties ?? {}).includes('"$ref"');

  if (schemas.every(isPlain) && new Set(properties.map(([name]) => name)).size === properties.length) {
    const required = [...new Set(schemas.flatMap((schema) => schema.required ?? []))];
    return {
      ...dialect,
      type: "object",
      properties: Object.fromEntries(properties),
      ...(required.length > 0 && { required }),
    };
  }
  return { ...dialect, type: "object", allOf: schemas.map((schema, index) => moveTo(`/allOf/${index}`, schema)) };
}
