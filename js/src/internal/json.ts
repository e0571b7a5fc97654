/** A value that `JSON.stringify` writes as this text. TypeScript has no declaration of it yet. */
export const rawJson = (text: string) => (JSON as unknown as { rawJSON(text: string): unknown }).rawJSON(text);

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Whether a spread copies all of a value, as it doesn't of a class's instance. */
export function isPlainObject(value: unknown): value is Record<string, unknown> {
  return isRecord(value) && Object.getPrototypeOf(Object.getPrototypeOf(value) ?? Object.prototype) === null;
}

/** JSON text without a replacer, which is several times quicker. Nothing if that fails, as it does on a BigInt. */
export function stringifyPlain(value: unknown): string | undefined {
  try {
    return JSON.stringify(value) ?? "null";
  } catch {
    return undefined;
  }
}

/** JSON text in which a BigInt keeps every digit, and whether there was one. */
export function stringify(value: unknown): { text: string; hasBigInt: boolean } {
  const plain = stringifyPlain(value);
  if (plain !== undefined) return { text: plain, hasBigInt: false };
  let hasBigInt = false;
  const text = JSON.stringify(value, (_, item) => {
    if (typeof item !== "bigint") return item;
    hasBigInt = true;
    return rawJson(String(item));
  });
  return { text: text ?? "null", hasBigInt };
}

/** What a model reads of a value: a string as itself, and anything else as JSON. */
export function toText(value: unknown): string {
  return typeof value === "string" ? value : stringify(value).text;
}

/**
 * The value as plain data for a framework, since Genkit turns a Date into `{}`. One that holds a BigInt, which they
 * all throw on or round, stays JSON text.
 */
export function toFrameworkValue(value: unknown): unknown {
  const { text, hasBigInt } = stringify(value);
  return hasBigInt ? text : JSON.parse(text);
}

/** The value as plain data, which `JSON.stringify` writes with every digit of a BigInt. */
export function toWireValue(value: unknown): unknown {
  const { text, hasBigInt } = stringify(value);
  if (!hasBigInt) return JSON.parse(text);
  return JSON.parse(text, (_, item, parsed?: { source: string }) =>
    parsed && Number.isInteger(item) && !Number.isSafeInteger(item) ? rawJson(parsed.source) : item,
  );
}
