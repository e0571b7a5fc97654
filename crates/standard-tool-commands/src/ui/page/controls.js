// The editors of single values.

import { button, fill, h, newId } from "./dom.js";
import { Digits, isObject, parse, plain, pretty, repeatedKey, stringify } from "./json.js";

/** @import { Editor, Slot } from "./field.js" */
/** @import { Json } from "./json.js" */

/** With a message, the nearest field shows it. Without one, a field already says why. */
export class Unreadable extends Error {}

export const JSON_NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/;
/** The formats whose values have no line break. */
const ONE_LINE = /date|time|duration|email|hostname|ip|uri|iri|url|uuid|int|decimal|pointer/;
const FORMAT_EXAMPLES = new Map([
  ["date", "YYYY-MM-DD"],
  ["date-time", "YYYY-MM-DDThh:mm:ssZ"],
  ["time", "hh:mm:ssZ"],
]);

/**
 * A default is shown and never filled in, so that the tool can tell it from a choice.
 * @param {Slot} slot
 */
function placeholder({ shape: { schema } }) {
  if (schema.default !== undefined && schema.default !== null && schema.default !== "") {
    return `Default: ${plain(schema.default)}`.slice(0, 120);
  }
  const example = schema.examples?.[0];
  return example === undefined ? FORMAT_EXAMPLES.get(schema.format) : `Such as ${plain(example)}`.slice(0, 120);
}

/** @param {Slot} slot */
const typed = (slot) => ({
  ...slot.control,
  class: slot.shape.schema.writeOnly && "masked",
  placeholder: placeholder(slot),
  autocomplete: "off",
  autocapitalize: "off",
  spellcheck: "false",
});

/** @type {(slot: Slot) => Editor} */
export function stringEditor(slot) {
  const { schema, choices } = slot.shape;
  const initial = slot.value === undefined ? undefined : plain(slot.value);
  const options = choices.map(({ value }) => h("option", { value: plain(value) }));
  const list = options.length > 0 ? h("datalist", { id: newId() }, options) : undefined;
  /** @param {KeyboardEvent} event */
  const keydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.ctrlKey || event.metaKey) return;
    // A phone has no Shift+Enter.
    if (matchMedia("(pointer: coarse)").matches) return;
    event.preventDefault();
    control.form?.requestSubmit();
  };
  const isSecret = schema.format === "password" || schema.writeOnly === true;
  const area = () => h("textarea", { ...typed(slot), class: isSecret && "masked", rows: "1", keydown });
  /**
   * An `input` would drop the line breaks, as of a private key.
   * @param {ClipboardEvent} event
   */
  const paste = (event) => {
    const text = event.clipboardData?.getData("text/plain") ?? "";
    if (!/[\r\n]/.test(text)) return;
    event.preventDefault();
    const line = control;
    control = area();
    control.value = line.value;
    line.replaceWith(control);
    control.setRangeText(text, line.selectionStart ?? 0, line.selectionEnd ?? 0, "end");
    control.focus();
    control.dispatchEvent(new Event("input", { bubbles: true }));
  };
  const isLine = (list || isSecret || ONE_LINE.test(schema.format ?? "")) && !initial?.includes("\n");
  /** @type {HTMLInputElement | HTMLTextAreaElement} */
  let control = isLine
    ? h("input", { ...typed(slot), type: isSecret ? "password" : "text", list: list?.id, paste })
    : area();
  control.value = initial ?? "";
  // A control changes line breaks, so text that nobody edited is given back as it came.
  const shown = control.value;
  const read = () => (control.value === shown ? initial : control.value || undefined);
  return { element: h("div", {}, control, list), read };
}

/** @type {(slot: Slot) => Editor} */
export function numberEditor(slot) {
  const element = h("input", { ...typed(slot), type: "text", value: slot.value !== undefined && plain(slot.value) });
  const read = () => {
    const text = element.value.trim();
    const digits = text
      .replace(/^\+(?=[\d.])/, "")
      .replace(/^(-?)0*(?=\d)/, "$1")
      .replace(/^(-?)\./, "$10.");
    // What is no number goes as text, and the tool says what it wanted.
    return JSON_NUMBER.test(digits) ? new Digits(digits) : text || undefined;
  };
  return { element, read };
}

