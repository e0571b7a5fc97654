// The editors of values that hold other values. Their insides are made on demand, so a schema may contain itself.

import { button, fill, focusInside, h, newId } from "./dom.js";
import { editorFor, field } from "./field.js";
import { isObject, own, plain, stringify } from "./json.js";
import { fits, hint, shapeOf, tags } from "./shape.js";

/** @import { Editor, Field, Slot } from "./field.js" */
/** @import { Json } from "./json.js" */
/** @import { Shape } from "./shape.js" */

/** Required objects are opened this deep before one has to be asked for. */
const OPEN_DEPTH = 3;
const BLANKS = new Map(Object.entries({ string: "", object: {}, array: [] }));

/**
 * A member of a list or a map is there because somebody added it, so even a blank one has a value.
 * @type {(member: Field, shape: Shape) => Json}
 */
function readMember(member, shape) {
  const value = member.read();
  return value === undefined ? (BLANKS.get((shape.options[0] ?? shape).kind) ?? null) : value;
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
function fieldsEditor({ shape: { contents, form }, name, value, depth }) {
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
  const entries = members(isMap ? "Add entry" : undefined, name, (remove, [key, value] = ["", undefined]) => {
    const input = () => entry.rename(lead.value || "Value");
    /** @type {HTMLInputElement} */
    const lead = h("input", { class: "key", "aria-label": "Key", placeholder: "Key", value: key, input });
    const slot = { shape, name: key || "Value", value, required: true, depth };
    const entry = field(slot, { member: true, actions: [remove], lead });
    keys.set(entry, lead);
    return entry;
  });
  for (const entry of Object.entries(given)) if (!fields.has(entry[0])) entries.add(entry);
  /** @param {Field} entry */
  const keyOf = (entry) => keys.get(entry)?.value ?? "";

  const read = () => {
    const all = [
      ...[...fields].map(([key, one]) => [key, one.read()]),
      ...entries.fields
        .filter((entry) => keyOf(entry) !== "" || entry.read() !== undefined)
        .map((entry) => [keyOf(entry), readMember(entry, shape)]),
    ];
    return Object.fromEntries(all.filter(([, member]) => member !== undefined));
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
export function arrayEditor({ shape: { schema, contents, form }, name, value, required, depth }) {
  const leading = contents.slots ?? [];
  /** @type {Map<Field, Shape>} */
  const shapes = new Map();
  const most = contents.item === undefined ? leading.length : (schema.maxItems ?? Number.POSITIVE_INFINITY);
  const items = members(
    "Add item",
    name,
    (remove, initial) => {
      const shape = shapeOf(leading[items.fields.length] ?? contents.item, form);
      const slot = { shape, name, value: initial?.[1], required: true, depth: initial ? depth + 1 : 0 };
      const item = field(slot, { member: true, actions: [remove] });
      shapes.set(item, shape);
      return item;
    },
    (fields, add) => {
      for (const [index, item] of fields.entries()) item.rename(`${name}.${index}`);
      add.hidden = fields.length >= most;
    },
  );
  if (Array.isArray(value)) for (const item of value) items.add(["", item]);
  else if (required && depth < OPEN_DEPTH) {
    // What must be there anyway is a tuple's members, or a first item.
    const least = Math.min(schema.minItems ?? 0, Math.max(leading.length, 1));
    while (items.fields.length < least) items.add(["", undefined]);
  }

  const read = () => {
    const list = [...shapes].filter(([item]) => items.fields.includes(item)).map(([item, it]) => readMember(item, it));
    return list.length > 0 || required || Array.isArray(value) ? list : undefined;
  };
  return { element: items.element, read, child: (step) => items.fields[Number(step)] };
}

/**
 * Fields that are added and removed by hand.
 * @param {string | undefined} label Of the button that adds one, if there is to be one.
 * @param {string} owner
 * @param {(remove: HTMLElement, initial?: [string, Json | undefined]) => Field} make
 * @param {(fields: Field[], add: HTMLElement) => void} [changed]
 */
function members(label, owner, make, changed) {
  /** @type {Field[]} */
  const fields = [];
  const list = h("div", { class: "members" });
  /** @param {[string, Json | undefined]} [initial] */
  const add = (initial) => {
    const remove = () => {
      fields.splice(fields.indexOf(member), 1);
      member.element.remove();
      changed?.(fields, more);
      more.focus();
    };
    const member = make(button("Remove", remove, { class: "quiet" }), initial);
    fields.push(member);
    list.append(member.element);
    changed?.(fields, more);
    return member;
  };
  const more = button(label ?? "", () => focusInside(add().element), {
    class: "add",
    hidden: !label,
    "aria-label": `${label} to ${owner}`,
  });
  return { element: h("div", { class: "list" }, list, more), fields, add };
}

/** @type {(slot: Slot) => Editor} */
export function unionEditor(slot) {
  const { options } = slot.shape;
  const holder = h("div", { class: "branch" });
  /** @type {Editor | undefined} */
  let inside;
  /** @type {(index: number, value?: Json) => void} */
  const choose = (index, value) => {
    const control = { id: newId(), "aria-label": `${slot.name} value` };
    inside =
      index < 0 ? undefined : editorFor({ ...slot, shape: options[index], value, required: true, depth: 0, control });
    fill(holder, inside?.element);
  };
  /** @type {HTMLSelectElement} */
  const select = h(
    "select",
    { ...slot.control, change: () => choose(select.selectedIndex - 1) },
    h("option", { value: "" }, slot.required ? "Choose a kind" : "Not set"),
    options.map((option, index) => h("option", { value: String(index) }, optionLabel(option))),
  );
  if (slot.value !== undefined) {
    select.selectedIndex = bestOption(options, slot.value) + 1;
    choose(select.selectedIndex - 1, slot.value);
  } else if (slot.required && options[0].kind === "string") {
    // "Text, or something more elaborate" nearly always means text.
    select.selectedIndex = 1;
    choose(0);
  }
  let chosenByHand = false;
  select.addEventListener("change", () => {
    chosenByHand = true;
  });
  const read = () => {
    const value = inside?.read();
    return value === undefined && chosenByHand ? BLANKS.get(options[select.selectedIndex - 1]?.kind) : value;
  };
  return { element: h("div", {}, select, holder), read, child: (step) => inside?.child?.(step) };
}

/** @param {Shape} shape */
function optionLabel(shape) {
  const { kind, schema, choices } = shape;
  const tag = tags(shape).map(({ value }) => plain(value));
  const name = schema.title ?? schema.name;
  const contents = kind === "choice" ? choices.map(({ label }) => label) : Object.keys(shape.contents.fields ?? {});
  const some = contents.slice(0, 4).join(", ") + (contents.length > 4 ? ", …" : "");
  if (tag.length > 0) return name ? `${name} (${tag[0]})` : tag[0];
  return name ?? (some || hint(shape));
}

/**
 * The branch that a value most likely belongs to. Any that fits would keep it whole.
 * @type {(options: Shape[], value: Json) => number}
 */
function bestOption(options, value) {
  const scores = options.map((option) => {
    if (!fits(option, value)) return Number.NEGATIVE_INFINITY;
    if (!isObject(value)) return option.kind === "any" ? -1 : 0;
    const strangers = Object.keys(value).filter((key) => own(option.contents.fields, key) === undefined);
    const wrongTags = tags(option).filter((tag) => stringify(own(value, tag.name) ?? null) !== stringify(tag.value));
    return -strangers.length - 100 * wrongTags.length;
  });
  return scores.indexOf(Math.max(...scores));
}
