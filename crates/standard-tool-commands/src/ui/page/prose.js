import { button, fill, h } from "./dom.js";

/** A description longer than this starts folded. */
const FOLD = 260;

/**
 * A description. Its Markdown stays text, but for code spans and emphasis; a link shows its words, and leads nowhere.
 * @param {string} text
 * @param {import("./dom.js").Attributes} attributes
 */
export function prose(text, attributes = {}) {
  const element = h("div", { class: "prose", ...attributes });
  const paragraphs = text
    .trim()
    .split(/\r?\n[ \t\r]*\n/)
    .map((paragraph) => h("p", {}, inline(paragraph.replace(/\r?\n(?![ \t]*(?:[-*|#]|\d+\.) ?)/g, " "))));
  const body = h("div", {}, paragraphs);
  if ((body.textContent ?? "").length <= FOLD && paragraphs.length < 3) {
    fill(element, body);
    return element;
  }
  const toggle = button("More", () => fill(toggle, body.classList.toggle("folded") ? "More" : "Less"), {
    class: "quiet",
  });
  body.className = "folded";
  fill(element, body, toggle);
  return element;
}

/**
 * The start of a description, without its Markdown.
 * @param {string} text
 */
export const gist = (text) => h("p", {}, inline(text.trim().slice(0, FOLD))).textContent;

/** @param {string} text */
function inline(text) {
  return text
    .split(/(`[^`\n]{1,200}`|\*\*[^*\n]{1,200}\*\*|\[[^[\]\n]{1,200}\]\([^()\s]{1,500}\))/)
    .map((part, index) => {
      if (index % 2 === 0) return part;
      if (part.startsWith("`")) return h("code", {}, part.slice(1, -1));
      if (part.startsWith("*")) return h("strong", {}, part.slice(2, -2));
      const [words, address] = part.slice(1, -1).split("](");
      return h("span", { class: "link", title: address }, words.replaceAll("`", ""));
    });
}