/** @type {(slot: Slot) => Editor} */
export function choiceEditor(slot) {
  const { choices, schema } = slot.shape;
  const current = slot.value === undefined ? undefined : stringify(slot.value);
  const settled = slot.required && choices.length === 1;
  const blank = (schema.default ?? null) === null ? "Not set" : `Default: ${plain(schema.default)}`;
  const element = h(
    "select",
    slot.control,
    !settled && h("option", { value: "" }, blank),
    choices.map(({ value, label }, index) =>
      h("option", { value: String(index), selected: stringify(value) === current }, label),
    ),
  );
  return { element, read: () => (element.value ? choices[Number(element.value)].value : undefined) };
}

/** @type {(slot: Slot) => Editor} */
export function jsonEditor(slot) {
  const element = h("textarea", {
    ...typed(slot),
    class: slot.shape.schema.writeOnly ? "code masked" : "code",
    rows: "1",
    placeholder: placeholder(slot) ?? 'Such as "text", 12 or {"key": true}',
  });
  element.value = slot.value === undefined ? "" : pretty(slot.value);
  const read = () => {
    if (!element.value.trim()) return undefined;
    const value = parse(element.value);
    const key = repeatedKey(element.value);
    if (key !== undefined) throw new Unreadable(`an object has the key ${stringify(key)} twice: remove or rename one`);
    return value;
  };
  return { element, read };
}

/** @type {WeakMap<Element, () => Promise<void>>} */
const loaders = new WeakMap();

/**
 * Reads each chosen file anew, since it may have been edited.
 * @param {HTMLElement} form
 */
export async function readFiles(form) {
  await Promise.all(Array.from(form.querySelectorAll("[type=file]"), (picker) => loaders.get(picker)?.()));
}

/** @type {(file: File) => Promise<Json>} */
function contentsOf(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onloadend = () => {
      const data = file.size === 0 ? "" : /;base64,([^,]+)$/.exec(String(reader.result))?.[1];
      if (reader.error || data === undefined) reject(reader.error);
      else resolve({ data, name: file.name, ...(file.type && { mime_type: file.type }) });
    };
    reader.readAsDataURL(file);
  });
}

/** For the file's name and the braces around it, in bytes. */
const ROOM_FOR_JSON = 512;

/** @param {number} count */
const bytes = (count) => `${count.toLocaleString("en")} bytes`;

/** @type {(slot: Slot) => Editor} */
export function fileEditor(slot) {
  let value = slot.value;
  /** Why the chosen file can't be sent, if it can't. */
  let obstacle = "";
  const chosen = h("span", { class: "hint" });
  const clear = button("Remove", () => set(undefined), { class: "quiet" });
  /** @param {Json | undefined} file */
  const set = (file) => {
    value = file;
    obstacle = "";
    clear.hidden = file === undefined;
    if (file === undefined) picker.value = "";
    fill(chosen, isObject(file) && !picker.value && plain(file.name ?? "A file from the JSON"));
  };
  /** @type {() => Promise<void>} */
  const load = async () => {
    const file = picker.files?.[0];
    if (!file) return;
    // Base64 makes four bytes of three.
    const most = Math.floor((slot.shape.form.inputLimit * 3) / 4) - ROOM_FOR_JSON;
    const contents = file.size > most ? undefined : await contentsOf(file).catch(() => undefined);
    // Another file may have been chosen meanwhile, or none.
    if (picker.files?.[0] !== file) return load();
    if (contents !== undefined) set(contents);
    else if (file.size > most) obstacle = `the file has ${bytes(file.size)}, and the limit is ${bytes(most)}`;
    else obstacle = "the file has changed since it was chosen, or could not be read: choose it again";
  };
  const change = () => {
    if (!picker.files?.[0]) return set(undefined);
    obstacle = "the file is still being read: try again in a moment";
    clear.hidden = false;
    load();
  };
  const read = () => {
    if (obstacle) throw new Unreadable(obstacle);
    return value;
  };
  /** @type {HTMLInputElement} */
  const picker = h("input", { ...slot.control, type: "file", change });
  loaders.set(picker, load);
  set(value);
  return { element: h("div", { class: "row" }, picker, chosen, clear), read };
}
