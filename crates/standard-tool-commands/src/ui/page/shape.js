// Reads a schema for what a form needs of it. The server has the last word on what is valid.

import { isObject, own, plain, stringify, typeOf } from "./json.js";

/** @import { Json } from "./json.js" */

/** @typedef {boolean | Keywords} Schema */
/** @typedef {Record<string, any>} Keywords */
/** @typedef {{root: Schema, definitions: Record<string, Schema>}} Document */
/** @typedef {{value: Json, label: string}} Choice */

/**
 * @typedef {object} Shape
 * @property {"string" | "number" | "choice" | "object" | "array" | "file" | "union" | "any"} kind
 * @property {Keywords} schema The keywords, with references and `allOf` merged in.
 * @property {Document} document
 * @property {boolean} nullable
 * @property {Choice[]} choices The allowed values of a choice, or the suggested ones of a string.
 * @property {Shape[]} options The branches of a union.
 */

/** Unions within unions multiply, and past this many branches a value is edited as JSON. */
const MOST_BRANCHES = 300;
const STRUCTURE = ["$ref", "allOf", "anyOf", "oneOf", "type", "properties", "enum", "const", "items"];

/**
 * @param {Schema} schema
 * @param {Document} document
 * @returns {Shape}
 */
export function shapeOf(schema, document) {
  const { keywords, unions } = merge([schema], document);
  /** @type {(kind: Shape["kind"], more?: Partial<Shape>) => Shape} */
  const shape = (kind, more) => ({ kind, schema: keywords, document, nullable, choices: [], options: [], ...more });
  const all = branches(keywords, unions, document);
  const nullable = all.some(allowsNull);
  const options = all.filter((branch) => !isNull(branch)).map((branch) => single(branch, document));

  if (options.length === 0) return shape(nullable ? "choice" : "any");
  if (options.length === 1) return { ...options[0], schema: { ...options[0].schema, ...words(keywords) }, nullable };
  const choices = options.flatMap((option) => option.choices);
  const open = options.filter((option) => option.kind !== "choice");
  if (open.length === 0) return shape("choice", { choices });
  const suggestions =
    open.length === 1 && open[0].kind === "string" && choices.every(({ value }) => value === `${value}`);
  return suggestions ? shape("string", { choices }) : shape("union", { options });
}

/**
 * Merges schemas that all apply to one value. The first to give a keyword wins.
 * @param {Schema[]} schemas
 * @param {Document} document
 */
function merge(schemas, document) {
  /** @type {Keywords} */
  const keywords = Object.create(null);
  /** @type {Schema[][]} */
  const unions = [];
  const parts = new Set(schemas);
  for (const part of parts) {
    if (typeof part !== "object") continue;
    const { $ref, allOf = [], anyOf, oneOf, properties, required, type, ...others } = part;
    if ($ref) {
      const name = $ref.replace("#/$defs/", "");
      parts.add($ref === "#" ? document.root : (own(document.definitions, name) ?? true));
      if ($ref !== "#") keywords.$name ??= name;
    }
    for (const member of allOf) parts.add(member);
    // A union that only adds rules, such as "this field or that one", changes nothing in the form.
    unions.push(...[anyOf, oneOf].filter((union) => union?.some(hasStructure)));
    for (const [name, property] of Object.entries(properties ?? {})) {
      keywords.properties ??= Object.create(null);
      const earlier = keywords.properties[name];
      keywords.properties[name] = earlier === undefined ? property : { allOf: [earlier, property] };
    }
    if (Array.isArray(required)) keywords.required = [...(keywords.required ?? []), ...required];
    if (type) keywords.type = commonTypes(keywords.type, [type].flat());
    for (const [keyword, value] of Object.entries(others)) if (!(keyword in keywords)) keywords[keyword] = value;
  }
  return { keywords, unions };
}

/** @param {Schema} schema */
const hasStructure = (schema) => typeof schema === "object" && STRUCTURE.some((keyword) => keyword in schema);

/** @type {(earlier: string[] | undefined, types: string[]) => string[]} */
function commonTypes(earlier, types) {
  /** @type {(list: string[]) => (type: string) => boolean} */
  const within = (list) => (type) => list.includes(type) || (type === "integer" && list.includes("number"));
  return earlier ? [...new Set([...earlier.filter(within(types)), ...types.filter(within(earlier))])] : types;
}

/** @param {Keywords} keywords */
const words = (keywords) =>
  Object.fromEntries(
    Object.entries(keywords).filter(([key]) => ["description", "default", "deprecated"].includes(key)),
  );

/**
 * Every way to satisfy a schema's unions and its list of types, each with the keywords that they share.
 * @param {Keywords} shared
 * @param {Schema[][]} unions
 * @param {Document} document
 */
