// The searchable list of tools. It is one stop for the Tab key, and the arrow keys move within it.

import * as api from "./api.js";
import { fill, h, notice } from "./dom.js";
import { gist } from "./prose.js";

/** @import { Catalog, Tool } from "./api.js" */

/** How many tools that lack some word may stand before those that have them all. */
const MOST_LOOSE = 5;

/** @param {Tool} tool */
export const addressOf = (tool) => `#${encodeURIComponent(tool.name)}`;

/** @param {Catalog} catalog */
export function toolList({ name, tools, troubles }) {
  const entries = tools.map((tool) => {
    const summary = tool.title ?? gist(tool.description);
    const mark =
      tool.destructive && h("span", { class: "dot", role: "img", "aria-label": "destructive", title: "Destructive" });
    const link = h(
      "a",
      { href: addressOf(tool), tabindex: "-1" },
      h("span", { class: "name" }, h("code", {}, tool.name), mark),
      h("small", {}, summary),
    );
    const heading = `${tool.name} ${tool.title ?? ""}`.toLowerCase();
    return { tool, link, heading, text: `${heading} ${tool.description.toLowerCase()}` };
  });
  let shown = entries;
  const links = h("div", { class: "links" });
  const count = h("span", { class: "hint", role: "status" });

  const markStop = () => {
    const stop = shown.find(({ link }) => link.ariaCurrent) ?? shown[0];
    for (const entry of entries) entry.link.tabIndex = entry === stop ? 0 : -1;
  };
  /**
   * The tools that have all that was typed, even half a word, and those that the server ranks above any of them.
   * @param {string[]} ranked The names that the server found, best first.
   */
  const matching = (ranked) => {
    const query = search.value.trim();
    const words = query.toLowerCase().split(/\s+/);
    /** @param {string} text */
    const matches = (text) => words.every((word) => text.includes(word));
    const ranks = new Map(ranked.map((name, rank) => [name, rank]));
    /** @param {(typeof entries)[number]} entry */
    const rankOf = ({ tool, heading }) => {
      if (tool.name === query) return -1;
      return ranks.get(tool.name) ?? ranks.size + (matches(heading) ? 0 : 1);
    };
    const literal = entries.filter(({ text }) => matches(text));
    const best = Math.min(...literal.map(({ tool }) => ranks.get(tool.name) ?? MOST_LOOSE));
    const isAbove = (/** @type {Tool} */ tool) => (ranks.get(tool.name) ?? best) < best;
    const found = entries.filter(({ tool, text }) => matches(text) || isAbove(tool));
    return found.sort((one, other) => rankOf(one) - rankOf(other));
  };
  /** @param {string[]} ranked */
  const render = (ranked) => {
    shown = matching(ranked);
    fill(
      links,
      shown.map(({ link }) => link),
      shown.length === 0 && h("p", { class: "blank" }, "No tool matches."),
    );
    const total = `${tools.length} ${tools.length === 1 ? "tool" : "tools"}`;
    count.textContent = shown.length === tools.length ? total : `${shown.length} of ${total}`;
    links.scrollTop = 0;
    markStop();
  };
  let ranking = Promise.resolve();
  const input = () => {
    const query = search.value;
    render([]);
    if (!query.trim()) return;
    /** @param {string[]} ranked */
    const reorder = (ranked) => {
      if (query === search.value) render(ranked);
    };
    // Without the server, the page's own order stays.
    ranking = api.search(query).then(reorder, () => {});
  };
  /** @type {HTMLInputElement} */
  const search = h("input", { type: "search", placeholder: "Search tools", "aria-label": "Search tools", input });

  /** @param {KeyboardEvent} event */
  const keydown = async (event) => {
    const opens = event.key === "Enter" && event.target === search;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!opens && !step) return;
    event.preventDefault();
    await ranking;
    const current = shown.findIndex(({ link }) => link === document.activeElement);
    if (!step) return shown[Math.max(current, 0)]?.link.click();
    (current + step < 0 ? search : shown[current + step]?.link)?.focus();
  };
  const removal = new AbortController();
  /** @param {KeyboardEvent} event */
  const focusSearch = (event) => {
    if (event.key !== "/" || (event.target instanceof Element && event.target.closest("input, textarea, select")))
      return;
    event.preventDefault();
    search.select();
    search.focus();
  };
  addEventListener("keydown", focusSearch, { signal: removal.signal });
  input();

  /** @param {Tool | undefined} current */
  const select = (current) => {
    for (const { tool, link } of entries) {
      link.ariaCurrent = tool === current ? "page" : null;
      if (tool === current) link.scrollIntoView({ block: "nearest" });
    }
    markStop();
  };
  const header = h("header", {}, h("div", { class: "row" }, h("strong", {}, name), count), search);
  const missing = troubles.map(([server, why]) => notice(`Server ${server}`, why));
  const element = h("nav", { "aria-label": "Tools", keydown }, header, missing, links);
  return { element, select, dispose: () => removal.abort() };
}
