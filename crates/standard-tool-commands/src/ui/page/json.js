// JSON whose numbers keep their digits. A 64-bit id would not survive JavaScript's own.

export class Digits {
  /** @param {string} text */
  constructor(text) {
    this.text = text;
  }

  toString() {
    return this.text;
  }
}

/** @typedef {null | boolean | number | string | Digits | JsonArray | JsonObject} Json */
/** @typedef {Json[]} JsonArray */
/** @typedef {{[key: string]: Json}} JsonObject */

/**
 * @param {string} text
 * @returns {any}
 */
export function parse(text) {
  /** @type {(key: string, value: unknown, context?: {source?: string}) => unknown} */
  const keepDigits = (_, value, context) =>
    typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER && context?.source
      ? new Digits(context.source)
      : value;
  return JSON.parse(text, keepDigits);
}

/**
 * @param {unknown} value
 * @returns {value is JsonObject}
 */
export const isObject = (value) => typeOf(value) === "object";

/** @param {unknown} value */
export function typeOf(value) {
  if (value === null) return "null";
  if (value instanceof Digits) return "number";
  return Array.isArray(value) ? "array" : typeof value;
}

/**
 * @param {Json} value
 * @param {string} margin What starts each line: a line break and its indent, or nothing for one line.
 * @returns {string}
 */
export function stringify(value, margin = "") {
  if (value instanceof Digits) return value.text;
  if (value === null || typeof value !== "object") return JSON.stringify(value);
  const inner = margin && `${margin}  `;
  const list = Array.isArray(value);
  const members = Object.entries(value).map(
    ([key, member]) => `${inner}${list ? "" : `${JSON.stringify(key)}:${margin && " "}`}${stringify(member, inner)}`,
  );
  const body = members.length ? members.join(",") + margin : "";
  return list ? `[${body}]` : `{${body}}`;
}

/** @param {Json} value */
export const pretty = (value) => stringify(value, "\n");

/**
 * A string as itself, and anything else as JSON.
 * @param {Json} value
 */
export const plain = (value) => (typeof value === "string" ? value : stringify(value));

/**
 * A member of an object, and never one of its prototype's.
 * @template T
 * @param {Record<string, T> | undefined} object
 * @param {string} key
 */
export const own = (object, key) => (object && Object.hasOwn(object, key) ? object[key] : undefined);
