// The page over a large set, and a server that goes away.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { after, test } from "node:test";
import { control, launch, open, press, saved, startUi, tab } from "./support.mjs";

const inputSchema = { type: "object", properties: { id: { type: "integer" } }, required: ["id"] };
const tool = (name, description) => ({ name, description, inputSchema });
const list = saved({
  tools: [
    ...Array.from({ length: 200 }, (_, index) => tool(`get_issue_comment_${index}`, "Reads a comment on an issue.")),
    tool("get_issue", "Reads one issue."),
    tool("open_pull_request", "Proposes a change."),
  ],
});
const [browser, url] = await Promise.all([launch(), startUi("standard-tool", ["--from", list])]);
after(() => browser.close());

function printed(...words) {
  return JSON.parse(spawnSync(join(process.env.BIN, "standard-tool"), ["--from", list, ...words]).stdout);
}

async function providersTab(t, name, provider) {
  const page = await open(t, browser, `${url}#${name}`);
  await tab(page, "Providers");
  await page.getByRole("combobox", { name: "Provider" }).selectOption(provider);
  await page.getByLabel("Strict mode").check();
  return page.locator(".providers .columns:not([aria-busy])");
}

test("the Providers tab equals export and check on the whole set", async (t) => {
  const declarations = printed("export", "--to", "anthropic", "--strict");
  const report = printed("check", "--json", "--to", "anthropic", "--strict");
  for (const [name, strict] of [
    ["get_issue_comment_0", true],
    ["get_issue", false],
  ]) {
    const shown = await providersTab(t, name, "anthropic");
    const [declaration] = JSON.parse(await shown.locator("pre").textContent());
    assert.equal(declaration.strict === true, strict);
    assert.deepEqual(
      declaration,
      declarations.find((one) => one.name === name),
    );
    const messages = report.filter(({ tool }) => tool === name).map(({ message }) => message);
    assert.deepEqual(await shown.locator(".findings p").allTextContents(), messages);
  }
});

test("the Providers tab says when the set is too large for a request", async (t) => {
  const shown = await providersTab(t, "get_issue_comment_0", "openai-chat");
  assert.match(await shown.getByRole("alert").textContent(), /128/);
});

test("Enter opens the tool that search finds first", async (t) => {
  const page = await open(t, browser, url);
  for (const query of ["get_issue", "opening pull requests", "comment 17"]) {
    const [best] = printed("search", query, "--json").tools;
    await page.getByRole("searchbox").fill(query);
    await page.getByRole("searchbox").press("Enter");
    await page.getByRole("heading", { name: best.name, exact: true }).waitFor();
  }
  await page.getByRole("searchbox").fill("pull_req");
  assert.equal(await page.getByRole("navigation").getByRole("link").count(), 1);
});

test("a form that could not be loaded comes with the next visit, or on request", async (t) => {
  const page = await open(t, browser, url);
  const visit = (name) => page.locator(`nav a[href="#${name}"]`).click();
  await control(page, "id").waitFor();
  await page.route(/api\/schema/, (route) => route.abort("connectionrefused"));
  for (const name of ["get_issue", "open_pull_request"]) {
    await visit(name);
    await page.getByRole("heading", { name, exact: true }).waitFor();
    await page.getByText("can't be reached").waitFor();
  }
  await page.unroute(/api\/schema/);
  await press(page, "Try again");
  await control(page, "id").fill("1");
  await visit("get_issue");
  await page.getByRole("heading", { name: "get_issue", exact: true }).waitFor();
  assert.equal(await control(page, "id").inputValue(), "");
});
