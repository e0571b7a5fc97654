// The question before a destructive call.

import { button, h } from "./dom.js";
import { pretty } from "./json.js";

/** @import { Tool } from "./api.js" */
/** @import { Json } from "./json.js" */

/**
 * Leaving the tool's page answers no.
 * @type {(tool: Tool, shown: Json) => Promise<boolean>}
 */
export function confirmed(tool, shown) {
  return new Promise((resolve) => {
    const decline = () => dialog.close();
    const close = () => {
      removeEventListener("hashchange", decline);
      dialog.remove();
      resolve(dialog.returnValue === "run");
    };
    /** @type {HTMLDialogElement} */
    const dialog = h(
      "dialog",
      { "aria-labelledby": "question", close },
      h("h2", { id: "question" }, "Run ", h("code", {}, tool.name), "?"),
      h("p", {}, "This tool may delete or overwrite something."),
      h("pre", {}, pretty(shown)),
      h(
        "div",
        { class: "row" },
        button("Cancel", decline, { autofocus: true }),
        button("Run it", () => dialog.close("run"), { class: "primary danger" }),
      ),
    );
    addEventListener("hashchange", decline);
    document.body.append(dialog);
    dialog.showModal();
  });
}
