// The searchable list of tools. It is one stop for the Tab key, and the arrow keys move within it.

import { fill, h } from "./dom.js";
import { gist } from "./prose.js";

/** @import { Catalog, Tool } from "./api.js" */

/** @param {Tool} tool */
export const addressOf = (tool) => `#${encodeURIComponent(tool.name)}`;

/** @param {Catalog} catalog */
export function toolList({ name, tools }) {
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
  const input = () => {
    const words = search.value.toLowerCase().split(/\s+/);
    /** @param {string} text */
    const matches = (text) => words.every((word) => text.includes(word));
    const found = entries.filter(({ text }) => matches(text));
    shown = [...found.filter(({ heading }) => matches(heading)), ...found.filter(({ heading }) => !matches(heading))];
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
  const search = h("input", { type: "search", placeholder: "Search tools", "aria-label": "Search tools", input });

  /** @param {KeyboardEvent} event */
  const keydown = (event) => {
    if (event.key === "Enter" && event.target === search) shown[0]?.link.click();
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const next = shown.findIndex(({ link }) => link === event.target) + step;
    (next < 0 ? search : shown[next]?.link)?.focus();
  };
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || (event.target instanceof Element && event.target.closest("input, textarea, select")))
      return;
    event.preventDefault();
    search.select();
    search.focus();
  });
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
  return { element: h("nav", { "aria-label": "Tools", keydown }, header, links), select };
}
