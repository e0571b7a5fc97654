// The tab in which a tool is called: its arguments, as a form or as JSON, and what came back.

import * as api from "./api.js";
import { confirmed, isTrusted } from "./confirm.js";
import { readFiles, Unreadable } from "./controls.js";
import { button, fill, h, ignoreRepeats, messageOf, notice, tabs } from "./dom.js";
import { clearIssues, field, focusFirstIssue } from "./field.js";
import { parse, pretty } from "./json.js";
import { outcomeView, progressView } from "./result.js";
import { shapeOf } from "./shape.js";

/** @import { Json } from "./json.js" */

/**
 * @param {api.Tool} tool
 * @param {import("./shape.js").Form} described
 */
export function callTab(tool, described) {
  const shapes = [shapeOf(0, described), shapeOf(undefined, described)];
  /** @type {(mode: number, value?: Json) => import("./field.js").Field} */
  const rootField = (mode, value) =>
    field({ shape: shapes[mode], name: "arguments", value, required: true, depth: 0 }, { bare: true });
  let root = rootField(0);
  const holder = h("div", { class: "root" });
  /** @type {(mode: number, value: Json) => void} */
  const showRoot = (mode, value) => {
    const isEmpty = described.takesNothing && mode === 0 && pretty(value) === "{}";
    fill(holder, isEmpty ? h("p", { class: "hint" }, "This tool takes no arguments.") : root.element);
  };
  showRoot(0, {});

  /** The arguments, or nothing if a field has a message that says why they can't be sent. */
  const read = () => {
    clearIssues(form);
    try {
      const value = root.read();
      return value === undefined ? {} : value;
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error;
      focusFirstIssue(form);
    }
  };
  const modes = tabs("Input", ["Form", "JSON"], (mode) => {
    const value = read();
    if (value === undefined) return false;
    root = rootField(mode, parse(pretty(value)));
    showRoot(mode, value);
  });

  /** @type {AbortController | undefined} */
  let running;
  const result = h("section", { class: "card result", "aria-label": "Result", "aria-live": "polite" });
  const show = (/** @type {HTMLElement} */ body) => fill(result, h("header", {}, h("h2", {}, "Result")), body);
  show(h("p", { class: "blank" }, "Run the tool to see its result here."));
  const cancel = button("Cancel", () => running?.abort(), { hidden: true });
  const run = h("button", { type: "submit", class: tool.destructive ? "primary danger" : "primary" }, "Run");

  /** The arguments as text, once they are complete and the user has agreed. */
  const prepare = async () => {
    await readFiles(form);
    const value = read();
    if (value === undefined) return;
    const body = pretty(value);
    // The server asks for a tool that needs approval, once it has validated the arguments.
    if (!tool.destructive || tool.needsApproval || isTrusted(tool.name)) return body;
    const shown = await api.preview(tool.name, body);
    // The user may have gone to another tool meanwhile.
    const reason = "This tool may delete or overwrite something.";
    if (form.isConnected && (await confirmed(tool.name, reason, shown, { mayTrust: true }))) return body;
  };
  /** @param {api.Question} question */
  const ask = async (question) =>
    form.isConnected && confirmed(question.tool, "This tool needs your approval.", question.arguments);

  let busy = false;
  /** @param {SubmitEvent} event */
  const submit = async (event) => {
    event.preventDefault();
    if (busy) return;
    busy = true;
    // The last result must not stand beside a run that is refused or declined.
    show(h("p", { class: "blank" }, "Nothing was run."));
    const body = await prepare().catch((error) => show(notice("Nothing was run", messageOf(error))));
    if (body) await send(body);
    busy = false;
  };
  /** @param {string} body */
  const send = async (body) => {
    running = new AbortController();
    cancel.hidden = false;
    run.ariaDisabled = "true";
    show(h("p", { class: "blank" }, "Running…"));
    const started = performance.now();
    try {
      const outcome = await api.call(tool.name, body, running.signal, ask, (progress) => show(progressView(progress)));
      fill(result, outcomeView(outcome, performance.now() - started));
      const issues = outcome.error?.kind === "invalid_input" ? outcome.error.issues : [];
      for (const issue of issues) root.report(issue);
      if (issues.length > 0) focusFirstIssue(form);
      else result.scrollIntoView({ block: "nearest" });
    } catch (error) {
      const cancelled = running.signal.aborted;
      show(
        cancelled
          ? notice("Cancelled", "The call may still have taken effect.")
          : notice("No result", messageOf(error)),
      );
    }
    running = undefined;
    if (document.activeElement === cancel) run.focus();
    cancel.hidden = true;
    run.ariaDisabled = null;
  };
  /** @param {KeyboardEvent} event */
  const keydown = (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    form.requestSubmit();
  };

  const form = h(
    "form",
    { class: "card", novalidate: true, "aria-label": "Arguments", submit, keydown },
    h("header", {}, h("h2", {}, "Arguments"), modes),
    holder,
    h("footer", {}, run, cancel, h("kbd", {}, "Ctrl+Enter")),
  );
  ignoreRepeats(form, "[type=submit]");
  return h("div", { class: "columns" }, form, result);
}
