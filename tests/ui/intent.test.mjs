// One intent is one call, and the page shows what became of it.

import assert from "node:assert/strict";
import { truncateSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { control, fieldOf, launch, open, press, result, run, saved, sent, startUi, stops, tab } from "./support.mjs";
import { startWorkshop } from "./workshop.mjs";

const entry = (...args) => ({ command: process.execPath, args: [join(import.meta.dirname, "server.mjs"), ...args] });
const [browser, workshop, url] = await Promise.all([
  launch(),
  startWorkshop(),
  startUi("standard-tool", ["--mcp-command", `'${entry().command}' '${entry().args[0]}'`]),
]);
after(() => browser.close());

const formOf = (t, tool, options) => open(t, browser, `${url}#${tool}`, options);

test("a tool without hints asks until it is trusted, and a double click or a held key is one call", async (t) => {
  const page = await formOf(t, "add_record");
  await press(page, "Run");
  await page.getByLabel("Don't ask again").check();
  await press(page, "Run it");
  await result(page).getByText("record 1").waitFor();

  // The second click comes after the result, when the page is no longer busy.
  await page.getByRole("button", { name: "Run", exact: true }).hover();
  for (const clickCount of [1, 2]) {
    await page.mouse.down({ clickCount });
    await page.mouse.up({ clickCount });
    await result(page).getByText("record 2").waitFor();
  }
  await control(page, "name").focus();
  for (let repeat = 0; repeat < 5; repeat++) {
    await page.keyboard.down("Enter");
    await result(page).getByText("record 3").waitFor();
  }
  await page.keyboard.up("Enter");
  assert.deepEqual(await sent(page), {});
  await result(page).getByText("record 4").waitFor();

  const other = await formOf(t, "add_record");
  await press(other, "Run");
  await other.getByRole("dialog").waitFor();
});

test("a file is read when it is sent, and one that is too large is told the limit", async (t) => {
  const [page, file] = [await open(t, browser, `${workshop.url}#upload`), saved("old")];
  const upload = async () => atob((await sent(page)).photo.data);
  await control(page, "photo").setInputFiles(file);
  assert.equal(await upload(), '"old"');
  writeFileSync(file, "newer");
  utimesSync(file, 1, 1);
  await stops(page, fieldOf(page, "photo"), /has changed since it was chosen/);
  await control(page, "photo").setInputFiles(file);
  assert.equal(await upload(), "newer");

  truncateSync(file, 13_000_000);
  await control(page, "photo").setInputFiles(file);
  await stops(page, fieldOf(page, "photo"), /has 13,000,000 bytes, and the limit is 12,582,400 bytes/);
});

test("a blank object, list or branch, and a value with no key, stop the call", async (t) => {
  const page = await formOf(t, "echo");
  await press(page, "Add item to rows");
  await stops(page, fieldOf(page, "rows.0"), /blank/);
  await fieldOf(page, "rows.0").getByRole("button", { name: "empty" }).first().click();

  await press(page, "Add grid");
  await press(page, "Add entry to grid");
  const member = fieldOf(page, "grid").locator(".members > .field").first();
  await member.getByLabel("Key").fill("a");
  await stops(page, member, /blank/);
  await member.getByRole("button", { name: "empty" }).click();
  await member.getByLabel("Key").fill("");
  await stops(page, member, /no key/);
  await member.getByLabel("Key").fill("a");

  await control(page, "owner").selectOption("0");
  await stops(page, fieldOf(page, "owner"), /blank/);
  await control(page, "owner").selectOption("");
  assert.deepEqual(await sent(page), { rows: [{}], grid: { a: [] } });
});

test("the last result goes when a run is declined", async (t) => {
  const page = await formOf(t, "echo");
  await run(page);
  await press(page, "Run");
  await press(page.getByRole("dialog"), "Cancel");
  assert.equal(await result(page).textContent(), "ResultNothing was run.");
});

test("a missing server is named, its tools appear when it joins, and an unknown address opens none", async (t) => {
  const flag = `${saved("")}.ready`;
  const config = saved({ mcpServers: { early: entry(), late: entry(flag) } });
  const address = await startUi("standard-tool", ["--config", config], { STANDARD_TOOL_HOME: `${flag}.home` });
  const page = await open(t, browser, `${address}#late_echo`);
  await page
    .getByRole("alert")
    .filter({ hasText: /Server late.*process ended/s })
    .waitFor();
  assert.match(await page.getByRole("main").textContent(), /^No tool has this address/);
  writeFileSync(flag, "");
  await page.getByRole("heading", { name: "late_echo" }).waitFor();
  assert.equal(await page.getByRole("alert").count(), 0);
});

test("search lists what the server ranks first, though another tool has every word", async (t) => {
  const page = await formOf(t, "echo");
  await page.getByRole("searchbox").fill("create a pr");
  await page.locator("nav a").first().filter({ hasText: "create_pull_request" }).waitFor();
});

test("media is shown in a failure, is in the JSON view, and downloads under its name", async (t) => {
  const failing = await formOf(t, "snap");
  await run(failing);
  assert.equal(await result(failing).locator("img").count(), 1);
  assert.doesNotMatch(await result(failing).textContent(), /R0lGOD/);

  const page = await formOf(t, "report");
  await page.getByText("This tool takes no arguments.").waitFor();
  await run(page);
  assert.equal(await page.getByRole("link", { name: "Download" }).getAttribute("download"), "q1 sales.pdf");
  await tab(result(page), "JSON");
  assert.equal(JSON.parse(await result(page).locator("pre").textContent()).media[1].data, "JVBERg==");
});

test("a slow call shows its progress", async (t) => {
  const page = await formOf(t, "crawl");
  await press(page, "Run");
  await press(page, "Run it");
  await result(page).getByText("page 1").waitFor();
  assert.equal(await result(page).locator("progress").getAttribute("max"), "4");
});

test("a secret is masked, and line breaks survive a paste and can be typed on a phone", async (t) => {
  const page = await formOf(t, "echo", {
    hasTouch: true,
    isMobile: true,
    permissions: ["clipboard-read", "clipboard-write"],
  });
  assert.equal(await control(page, "key").getAttribute("type"), "password");
  await page.evaluate(() => navigator.clipboard.writeText("one\ntwo"));
  await control(page, "key").press("Control+V");
  assert.equal(await control(page, "key").evaluate((it) => getComputedStyle(it).webkitTextSecurity), "disc");
  await control(page, "note").pressSequentially("a\nb");
  assert.deepEqual(await sent(page), { key: "one\ntwo", note: "a\nb" });
});
