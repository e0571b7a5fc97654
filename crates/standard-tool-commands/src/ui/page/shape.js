// Chooses a control for each value that the server describes. The server has the last word on what is valid.

import { isObject, plain, stringify, typeOf } from "./json.js";

/** @import { Json } from "./json.js" */

/**
 * An input schema as `form.rs` resolves it. A number in it is an index of `values`, where the first is the input.
 * @typedef {object} Form
 * @property {{keywords: Keywords, branches: Branch[]}[]} values One that is missing, or has no branch, is any JSON.
 * @property {Contents[]} contents
 * @property {boolean} takesNothing
 * @property {number} inputLimit In bytes of JSON.
 */

/**
 * @typedef {object} Branch
 * @property {string[]} types
 * @property {Keywords} keywords
 * @property {number} contents An index of the form's `contents`.
 */

/**
 * @typedef {object} Contents
 * @property {Json[]} [literals] The only values that are allowed.
 * @property {Record<string, number>} [fields]
 * @property {string[]} [required]
 * @property {number} [entry] What is under any other key, if it is a map.
 * @property {number[]} [slots] The leading items of a tuple.
 * @property {number} [item] The items after those, if there may be any.
 */

/** @typedef {Record<string, any>} Keywords Bounds and annotations, and the `name` of a definition. */
/** @typedef {{value: Json, label: string}} Choice */

/**
 * @typedef {object} Shape
 * @property {"string" | "number" | "choice" | "object" | "array" | "file" | "union" | "any"} kind
 * @property {Keywords} schema
 * @property {Contents} contents
 * @property {Form} form
 * @property {boolean} nullable
 * @property {Choice[]} choices The allowed values of a choice, or the suggested ones of a string.
 * @property {Shape[]} options The branches of a union.
 */

/** @type {(form: Form, schema: Keywords) => Shape} */
const anything = (form, schema) => ({
  kind: "any",
  schema,
  contents: {},
  form,
  nullable: false,
  choices: [],
  options: [],
});

/**
 * @param {number | undefined} index Without one, the value is any JSON.
 * @param {Form} form
 * @returns {Shape}
 */
export function shapeOf(index, form) {
  const described = index === undefined ? undefined : form.values[index];
  if (!described) return anything(form, {});
  const { keywords, branches } = described;
  const nullable = branches.some((branch) => allowsNull(branch, form));
  const options = branches.flatMap((branch) => optionsOf(branch, form));
  /** @type {(kind: Shape["kind"], more?: Partial<Shape>) => Shape} */
  const shape = (kind, more) => ({ ...anything(form, keywords), kind, nullable, ...more });

  if (options.length === 0) return shape(nullable ? "choice" : "any");
  if (options.length === 1) {
    const [only] = options;
    const description = keywords.description ?? only.schema.description;
    return { ...only, schema: { writeOnly: keywords.writeOnly, ...only.schema, description }, nullable };
  }
  const choices = options.flatMap((option) => option.choices);
  const open = options.filter((option) => option.kind !== "choice");
  if (open.length === 0) return shape("choice", { choices });
  const suggestions =
    open.length === 1 && open[0].kind === "string" && choices.every(({ value }) => value === `${value}`);
  return suggestions ? shape("string", { choices }) : shape("union", { options });
}

/** @type {(branch: Branch, form: Form) => boolean} */
const allowsNull = ({ types, contents }, form) =>
  form.contents[contents].literals?.includes(null) ?? types.includes("null");

/**
 * A control for a branch's listed values, or else for each of its types. Null has a switch instead.
 * @type {(branch: Branch, form: Form) => Shape[]}
 */
function optionsOf(branch, form) {
  const contents = form.contents[branch.contents];
  const plainest = { ...anything(form, branch.keywords), contents };
  if (contents.literals) {
    const values = contents.literals.filter((value) => value !== null);
    return values.length > 0 ? [choiceOf(plainest, values)] : [];
  }
  if (branch.types.length === 0) return [plainest];
  return branch.types.filter((type) => type !== "null").map((type) => ofType(plainest, type));
}

/** @type {(shape: Shape, values: Json[]) => Shape} */
function choiceOf(shape, values) {
  const { title } = shape.schema;
  const note = values.length === 1 && title && title !== values[0] ? ` (${title})` : "";
  const choices = values.map((value) => ({ value, label: `${value === "" ? '""' : plain(value)}${note}` }));
  return { ...shape, kind: "choice", choices };
}

/** @type {(shape: Shape, type: string) => Shape} */
function ofType(shape, type) {
  switch (type) {
    case "boolean":
      return choiceOf(shape, [true, false]);
    case "object":
      return { ...shape, kind: isFile(shape) ? "file" : type };
    case "string":
    case "array":
      return { ...shape, kind: type };
    default:
      return { ...shape, kind: "number", schema: { ...shape.schema, type } };
  }
}

/** @param {Shape} shape */
function isFile({ contents: { fields = {} }, form }) {
  const hasFileFields = `${Object.keys(fields).sort()}` === "data,mime_type,name";
  return hasFileFields && form.values[fields.data]?.keywords.contentEncoding === "base64";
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
export function tags({ contents, form }) {
  return Object.entries(contents.fields ?? {}).flatMap(([name, index]) => {
    const branches = form.values[index]?.branches ?? [];
    const values = branches.length === 1 ? form.contents[branches[0].contents].literals : undefined;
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
    kind === "string" ? (schema.format ?? kind) : kind === "number" ? schema.type : types[kind],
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
