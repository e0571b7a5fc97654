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

/** @typedef {(value: number, written: string) => boolean} Test */

/** @type {Test} */
const isRespelt = (value, written) => String(value) !== written;

/** @type {Test} */
export const isHuge = (value) => Math.abs(value) > Number.MAX_SAFE_INTEGER;

/**
 * @param {string} text
 * @param {Test} staysAsWritten Which numbers become `Digits`.
 * @returns {any}
 */
export function parse(text, staysAsWritten = isRespelt) {
  /** @type {(key: string, value: unknown, context?: {source?: string}) => unknown} */
  const keepDigits = (_, value, context) =>
    typeof value === "number" && context?.source && staysAsWritten(value, context.source)
      ? new Digits(context.source)
      : value;
  return JSON.parse(text, keepDigits);
}

/**
 * The first key that an object has twice, in text that is valid JSON. Parsing keeps only its last value.
 * @param {string} text
 */
export function repeatedKey(text) {
  /** @type {Set<string>[]} */
  const open = [];
  for (const [token, string, colon] of text.matchAll(/("[^"\\]*(?:\\.[^"\\]*)*")\s*(:?)|[{}]/g)) {
    if (token === "{") open.push(new Set());
    else if (token === "}") open.pop();
    else if (colon) {
      /** @type {string} */
      const key = JSON.parse(string);
      if (open.at(-1)?.has(key)) return key;
      open.at(-1)?.add(key);
    }
  }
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