function branches(shared, unions, document) {
  /** @type {Keywords[]} */
  const found = [];
  const pending = [{ keywords: shared, unions }];
  for (let steps = 0, next = pending.pop(); next; next = pending.pop()) {
    if (++steps > MOST_BRANCHES && found.some((branch) => !valuesOf(branch))) return [];
    if (steps > 100 * MOST_BRANCHES) return [];
    const { keywords } = next;
    const [union, ...later] = next.unions;
    if (!union) {
      const types = valuesOf(keywords) ? undefined : keywords.type;
      found.push(...(types?.map((/** @type {string} */ type) => ({ ...keywords, type: [type] })) ?? [keywords]));
      continue;
    }
    const { title, description, $name, ...inherited } = keywords;
    for (const branch of [...union].reverse().filter((branch) => branch !== false)) {
      const merged = merge([inherited, branch], document);
      if (merged.keywords.type?.length !== 0) pending.push({ ...merged, unions: [...merged.unions, ...later] });
    }
  }
  return found;
}

/** @type {(keywords: Keywords) => Json[] | undefined} */
const valuesOf = (keywords) => ("const" in keywords ? [keywords.const] : keywords.enum);

/** @param {Keywords} keywords */
const allowsNull = (keywords) => valuesOf(keywords)?.includes(null) ?? keywords.type?.[0] === "null";

/** @param {Keywords} keywords */
const isNull = (keywords) => valuesOf(keywords)?.every((value) => value === null) ?? keywords.type?.[0] === "null";

/** @type {(schema: Keywords, document: Document) => Shape} */
function single(schema, document) {
  /** @type {(kind: Shape["kind"], choices?: Choice[]) => Shape} */
  const shape = (kind, choices = []) => ({ kind, schema, document, nullable: false, choices, options: [] });
  const implied = schema.properties ? "object" : schema.items || schema.prefixItems ? "array" : undefined;
  const type = schema.type?.[0] ?? implied;
  const values = (valuesOf(schema) ?? (type === "boolean" ? [true, false] : undefined))?.filter((one) => one !== null);
  if (values) {
    const title = values.length === 1 && schema.title && schema.title !== values[0] ? ` (${schema.title})` : "";
    return shape(
      "choice",
      values.map((value) => ({ value, label: `${value === "" ? '""' : plain(value)}${title}` })),
    );
  }
  if (type === "integer" || type === "number") return shape("number");
  const fields = Object.keys(schema.properties ?? {}).sort();
  const isFile = `${fields}` === "data,mime_type,name" && schema.properties.data.contentEncoding === "base64";
  if (type === "object" && isFile) return shape("file");
  return shape(type === "string" || type === "object" || type === "array" ? type : "any");
}

/**
 * Whether the shape's editor can show a value without changing it.
 * @type {(shape: Shape, value: Json) => boolean}
 */
export function fits(shape, value) {
  switch (shape.kind) {
    case "any":
      return true;
    case "choice":
      return shape.choices.some((choice) => stringify(choice.value) === stringify(value));
    case "union":
      return shape.options.some((option) => fits(option, value));
    case "file":
      return isObject(value);
    default:
      return typeOf(value) === shape.kind;
  }
}

/**
 * The fields of an object that can have one value only, which is how the branches of a union are told apart.
 * @param {Shape} shape
 */
export function tags({ schema, document }) {
  return Object.entries(schema.properties ?? {}).flatMap(([name, property]) => {
    const values = valuesOf(merge([property], document).keywords);
    return values?.length === 1 ? [{ name, value: values[0] }] : [];
  });
}

/**
 * A few words on the type and its limits.
 * @param {Shape} shape
 */
export function hint({ kind, schema, choices }) {
  /** @type {(low: unknown, high: unknown, unit?: string) => string | false} */
  const range = (low, high, unit = "") => {
    if (low === undefined) return high !== undefined && `at most ${high}${unit}`;
    if (high === undefined) return `at least ${low}${unit}`;
    return low === high ? `${low}${unit}` : `${low} to ${high}${unit}`;
  };
  /** @type {(low: number | undefined, high: number | undefined, unit: string) => string | false} */
  const count = (low, high, unit) => range(low || undefined, high, ` ${unit}${(high ?? low) === 1 ? "" : "s"}`);
  const boolean = choices.length === 2 && choices.every(({ value }) => typeof value === "boolean");
  const types = { choice: boolean && "boolean", union: "", any: "JSON", array: "list", file: "file", object: "object" };
  return [
    kind === "string" ? (schema.format ?? kind) : kind === "number" ? schema.type[0] : types[kind],
    kind === "number" && range(schema.minimum, schema.maximum),
    kind === "number" && schema.exclusiveMinimum !== undefined && `above ${schema.exclusiveMinimum}`,
    kind === "number" && schema.exclusiveMaximum !== undefined && `below ${schema.exclusiveMaximum}`,
    kind === "string" && count(schema.minLength, schema.maxLength, "character"),
    kind === "string" && schema.pattern,
    kind === "array" && count(schema.minItems, schema.maxItems, "item"),
    schema.deprecated && "deprecated",
  ]
    .filter(Boolean)
    .join(" · ");
}
