// A field is a label, an editor and the issues beside it. An untouched one has no value, and is left out of the call.

import { arrayEditor, objectEditor } from "./containers.js";
import { choiceEditor, fileEditor, jsonEditor, numberEditor, stringEditor, Unreadable } from "./controls.js";
import { button, fill, focusInside, h, newId } from "./dom.js";
import { isObject, stringify } from "./json.js";
import { prose } from "./prose.js";
import { fits, hint } from "./shape.js";
import { unionEditor } from "./union.js";

/** @import { Issue } from "./api.js" */
/** @import { Json } from "./json.js" */
/** @import { Shape } from "./shape.js" */

/**
 * What an editor is made from.
 * @typedef {object} Slot
 * @property {Shape} shape
 * @property {string} name
 * @property {Json | undefined} value
 * @property {boolean} required
 * @property {number} depth How many objects were opened above it without being asked for.
 * @property {import("./dom.js").Attributes} control What ties a control to its label.
 * @property {{field: typeof field, editorFor: typeof editorFor}} makers For the values inside it.
 */

/**
 * @typedef {object} Editor
 * @property {HTMLElement} element
 * @property {() => Json | undefined} read Throws `Unreadable` if what was typed can't be sent.
 * @property {(step: string | number) => Field | undefined} [child]
 */

/**
 * @typedef {object} Field
 * @property {HTMLElement} element
 * @property {() => Json | undefined} read
 * @property {(issue: Issue) => void} report Shows an issue beside the innermost field on its path.
 * @property {(message: string) => never} refuse Shows why the field can't be sent, and throws `Unreadable`.
 * @property {() => void} clear Takes its own messages away.
 * @property {(name: string) => void} rename
 */

const EDITORS = {
  any: jsonEditor,
  array: arrayEditor,
  choice: choiceEditor,
  file: fileEditor,
  number: numberEditor,
  object: objectEditor,
  string: stringEditor,
  union: unionEditor,
};

/** @type {(slot: Slot) => Editor} */
function editorFor(slot) {
  const shown = slot.value === undefined || fits(slot.shape, slot.value);
  return EDITORS[shown ? slot.shape.kind : "any"](slot);
}

/** @param {Pick<Shape, "kind" | "schema">} shape */
const mayBeEmptyText = ({ kind, schema }) => kind === "string" && !schema.minLength && !schema.format;

/**
 * The values that a blank editor can't tell from "left out", and that have a switch instead.
 * @type {(shape: Shape, required: boolean, member: boolean) => [string, Json][]}
 */
function deliberateValues({ kind, schema, contents, nullable, options }, required, member) {
  /** @type {[string, Json][]} */
  const values = nullable ? [["null", null]] : [];
  if ([{ kind, schema }, ...options].some(mayBeEmptyText)) values.unshift(["empty", ""]);
  if (kind === "array" && !schema.minItems && (member || !required)) values.unshift(["empty", []]);
  if (kind === "object" && member && !contents.required?.length) values.unshift(["empty", {}]);
  return values;
}

/**
 * @param {Omit<Slot, "control" | "makers">} slot
 * @param {{bare?: boolean, member?: boolean, actions?: HTMLElement[], lead?: HTMLElement}} look `bare` has no label,
 *   and `member` is one item or entry of a container.
 * @returns {Field}
 */
export function field(slot, { bare = false, member = false, actions = [], lead } = {}) {
  const { shape, name, required } = slot;
  const id = newId();
  const issues = h("div", { class: "issues", id: `${id}-issues` });
  const label = h("label", { for: id, id: `${id}-label` }, name);
  const description = !bare && !member && shape.schema.description;
  const control = {
    id,
    "aria-label": bare && "Arguments",
    "aria-describedby": `${id}-issues ${id}-about`,
    "aria-required": required && "true",
  };

  const deliberate = bare ? [] : deliberateValues(shape, required, member);
  let forced = deliberate.findIndex(
    ([, value]) => slot.value !== undefined && stringify(value) === stringify(slot.value),
  );
  const editor = editorFor({
    ...slot,
    value: forced < 0 ? slot.value : undefined,
    control,
    makers: { field, editorFor },
  });
  const standIn = h("div", { class: "stand-in" });
  const switches = deliberate.map(([word], index) => {
    const toggle = () => {
      forced = forced === index ? -1 : index;
      showForced();
    };
    return button(word, toggle, { class: "switch", title: `Send ${word === "null" ? word : "an empty value"}` });
  });
  const showForced = () => {
    for (const [index, one] of switches.entries()) one.ariaPressed = String(index === forced);
    editor.element.hidden = forced >= 0;
    standIn.hidden = forced < 0;
    standIn.textContent = forced < 0 ? "" : stringify(deliberate[forced][1]);
  };
  showForced();

  const type = hint(shape);
  const head = h(
    "div",
    { class: "head" },
    lead ?? label,
    required && !member && h("span", { class: "required" }, "required"),
    h("span", { class: "hint", title: type }, type),
    switches,
    actions,
  );
  const clear = () => {
    fill(issues);
    element.querySelector(`#${id}`)?.removeAttribute("aria-invalid");
  };
  // A message is about the value as it was. Typing changes that, and so does each button outside a description.
  /** @param {{target: Element}} event */
  const click = ({ target }) => {
    if (target.closest("button") && !target.closest(".prose")) clear();
  };
  const isGroup = !bare && ["object", "array", "union"].includes(shape.kind);
  /** @type {HTMLElement} */
  const element = h(
    "div",
    { class: "field", role: isGroup && "group", "aria-labelledby": isGroup && label.id, input: clear, click },
    !bare && head,
    lead && h("span", { hidden: true }, label),
    description && prose(description, { id: `${id}-about` }),
    editor.element,
    standIn,
    issues,
  );

  /** @param {Issue} issue */
  const report = ({ message, path }) => {
    const inner = path.length > 0 && forced < 0 && editor.child?.(path[0]);
    if (inner) return inner.report({ message, path: path.slice(1) });
    issues.append(h("p", {}, path.length > 0 ? `${path.join(".")}: ${message}` : message));
    element.querySelector(`#${id}`)?.setAttribute("aria-invalid", "true");
  };
  /** @type {Field["refuse"]} */
  const refuse = (message) => {
    report({ message, path: [] });
    throw new Unreadable();
  };
  const read = () => {
    try {
      if (forced >= 0) return deliberate[forced][1];
      const value = editor.read();
      const isUntouched = slot.value === undefined && !element.querySelector(".switch[aria-pressed=true]");
      return member && ["object", "array"].includes(shape.kind) && isUntouched && isHollow(value) ? undefined : value;
    } catch (error) {
      if (error instanceof SyntaxError) refuse(`not valid JSON: ${error.message}`);
      if (error instanceof Unreadable && error.message) refuse(error.message);
      throw error;
    }
  };
  return { element, read, report, refuse, clear, rename: (name) => fill(label, name) };
}

/**
 * Whether a value is only lists and objects, with nothing in them.
 * @type {(value: Json | undefined) => boolean}
 */
const isHollow = (value) => (Array.isArray(value) || isObject(value)) && Object.values(value).every(isHollow);

/** @param {HTMLElement} form */
export function clearIssues(form) {
  for (const issues of form.querySelectorAll(".issues")) fill(issues);
  for (const control of form.querySelectorAll("[aria-invalid]")) control.removeAttribute("aria-invalid");
}

/** @param {HTMLElement} form */
export function focusFirstIssue(form) {
  const owner = form.querySelector(".issues:not(:empty)")?.parentElement;
  if (!owner) return;
  focusInside(owner);
  owner.scrollIntoView({ block: "nearest" });
}
