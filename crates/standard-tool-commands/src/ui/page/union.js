// The editor of a union: a menu of its branches, then the chosen branch's own editor.

import { Unreadable } from "./controls.js";
import { fill, h, newId } from "./dom.js";
import { isObject, own, plain, stringify } from "./json.js";
import { gist } from "./prose.js";
import { fits, hint, shapeOf, tags } from "./shape.js";

/** @import { Editor, Slot } from "./field.js" */
/** @import { Json } from "./json.js" */
/** @import { Shape } from "./shape.js" */

/** How many fields or values a label names. */
const NAMED = 4;

/** @type {(slot: Slot) => Editor} */
export function unionEditor(slot) {
  const { options } = slot.shape;
  const holder = h("div", { class: "branch" });
  /** @type {Editor | undefined} */
  let inside;
  /** @type {(option: Shape | undefined, value?: Json) => void} */
  const choose = (option, value) => {
    const control = { id: newId(), "aria-label": `${slot.name} value` };
    inside = option && slot.makers.editorFor({ ...slot, shape: option, value, required: true, depth: 0, control });
    fill(holder, inside?.element);
  };
  let isChosen = false;
  const change = () => {
    isChosen = true;
    /** @type {Shape | undefined} */
    const option = options[select.selectedIndex - 1];
    choose(option, option && tagsToSend(option, options));
  };
  /** @type {HTMLSelectElement} */
  const select = h(
    "select",
    { ...slot.control, change },
    h("option", { value: "" }, slot.required ? "Choose a kind" : "Not set"),
    labelsOf(options).map((label, index) => h("option", { value: String(index) }, label)),
  );
  if (slot.value !== undefined) {
    const index = bestOption(options, slot.value);
    select.selectedIndex = index + 1;
    choose(options[index], slot.value);
  } else if (slot.required && options[0].kind === "string") {
    // "Text, or something more elaborate" nearly always means text.
    select.selectedIndex = 1;
    choose(options[0]);
  }
  const read = () => {
    const value = inside?.read();
    if (inside && isChosen && value === undefined)
      throw new Unreadable("this is blank: give it a value, or choose no kind");
    return value;
  };
  return { element: h("div", {}, select, holder), read, child: (step) => inside?.child?.(step) };
}

/** @type {(shape: Shape) => [string, Shape][]} */
const fieldsOf = ({ contents, form }) =>
  Object.entries(contents.fields ?? {}).map(([name, index]) => [name, shapeOf(index, form)]);

/**
 * The fields that tell the tool which branch was chosen. They are filled in even if they have a default, since the
 * tool would else take the first branch that fits. A lone `{"force": {"const": true}}` is not among them.
 * @type {(option: Shape, options: Shape[]) => Json | undefined}
 */
function tagsToSend(option, options) {
  /** @type {[string, Json][]} */
  const sent = [];
  for (const [name, shape] of fieldsOf(option)) {
    if (shape.kind !== "choice") continue;
    const isDefault = shape.schema.default !== undefined && fits(shape, shape.schema.default);
    const isSole = shape.choices.length === 1;
    /** @param {Shape} other */
    const excludes = ({ contents, form }) => {
      const theirs = shapeOf(own(contents.fields, name), form);
      return theirs.kind === "choice" && !theirs.choices.some(({ value }) => fits(shape, value));
    };
    if (isSole && (isDefault || options.some(excludes))) sent.push([name, shape.choices[0].value]);
    else if (isDefault && options.some(excludes)) sent.push([name, shape.schema.default]);
  }
  return sent.length > 0 ? Object.fromEntries(sent) : undefined;
}

/** @param {string[]} words */
const some = (words) => words.slice(0, NAMED).join(", ") + (words.length > NAMED ? ", …" : "");

/**
 * A label for each branch. Those that would read the same say more, until no two do.
 * @param {Shape[]} options
 */
function labelsOf(options) {
  const labels = options.map(shortLabel);
  /** @type {((option: Shape, alike: Shape[]) => string)[]} */
  const details = [
    differences,
    (option) => gist(option.schema.description ?? "").slice(0, 60),
    (option, alike) => `${alike.indexOf(option) + 1} of ${alike.length}`,
  ];
  for (const detail of details) {
    for (const indexes of Map.groupBy(labels.keys(), (index) => labels[index]).values()) {
      const alike = indexes.map((index) => options[index]);
      const additions = alike.map((option) => detail(option, alike));
      if (new Set(additions).size === 1) continue;
      for (const [at, index] of indexes.entries()) labels[index] += additions[at] && ` (${additions[at]})`;
    }
  }
  return labels;
}

/** @param {Shape} shape */
function shortLabel(shape) {
  const [tag] = tags(shape);
  const name = shape.schema.title ?? shape.schema.name;
  if (tag) return name ? `${name} (${plain(tag.value)})` : plain(tag.value);
  return name ?? (some(Object.keys(shape.contents.fields ?? {})) || typeLabel(shape));
}

/** @param {Shape} shape */
const typeLabel = (shape) => (shape.kind === "choice" ? some(shape.choices.map(({ label }) => label)) : hint(shape));

/**
 * What a branch has that not all the others have.
 * @type {(option: Shape, alike: Shape[]) => string}
 */
function differences(option, alike) {
  const others = alike.map(traits);
  return some(traits(option).filter((trait) => !others.every((theirs) => theirs.includes(trait))));
}

/** @type {(shape: Shape) => string[]} */
function traits(shape) {
  const { required = [], slots = [], item, entry } = shape.contents;
  const inside = [...slots, item, entry].filter((index) => index !== undefined);
  return [
    typeLabel(shape),
    ...fieldsOf(shape).map(([name, field]) => `${name}: ${typeLabel(field)}`),
    ...required.map((name) => `needs ${name}`),
    `of ${some(inside.map((index) => shortLabel(shapeOf(index, shape.form)))) || "nothing else"}`,
  ];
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
