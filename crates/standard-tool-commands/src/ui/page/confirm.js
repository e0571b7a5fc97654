// The question before a call that is destructive or needs approval.

import { button, h } from "./dom.js";
import { pretty } from "./json.js";

/** @import { Json } from "./json.js" */

/**
 * Leaving the tool's page answers no.
 * @type {(tool: string, reason: string, shown: Json) => Promise<boolean>}
 */
export function confirmed(tool, reason, shown) {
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
      h("h2", { id: "question" }, "Run ", h("code", {}, tool), "?"),
      h("p", {}, reason),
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
