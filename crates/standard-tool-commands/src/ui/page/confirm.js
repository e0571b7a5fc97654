// The question before a call that is destructive or needs approval.

import { button, h, ignoreRepeats } from "./dom.js";
import { pretty } from "./json.js";

/** @import { Json } from "./json.js" */

/**
 * Whether the user has said to stop asking about a tool in this tab.
 * @param {string} tool
 */
export const isTrusted = (tool) => sessionStorage.getItem(`trusted:${tool}`) !== null;

/**
 * Leaving the tool's page answers no.
 * @type {(tool: string, reason: string, shown: Json, options?: {mayTrust: boolean}) => Promise<boolean>}
 */
export function confirmed(tool, reason, shown, options) {
  const trust = h("input", { type: "checkbox" });
  return new Promise((resolve) => {
    const decline = () => dialog.close();
    const close = () => {
      removeEventListener("hashchange", decline);
      dialog.remove();
      if (dialog.returnValue === "run" && trust.checked) sessionStorage.setItem(`trusted:${tool}`, "");
      resolve(dialog.returnValue === "run");
    };
    /** @type {HTMLDialogElement} */
    const dialog = h(
      "dialog",
      { "aria-labelledby": "question", close },
      h("h2", { id: "question" }, "Run ", h("code", {}, tool), "?"),
      h("p", {}, reason),
      h("pre", {}, pretty(shown)),
      options?.mayTrust && h("label", { class: "check" }, trust, "Don't ask again for this tool in this tab"),
      h(
        "div",
        { class: "row" },
        button("Cancel", decline, { autofocus: true }),
        button("Run it", () => dialog.close("run"), { class: "primary danger" }),
      ),
    );
    ignoreRepeats(dialog, "button");
    addEventListener("hashchange", decline);
    document.body.append(dialog);
    dialog.showModal();
  });
}
