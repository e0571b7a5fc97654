// The editors of values that hold other values. Their insides are made on demand, so a schema may contain itself.

import { JSON_NUMBER, Unreadable } from "./controls.js";
import { button, fill, focusInside, h } from "./dom.js";
import { Digits, isObject, own, plain, stringify, typeOf } from "./json.js";
import { shapeOf } from "./shape.js";

/** @import { Editor, Field, Slot } from "./field.js" */
/** @import { Json } from "./json.js" */
/** @import { Shape } from "./shape.js" */

/** Required objects are opened this deep before one has to be asked for. */
const OPEN_DEPTH = 3;

/**
 * A member of a list or a map is there because somebody added it, so a blank one is neither left out nor guessed.
 * @type {(member: Field) => Json}
 */
function readMember(member) {
  const value = member.read();
  return value === undefined ? member.refuse("this is blank: give it a value, or remove it") : value;
}

/** @type {(slot: Slot) => Editor} */
export function objectEditor(slot) {
  const element = h("div");
  /** @type {Editor | undefined} */
  let inside;
  const add = button("Add", () => open(undefined, 0, true), { class: "add", "aria-label": `Add ${slot.name}` });
  const close = () => {
    inside = undefined;
    fill(element, add);
    add.focus();
  };
  /** @type {(value: Json | undefined, depth: number, focus?: boolean) => void} */
  const open = (value, depth, focus) => {
    inside = fieldsEditor({ ...slot, value, depth });
    const remove = !slot.required && button(`Remove ${slot.name}`, close, { class: "quiet" });
    inside.element.append(remove || "");
    fill(element, inside.element);
    if (focus) focusInside(element);
  };
  if (slot.value !== undefined || (slot.required && slot.depth < OPEN_DEPTH)) open(slot.value, slot.depth + 1);
  else fill(element, add);
  return { element, read: () => inside?.read(), child: (step) => inside?.child?.(step) };
}

/** @type {(slot: Slot) => Editor} */
function fieldsEditor({ shape: { contents, form }, name, value, depth, makers: { field } }) {
  const given = isObject(value) ? value : {};
  const required = new Set(contents.required);
  const names = [...new Set([...Object.keys(contents.fields ?? {}), ...required])];
  const fields = new Map(
    [...names.filter((key) => required.has(key)), ...names.filter((key) => !required.has(key))].map((key) => {
      const shape = shapeOf(own(contents.fields, key), form);
      return [key, field({ shape, name: key, value: own(given, key), required: required.has(key), depth })];
    }),
  );

  const isMap = contents.entry !== undefined;
  const shape = shapeOf(contents.entry, form);
  /** @type {Map<Field, HTMLInputElement>} */
  const keys = new Map();
  /** @type {Field | undefined} The entry that was last refused for its key, which a change to another may mend. */
  let repeated;
  /** @type {Make} */
  const make = (remove, [key, value] = ["", undefined]) => {
    const input = () => {
      entry.rename(lead.value || "Value");
      repeated?.clear();
    };
    /** @type {HTMLInputElement} */
    const lead = h("input", { class: "key", "aria-label": "Key", placeholder: "Key", value: key, input });
    const slot = { shape, name: key || "Value", value, required: true, depth };
    const entry = field(slot, { member: true, actions: [remove], lead });
    keys.set(entry, lead);
    return entry;
  };
  const entries = members(isMap ? "Add entry" : undefined, name, make, { changed: () => repeated?.clear() });
  for (const entry of Object.entries(given)) if (!fields.has(entry[0])) entries.add(entry);
  /** @param {Field} entry */
  const keyOf = (entry) => keys.get(entry)?.value ?? "";

  const read = () => {
    /** @type {Map<string, Json>} */
    const all = new Map();
    for (const [key, one] of fields) {
      const member = one.read();
      if (member !== undefined) all.set(key, member);
    }
    for (const entry of entries.fields) {
      const key = keyOf(entry);
      if (key === "" && entry.read() === undefined) continue;
      // A key that is empty can still come from the JSON view.
      if (key === "" && !Object.hasOwn(given, "")) entry.refuse("this has no key: give it one, or remove it");
      if (all.has(key)) {
        repeated = entry;
        entry.refuse(`the key ${stringify(key)} is used twice: change or remove one`);
      }
      all.set(key, readMember(entry));
    }
    return Object.fromEntries(all);
  };
  const none = fields.size === 0 && !isMap && h("p", { class: "hint" }, "Nothing to fill in.");
  const element = h(
    "div",
    { class: "nest" },
    [...fields.values()].map((one) => one.element),
    none,
    entries.element,
  );
  return { element, read, child: (step) => fields.get(`${step}`) ?? entries.fields.find((one) => keyOf(one) === step) };
}

