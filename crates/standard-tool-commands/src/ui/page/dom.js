// Elements are only ever made here, and strings only ever become text nodes. The page's security policy forbids the rest.

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | boolean | undefined | ((event: any) => void)>} Attributes */

/**
 * Makes an element. A function among the attributes listens to the event of that name.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {...(Child | Child[])} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== undefined && value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  fill(element, ...children);
  return element;
}

/**
 * @param {Element} element
 * @param {...(Child | Child[])} children
 */
export function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat()) if (child) element.append(child);
}

/**
 * @param {string} label
 * @param {() => void} click
 * @param {Attributes} attributes
 */
export const button = (label, click, attributes = {}) => h("button", { type: "button", click, ...attributes }, label);

/**
 * One intent is one action: this stops the later clicks of a double click, and the repeats of a held key.
 * @param {HTMLElement} element
 * @param {string} selector The buttons that act.
 */
export function ignoreRepeats(element, selector) {
  /** @param {Event} event */
  const stop = (event) => {
    event.preventDefault();
    event.stopPropagation();
  };
  /** @param {Event} event */
  const acts = ({ target }) => target instanceof Element && target.matches(selector);
  element.addEventListener("click", (event) => event.detail > 1 && acts(event) && stop(event), true);
  element.addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && stop(event), true);
}

let serial = 0;
export const newId = () => `id${++serial}`;

/** @param {Element} element */
export function focusInside(element) {
  const control = element.querySelector("input, select, textarea") ?? element.querySelector("button");
  if (control instanceof HTMLElement) control.focus();
}

/**
 * A row of tabs that the arrow keys move through.
 * @param {string} label
 * @param {string[]} names
 * @param {(index: number) => boolean | undefined} choose Gives false to stay on the current tab.
 * @param {string} look
 */
export function tabs(label, names, choose, look = "segments") {
  let current = 0;
  const buttons = names.map((name, index) => button(name, () => select(index), { role: "tab" }));
  const mark = () => {
    for (const [index, tab] of buttons.entries()) {
      tab.ariaSelected = String(index === current);
      tab.tabIndex = index === current ? 0 : -1;
    }
  };
  /** @param {number} index */
  const select = (index) => {
    if (index === current || choose(index) === false) return;
    current = index;
    mark();
    buttons[index].focus();
  };
  /** @param {KeyboardEvent} event */
  const keydown = (event) => {
    const step = { ArrowRight: 1, ArrowLeft: names.length - 1 }[event.key];
    if (step) select((current + step) % names.length);
  };
  mark();
  return h("div", { role: "tablist", "aria-label": label, class: look, keydown }, buttons);
}

/**
 * @param {string} title
 * @param {string} message
 * @param {() => void} [retry]
 */
export function notice(title, message, retry) {
  const again = retry && button("Try again", retry, { class: "quiet" });
  return h("div", { class: "notice", role: "alert" }, h("strong", {}, title), h("p", {}, message), again);
}

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/** @param {() => string} text */
export function copyButton(text) {
  const copy = button("Copy", async () => {
    await navigator.clipboard.writeText(text());
    copy.textContent = "Copied";
    setTimeout(() => fill(copy, "Copy"), 1500);
  });
  // A browser has no clipboard for a page that came over plain HTTP from another machine.
  copy.hidden = !navigator.clipboard;
  return copy;
}
