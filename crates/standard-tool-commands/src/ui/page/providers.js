// The tab that shows what each provider would be sent for a tool, and what that changes.

import * as api from "./api.js";
import { copyButton, fill, h, messageOf, notice } from "./dom.js";
import { pretty } from "./json.js";

/** @type {(tool: api.Tool, providers: api.Provider[]) => HTMLElement} */
export function providersTab(tool, providers) {
  const columns = h("div", { class: "columns" });
  let latest = 0;
  const change = async () => {
    const provider = providers[select.selectedIndex];
    strict.disabled = !provider.strict;
    strict.checked &&= provider.strict;
    const turn = ++latest;
    columns.ariaBusy = "true";
    const view = await api
      .binding(tool.name, provider.name, strict.checked)
      .then(bindingView, (error) => [notice("Nothing can be sent", messageOf(error), change)]);
    if (turn !== latest) return;
    fill(columns, view);
    columns.ariaBusy = null;
  };
  const select = h(
    "select",
    { change },
    providers.map(({ name }) => h("option", {}, name)),
  );
  const strict = h("input", { type: "checkbox", change });
  change();
  const choices = h("div", { class: "row" }, h("label", {}, "Provider", select), h("label", {}, strict, "Strict mode"));
  return h("div", { class: "providers" }, choices, columns);
}

/** @param {api.Binding} binding */
function bindingView({ declarations, report, tooMany }) {
  const text = pretty(declarations);
  // One rule often fires on dozens of fields, and is told once.
  const groups = Map.groupBy(report, ({ kind, message }) => `${kind} ${message}`);
  const findings = [...groups.values()].map((group) => {
    const { kind, message } = group[0];
    const tone = kind === "rewritten" ? "" : kind === "refused" ? "bad" : "warn";
    const paths = group.map(({ path }) => path).filter(Boolean);
    return h(
      "li",
      {},
      h("span", { class: `badge ${tone}` }, kind),
      h("p", {}, message),
      h("code", {}, paths.join(", ")),
    );
  });
  return [
    h(
      "section",
      { class: "card", "aria-label": "Declaration" },
      h(
        "header",
        {},
        h("h2", {}, "Declaration"),
        copyButton(() => text),
      ),
      h("div", { class: "body" }, h("pre", {}, text)),
    ),
    h(
      "section",
      { class: "card result", "aria-label": "Report" },
      h("header", {}, h("h2", {}, "Report")),
      tooMany && notice("The whole set can't be sent", tooMany),
      findings.length > 0
        ? h("ul", { class: "findings" }, findings)
        : h("p", { class: "blank" }, "The provider gets this tool unchanged."),
    ),
  ];
}
