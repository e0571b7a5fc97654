import * as api from "./api.js";
import { callTab } from "./call.js";
import { fill, h, messageOf, notice, tabs } from "./dom.js";
import { addressOf, toolList } from "./list.js";
import { prose } from "./prose.js";
import { providersTab } from "./providers.js";

/** @typedef {{element: HTMLElement, load: () => void}} Page `load` fetches the form, unless the page has it. */

/** @type {(tool: api.Tool, catalog: api.Catalog) => Page} */
function toolPage(tool, { providers }) {
  const panels = [h("div", { role: "tabpanel" }), h("div", { role: "tabpanel", hidden: true })];
  let requested = false;
  const load = async () => {
    if (requested) return;
    requested = true;
    try {
      fill(panels[0], callTab(tool, await api.form(tool.name)));
    } catch (error) {
      requested = false;
      fill(panels[0], notice("The form could not be loaded", messageOf(error), load));
    }
  };
  /** @param {number} chosen */
  const choose = (chosen) => {
    if (!panels[1].firstChild) fill(panels[1], providersTab(tool, providers));
    for (const [index, panel] of panels.entries()) panel.hidden = index !== chosen;
    return true;
  };
  const title = h(
    "div",
    { class: "title" },
    h("h1", { tabindex: "-1" }, tool.name),
    tool.readOnly && h("span", { class: "badge good" }, "Read-only"),
    tool.destructive && h("span", { class: "badge bad" }, "Destructive"),
  );
  const back = h("a", { href: "#", class: "back" }, "All tools");
  const element = h(
    "article",
    {},
    back,
    title,
    prose(tool.description),
    tabs("Tool", ["Call", "Providers"], choose, "tabs"),
    panels,
  );
  return { element, load };
}

/** How often the list is fetched while a server is missing, in milliseconds. */
const POLL = 1000;

/** @param {api.Catalog} catalog */
function show(catalog) {
  let list = toolList(catalog);
  const main = h("main");
  /**
   * A page is kept, so that what was typed is still there after a look at another tool.
   * @type {Map<string, Page>}
   */
  const pages = new Map();
  const route = () => {
    const named = catalog.tools.find((tool) => new URL(addressOf(tool), location.href).hash === location.hash);
    // A narrow screen shows the list until a tool is named. A wide one has room for the first tool too.
    document.body.classList.toggle("chosen", Boolean(named));
    const tool = location.hash ? named : catalog.tools.at(0);
    list.select(tool);
    document.title = named ? `${named.name} · ${catalog.name}` : catalog.name;
    if (tool && !pages.has(tool.name)) pages.set(tool.name, toolPage(tool, catalog));
    const page = tool && pages.get(tool.name);
    page?.load();
    const blank = location.hash ? "No tool has this address. Choose one from the list." : "There are no tools.";
    if (!page?.element.isConnected) fill(main, page?.element ?? h("p", { class: "blank" }, blank));
  };
  const watch = async () => {
    if (catalog.troubles.length === 0) return;
    const next = await api.catalog().catch(() => catalog);
    if (JSON.stringify(next) !== JSON.stringify(catalog)) {
      // A tool that joins may sort first, and must not take the place of the one that is being filled in.
      const shown = [...pages].find(([, page]) => page.element.isConnected)?.[0];
      if (shown && !location.hash) history.replaceState(null, "", `#${encodeURIComponent(shown)}`);
      const old = list;
      [catalog, list] = [next, toolList(next)];
      old.dispose();
      old.element.replaceWith(list.element);
      route();
    }
    setTimeout(watch, POLL);
  };
  addEventListener("hashchange", () => {
    route();
    main.scrollTop = 0;
    main.querySelector("h1")?.focus();
  });
  fill(document.body, list.element, main);
  route();
  setTimeout(watch, POLL);
}

/** @param {boolean} refused */
function askForToken(refused) {
  const token = h("input", { type: "password", id: "token", autocomplete: "off", required: true, pattern: "[ -~]+" });
  /** @param {SubmitEvent} event */
  const submit = (event) => {
    event.preventDefault();
    api.useToken(token.value.trim());
    start(true);
  };
  const form = h(
    "form",
    { class: "card gate", submit },
    h("label", { for: "token" }, "Token"),
    h("p", { class: "prose" }, "Enter the token that the server was started with."),
    token,
    refused && h("p", { class: "issues", role: "alert" }, "The server refused that token."),
    h("button", { class: "primary" }, "Continue"),
  );
  fill(document.body, form);
  token.focus();
}

async function start(tried = false) {
  try {
    show(await api.catalog());
  } catch (error) {
    if (error instanceof api.TokenNeeded) askForToken(tried);
    else fill(document.body, h("div", { class: "gate" }, notice("The tools could not be listed", messageOf(error))));
  }
}

start();
