// What a call gave: a value, media or a failure.

import { button, copyButton, fill, h, notice, tabs } from "./dom.js";
import { isObject, own, plain, pretty, typeOf } from "./json.js";

/** @import { Failure, Media, Outcome, Progress } from "./api.js" */
/** @import { Json, JsonObject } from "./json.js" */

/** How many members of a list or an object are shown at a time. */
const PAGE = 50;
/** Deeper values start folded. */
const OPEN_DEPTH = 2;
const MOST_COLUMNS = 7;
/** A table's cell wraps only past this many characters. */
const SHORT_CELL = 24;
const LISTED_ISSUES = 20;

/** @param {Progress} progress */
export function progressView({ message, ...counts }) {
  const [done, total] = [counts.done, counts.total ?? 0].map((count) => Number(`${count}`));
  const bar = h("progress", total ? { value: `${done}`, max: `${total}` } : {});
  return h("div", { class: "blank" }, bar, h("p", {}, message ?? (total ? `${done} of ${total}` : `${done} done`)));
}

/** @type {(outcome: Outcome, milliseconds: number) => HTMLElement[]} */
export function outcomeView(outcome, milliseconds) {
  const time = milliseconds < 1000 ? `${Math.ceil(milliseconds)} ms` : `${(milliseconds / 1000).toFixed(1)} s`;
  const status = outcome.error
    ? h("span", { class: "badge bad" }, "Error")
    : h("span", { class: "badge good" }, "Done");
  const header = h("header", {}, h("h2", {}, "Result"), status, h("span", { class: "hint" }, time));
  if (outcome.error) return [header, failureView(outcome.error)];

  const { value, text, media } = outcome.output;
  const json = () => pretty(media.length > 0 || (value === null && text !== null) ? { value, text, media } : value);
  const readable = () => [
    text !== null && h("p", { class: "text" }, text),
    (value !== null || (text === null && media.length === 0)) && valueView(value, 0),
    ...media.map(mediaView),
  ];
  const body = h("div", { class: "body" }, readable());
  const views = tabs("View", ["Readable", "JSON"], (view) => {
    fill(body, view ? h("pre", {}, json()) : readable());
    return true;
  });
  header.append(views, copyButton(json));
  return [header, body];
}

/** @param {Failure} failure */
function failureView({ kind, message, issues, data, media }) {
  const title = kind[0].toUpperCase() + kind.slice(1).replaceAll("_", " ");
  const lines = issues.map((issue) => [issue.path.join("."), issue.message].filter(Boolean).join(": "));
  const text = lines.length > 0 && lines.length <= LISTED_ISSUES ? lines.join("\n") : message;
  return h("div", { class: "body" }, notice(title, text), data !== null && valueView(data, 0), media.map(mediaView));
}

/** @param {Media} media */
function mediaView({ kind, mimeType, uri, name, text, data }) {
  const source = `data:${(mimeType ?? "").replace(/[^\w/+.-].*/s, "")};base64,${data}`;
  const caption = h("figcaption", {}, [name, uri, mimeType].filter(Boolean).join(" · "));
  if (kind === "image") return h("figure", {}, h("img", { src: source, alt: name ?? "The tool's image" }), caption);
  if (kind === "audio") return h("figure", {}, h("audio", { src: source, controls: true }), caption);
  if (text !== null) return h("figure", {}, h("pre", {}, text), caption);
  // Under its own type, a file of HTML would be a page that the tool wrote.
  const href = `data:application/octet-stream;base64,${data}`;
  return h("figure", {}, kind !== "link" && h("a", { href, download: name ?? fileName(uri) }, "Download"), caption);
}

/** @param {string | null} uri */
function fileName(uri) {
  const last =
    uri
      ?.replace(/[?#].*/s, "")
      .split(/[/:]/)
      .at(-1) || "result";
  try {
    return decodeURIComponent(last);
  } catch {
    return last;
  }
}

/** @param {Json | undefined} value */
const isLeaf = (value) => !(Array.isArray(value) || isObject(value)) || Object.keys(value).length === 0;

/** @type {(value: Json, depth: number) => HTMLElement} */
function valueView(value, depth) {
  if (isLeaf(value)) return h("span", { class: `value ${typeOf(value)}` }, value === "" ? '""' : plain(value));
  const members = Object.entries(/** @type {JsonObject} */ (value));
  const contents = () => (Array.isArray(value) ? listView(value, depth) : objectView(members, depth));
  if (depth <= OPEN_DEPTH) return contents();
  const count = `${members.length} ${Array.isArray(value) ? "item" : "field"}${members.length === 1 ? "" : "s"}`;
  const toggle = () => details.children.length === 1 && details.append(contents());
  const details = h("details", { toggle }, h("summary", {}, count));
  return details;
}

/** @type {(members: [string, Json][], depth: number) => HTMLElement} */
function objectView(members, depth) {
  const list = h("dl");
  return paged(list, list, members, ([key, member]) =>
    h("div", { class: isLeaf(member) ? "" : "wide" }, h("dt", {}, key), h("dd", {}, valueView(member, depth + 1))),
  );
}

/** @type {(list: Json[], depth: number) => HTMLElement} */
function listView(list, depth) {
  const records = list.filter(isObject);
  const columns = [...new Set(records.flatMap(Object.keys))];
  const flat = records.length === list.length && records.every((record) => Object.values(record).every(isLeaf));
  if (!flat || columns.length === 0 || columns.length > MOST_COLUMNS) {
    const items = h("ol", { class: list.every(isLeaf) ? "leaves" : "records" });
    return paged(items, items, list, (item) => h("li", {}, valueView(item, isLeaf(item) ? depth : depth + 0.5)));
  }
  const rows = h("tbody");
  const head = h(
    "thead",
    {},
    h(
      "tr",
      {},
      columns.map((column) => h("th", {}, column)),
    ),
  );
  /** @type {(record: JsonObject) => (column: string) => HTMLElement} */
  const cell = (record) => (column) => {
    const value = own(record, column);
    return h(
      "td",
      { class: plain(value ?? "").length > SHORT_CELL && "long" },
      value !== undefined && valueView(value, depth),
    );
  };
  return paged(h("table", {}, head, rows), rows, records, (record) => h("tr", {}, columns.map(cell(record))));
}

/**
 * @template T
 * @param {HTMLElement} element
 * @param {HTMLElement} holder The part of `element` that the members go in.
 * @param {T[]} members
 * @param {(member: T) => HTMLElement} view
 */
function paged(element, holder, members, view) {
  const next = () => {
    const shown = holder.children.length;
    holder.append(...members.slice(shown, shown + Math.max(PAGE, Math.min(shown, 5000))).map(view));
    more.textContent = `Show more (${members.length - holder.children.length} left)`;
    more.hidden = holder.children.length === members.length;
  };
  const more = button("", next, { class: "quiet" });
  next();
  return h("div", { class: "scroll" }, element, more);
}
