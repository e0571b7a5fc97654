import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { chromium } from "playwright-core";

/** Runs `PROGRAM ui` on a free port until the file's tests end, and gives its address. */
export function startUi(program, args = [], env = {}) {
  const child = spawn(join(process.env.BIN, program), [...args, "ui", "--http", "0"], {
    env: { ...process.env, ...env },
  });
  after(() => child.kill());
  return new Promise((resolve, reject) => {
    let said = "";
    child.stderr.on("data", (chunk) => {
      said += chunk;
      const url = /(http:\S+\/)\n/.exec(said)?.[1];
      if (url) resolve(url);
    });
    once(child, "close").then(() => reject(new Error(said)), reject);
  });
}

export function saved(json) {
  const folder = mkdtempSync(join(tmpdir(), "form-"));
  after(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "source.json"), JSON.stringify(json));
  return join(folder, "source.json");
}

export function launch() {
  const args = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"];
  return chromium.launch({ executablePath: process.env.CHROMIUM, args });
}

/** A page that fails its test if it throws, breaks its security policy or asks for anything from elsewhere. */
export async function open(t, browser, url, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, ...options });
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (line) => /Content Security Policy|Trusted/.test(line.text()) && faults.push(line.text()));
  await page.route(
    (address) => address.origin !== new URL(url).origin,
    (route) => faults.push(route.request().url()) && route.abort(),
  );
  t.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(url);
  return page;
}

export const press = (scope, name) => scope.getByRole("button", { name, exact: true }).click();
export const tab = (page, name) => page.getByRole("tab", { name, exact: true }).first().click();
export const control = (scope, name) =>
  scope.getByLabel(name, { exact: true }).and(scope.locator("input, textarea, select"));
export const result = (page) => page.getByRole("region", { name: "Result" });

/** The box of the field with this label. */
export const fieldOf = (scope, name) => scope.locator(`.field:has(> .head > label:text-is("${name}"))`);

/** Runs the tool, agrees if the page asks, waits for the outcome, and gives the arguments as they left the page. */
export async function run(page, start = () => press(page, "Run")) {
  const [responded, dialog] = [page.waitForResponse(/api\/call/), page.getByRole("dialog")];
  await start();
  await Promise.race([responded, dialog.waitFor().catch(() => {})]);
  if (await dialog.isVisible()) await press(dialog, "Run it");
  const response = await responded;
  await result(page).locator(".badge").waitFor();
  return response.request().postData();
}

export const sent = async (page, start) => JSON.parse(await run(page, start));

export const issuesOf = (field) => field.locator("> .issues").textContent();

/** Presses Run, which must stop with this message beside the field. */
export async function stops(page, field, message) {
  await press(page, "Run");
  await field.locator("> .issues p").waitFor();
  assert.match(await issuesOf(field), message);
}
