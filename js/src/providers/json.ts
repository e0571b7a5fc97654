// JSON text to and from Rust. No integer is changed on the way, or passes for exact when it is not.

import { rawJson, stringify, stringifyPlain } from "../internal/json.ts";

/** An integer beyond 2^53 has 16 digits or more. Most texts have none, and can go without a replacer or reviver. */
const LONG_NUMBER = /\d{16}/;

const isUnsafe = (value: unknown): value is number => Number.isInteger(value) && !Number.isSafeInteger(value);

/** What a tool wrote or says of itself. Half a surrogate pair, as `slice` leaves, becomes U+FFFD: Rust has none. */
export function writeText(value: unknown): string {
  // `JSON.stringify` escapes a surrogate only if it is alone. An escaped backslash is matched to be passed over.
  const { text } = stringify(value);
  if (!text.includes("\\ud")) return text;
  return text.replace(/\\\\|\\ud[89a-f][0-9a-f]{2}/g, (found) => (found === "\\\\" ? found : "\ufffd"));
}

/**
 * What a model sent. A number beyond 2^53 may have been rounded by whoever parsed it, so it goes as a float, which
 * Rust refuses where an integer is wanted.
 */
export function writeSent(value: unknown): string {
  const plain = stringifyPlain(value);
  if (plain !== undefined && !LONG_NUMBER.test(plain)) return plain;
  const text = JSON.stringify(value, (_, item) => {
    if (typeof item === "bigint") return rawJson(String(item));
    return isUnsafe(item) ? rawJson(item.toExponential()) : item;
  });
  return text ?? "null";
}

/** The same, for what may be JSON text already. */
export function writeBody(body: unknown): string {
  return typeof body === "string" ? body : writeSent(body);
}

/** For a tool. An integer that a number would change becomes a BigInt. */
export function readValue<T>(text: string): T {
  return read(text, BigInt);
}

/** For an SDK, which throws on a BigInt. Such an integer becomes raw JSON, which it writes with every digit. */
export function readWire<T>(text: string): T {
  return read(text, rawJson);
}

function read<T>(text: string, keep: (digits: string) => unknown): T {
  if (!LONG_NUMBER.test(text)) return JSON.parse(text);
  return JSON.parse(text, (_, item, parsed?: { source: string }) => {
    const digits = parsed?.source ?? "";
    return isUnsafe(item) && /^-?\d+$/.test(digits) && digits !== String(item) ? keep(digits) : item;
  });
}
