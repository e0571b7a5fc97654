// A tool that needs approval, in the page.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { control, launch, open, press, result, startUi } from "./support.mjs";

const [browser, url] = await Promise.all([launch(), startUi("layers")]);
after(() => browser.close());

test("the page asks with the validated arguments, and the call follows the answer", async (t) => {
  const page = await open(t, browser, `${url}#wipe`);
  const dialog = page.getByRole("dialog");
  await control(page, "disk").fill("3");
  for (const [answer, outcome] of [
    ["Cancel", "was not approved"],
    ["Run it", "wiped 3 with [hidden]"],
  ]) {
    await press(page, "Run");
    await dialog.getByText("This tool needs your approval.").waitFor();
    assert.deepEqual(JSON.parse(await dialog.locator("pre").textContent()), { disk: 3 });
    await press(dialog, answer);
    await result(page).getByText(outcome).first().waitFor();
  }
});