/** @type {(slot: Slot) => Editor} */
export function arrayEditor({ shape: { schema, contents, form }, name, value, required, depth, makers: { field } }) {
  const leading = contents.slots ?? [];
  const most = contents.item === undefined ? leading.length : (schema.maxItems ?? Number.POSITIVE_INFINITY);
  /** @param {number} index */
  const shapeAt = (index) => shapeOf(leading[index] ?? contents.item, form);
  /** @type {Make} */
  const make = (remove, initial) => {
    const shape = shapeAt(items.fields.length);
    const slot = { shape, name, value: initial?.[1], required: true, depth: initial ? depth + 1 : 0 };
    return field(slot, { member: true, actions: [remove] });
  };
  /**
   * In a tuple a place has a type, so the members that move up get the editors of their new places.
   * @param {number} index
   */
  const remove = (index) => {
    if (index >= leading.length) return items.drop(index, 1);
    const later = items.fields.slice(index + 1).map((item) => item.read());
    items.drop(index, later.length + 1);
    for (const member of later) items.add(["", asTyped(member, shapeAt(items.fields.length))]);
  };
  /** @type {(fields: Field[], add: HTMLElement) => void} */
  const changed = (fields, add) => {
    for (const [index, item] of fields.entries()) item.rename(`${name}.${index}`);
    add.hidden = fields.length >= most;
  };
  const items = members("Add item", name, make, { changed, remove });

  /** @type {Set<Field>} The items that nobody asked for. */
  const offered = new Set();
  if (Array.isArray(value)) for (const item of value) items.add(["", item]);
  else if (required && depth < OPEN_DEPTH) {
    // What must be there anyway is a tuple's members, or a first item.
    const least = Math.min(schema.minItems ?? 0, Math.max(leading.length, 1));
    while (items.fields.length < least) offered.add(items.add(["", undefined]));
  }

  const read = () => {
    const last = items.fields.findLastIndex((item) => !offered.has(item) || item.read() !== undefined);
    const list = items.fields.slice(0, last + 1).map(readMember);
    return list.length > 0 || required || Array.isArray(value) ? list : undefined;
  };
  return { element: items.element, read, child: (step) => items.fields[Number(step)] };
}

/**
 * What the text of a value would mean if it were typed into the editor of a shape.
 * @type {(value: Json | undefined, shape: Shape) => Json | undefined}
 */
function asTyped(value, { kind }) {
  if (value === undefined) return undefined;
  if (kind === "string" && typeOf(value) === "number") return plain(value);
  if (kind === "number" && typeof value === "string" && JSON_NUMBER.test(value)) return new Digits(value);
  return value;
}

/** @typedef {(remove: HTMLElement, initial?: [string, Json | undefined]) => Field} Make */

/**
 * Fields that are added and removed by hand.
 * @param {string | undefined} label Of the button that adds one, if there is to be one.
 * @param {string} owner
 * @param {Make} make
 * @param {{changed: (fields: Field[], add: HTMLElement) => void, remove?: (index: number) => void}} hooks
 */
function members(label, owner, make, { changed, remove }) {
  /** @type {Field[]} */
  const fields = [];
  const list = h("div", { class: "members" });
  /** @type {(index: number, count: number) => void} */
  const drop = (index, count) => {
    for (const member of fields.splice(index, count)) member.element.remove();
    changed(fields, more);
  };
  /** @param {[string, Json | undefined]} [initial] */
  const add = (initial) => {
    const click = () => {
      try {
        const index = fields.indexOf(member);
        if (remove) remove(index);
        else drop(index, 1);
        more.focus();
      } catch (error) {
        // A member that would have to move now says what is wrong with it.
        if (!(error instanceof Unreadable)) throw error;
      }
    };
    const member = make(button("Remove", click, { class: "quiet" }), initial);
    fields.push(member);
    list.append(member.element);
    changed(fields, more);
    return member;
  };
  const more = button(label ?? "", () => focusInside(add().element), {
    class: "add",
    hidden: !label,
    "aria-label": `${label} to ${owner}`,
  });
  return { element: h("div", { class: "list" }, list, more), fields, add, drop };
}
