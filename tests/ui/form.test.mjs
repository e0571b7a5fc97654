import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { after, test } from "node:test";
import { control, fieldOf, issuesOf, launch, open, press, result, run, saved, sent, startUi, tab } from "./support.mjs";
import { HOSTILE, startWorkshop } from "./workshop.mjs";

const [browser, workshop, orders] = await Promise.all([launch(), startWorkshop(), startUi("orders")]);
after(() => browser.close());

async function orderForm(t, options) {
  const page = await open(t, browser, `${workshop.url}#place_order`, options);
  await control(page, "name").fill("Ada");
  return page;
}

const isFocused = (locator) => locator.evaluate((element) => element === document.activeElement);

test("a nested form is filled, an issue appears beside its field, and a result comes", async (t) => {
  const page = await open(t, browser, `${orders}#search_orders`);
  await control(page, "status").selectOption("pending");
  await press(page, "Add total");
  await control(page, "min").fill("-5");
  await run(page);
  assert.match(await issuesOf(fieldOf(page, "min")), /at least 0/);
  assert.equal(await control(page, "min").getAttribute("aria-invalid"), "true");
  assert.ok(await isFocused(control(page, "min")));

  await control(page, "min").fill("5");
  assert.deepEqual(await sent(page), { status: "pending", total: { min: 5 } });
  assert.equal(await page.locator(".issues p, [aria-invalid]").count(), 0);
  assert.ok(await result(page).getByRole("cell", { name: "pending" }).first().isVisible());
});

test("lists, maps, unions and tuples are filled, and their issues find them", async (t) => {
  const page = await orderForm(t);
  for (const [index, qty] of ["9", "2", "0"].entries()) {
    await press(page, "Add item to lines");
    await control(page, "sku").nth(index).fill(`00${index}`);
    await control(page, "qty").nth(index).fill(qty);
  }
  await press(fieldOf(page, "lines.0"), "Remove");
  await press(page, "Add labels");
  await press(page, "Add entry to labels");
  await control(page, "Key").fill("__proto__");
  await control(page, "__proto__").fill("many");
  await control(page, "payment").selectOption("Card (card)");
  await control(page, "number").fill("12");
  for (const [index, text] of ["1.5", "2"].entries()) {
    await press(page, "Add item to point");
    await control(page, `point.${index}`).fill(text);
  }
  await run(page);
  assert.match(await issuesOf(fieldOf(fieldOf(page, "lines.1"), "qty")), /at least 1/);
  assert.match(await issuesOf(fieldOf(page, "number")), /\\d\{4\}/);
  assert.equal(await control(page, "__proto__").getAttribute("aria-invalid"), "true");

  await control(page, "qty").nth(1).fill("3");
  await control(page, "__proto__").fill("7");
  await control(page, "number").fill("0012");
  assert.deepEqual(await sent(page), {
    customer: { name: "Ada" },
    lines: [
      { sku: "001", qty: 2 },
      { sku: "002", qty: 3 },
    ],
    labels: JSON.parse('{"__proto__": 7}'),
    payment: { kind: "card", number: "0012" },
    point: [1.5, "2"],
  });
  assert.ok(await result(page).getByText("Done").isVisible());
});

test("untouched optional fields are left out, and blank values can be sent on purpose", async (t) => {
  const page = await orderForm(t);
  const customer = { name: "Ada" };
  assert.deepEqual(await sent(page), { customer });

  await press(fieldOf(page, "note"), "empty");
  await press(fieldOf(page, "lines"), "empty");
  await control(page, "gift").selectOption("false");
  await control(page, "serial").fill("0");
  await press(page, "Add address");
  assert.deepEqual(await sent(page), {
    customer: { ...customer, address: {} },
    note: "",
    lines: [],
    gift: false,
    serial: 0,
  });

  await press(fieldOf(page, "note"), "null");
  await press(fieldOf(page, "lines"), "empty");
  await control(page, "gift").selectOption("Not set");
  await control(page, "serial").fill("");
  await press(page, "Remove address");
  assert.deepEqual(await sent(page), { customer, note: null });
});

test("a schema that contains itself opens on demand", async (t) => {
  const page = await open(t, browser, `${workshop.url}#plant_tree`);
  await press(page, "Add left");
  await press(page, "Add left");
  await control(page, "name").last().fill("deep");
  assert.deepEqual(await sent(page), { left: { left: { name: "deep" } } });
});

test("a field is what all the members of an allOf say of it", async (t) => {
  const page = await open(t, browser, `${workshop.url}#pack_crate`);
  await control(page, "count").fill("3");
  const sizes = await control(page, "size").locator("option").allTextContents();
  assert.deepEqual(
    sizes.filter((size) => ["s", "m", "l"].includes(size)),
    ["m"],
  );
  assert.deepEqual(await sent(page), { crate: { count: 3 } });
});

test("JSON and the form carry the same value, even one that breaks the schema", async (t) => {
  const page = await orderForm(t);
  await tab(page, "JSON");
  const editor = control(page, "Arguments");
  assert.deepEqual(JSON.parse(await editor.inputValue()), { customer: { name: "Ada" } });

  await editor.fill("{oops");
  await tab(page, "Form");
  assert.match(await page.locator(".issues p").textContent(), /not valid JSON/);

  const values = [
    { customer: { name: "a\r\nb", stray: [1] }, payment: { kind: "cash" }, note: null, lines: [], extra: { a: null } },
    { customer: null, speed: "warp", gift: 0, lines: [null, {}, 1], labels: { "": 1 }, point: "x", note: "", more: "" },
  ];
  for (const value of values) {
    await tab(page, "JSON");
    await editor.fill(JSON.stringify(value));
    await tab(page, "Form");
    await fieldOf(page, "speed").waitFor();
    assert.deepEqual(await sent(page), value);
  }
});

test("a 64-bit number keeps its digits both ways", async (t) => {
  const page = await orderForm(t);
  await control(page, "serial").fill("9007199254740993");
  await tab(page, "JSON");
  assert.match(await run(page), /9007199254740993/);
  assert.match(await result(page).textContent(), /9007199254740993/);
});

test("a file is picked and an image is shown", async (t) => {
  const page = await open(t, browser, `${workshop.url}#upload`);
  await control(page, "photo").setInputFiles({ name: "a.txt", mimeType: "text/plain", buffer: Buffer.from("hello") });
  await fieldOf(page, "photo").getByRole("button", { name: "Remove" }).waitFor();
  await run(page);
  assert.match(await result(page).textContent(), /filename="a.txt"\s+Content-Type: text\/plain\s+hello/);

  await page.getByRole("link", { name: "picture" }).click();
  await page.getByText("This tool takes no arguments.").waitFor();
  await run(page);
  const width = (image) => image.decode().then(() => image.naturalWidth);
  assert.equal(await result(page).getByRole("img").evaluate(width), 1);
});

test("a destructive tool asks first", async (t) => {
  const page = await open(t, browser, `${orders}#cancel_order`);
  let calls = 0;
  page.on("request", (request) => request.url().includes("api/call") && calls++);
  await control(page, "id").fill("1");
  for (const decline of ["Enter", "Escape"]) {
    await press(page, "Run");
    await page.getByRole("dialog").waitFor();
    await page.keyboard.press(decline);
    await page.locator("dialog").waitFor({ state: "detached" });
  }
  await press(page, "Run");
  await run(page, () => press(page, "Run it"));
  assert.equal(calls, 1);
  assert.match(await result(page).getByRole("alert").textContent(), /there is no order 1/);
});

test("cancelling a call ends it all the way to the API", async (t) => {
  const page = await open(t, browser, `${workshop.url}#slow`);
  const [[pending]] = await Promise.all([once(workshop.server, "slow"), press(page, "Run")]);
  await Promise.all([once(pending, "close"), press(page, "Cancel")]);
  await result(page).getByText("Cancelled").waitFor();
});

test("the second tab shows what each provider would be sent, with its report", async (t) => {
  const page = await open(t, browser, `${orders}#search_orders`);
  const printed = (...words) =>
    JSON.parse(execFileSync(join(process.env.BIN, "orders"), [...words, "--only", "search_orders"], { stdio: "pipe" }));
  await tab(page, "Providers");
  const menu = page.getByRole("combobox", { name: "Provider" });
  assert.equal(await menu.locator("option").count(), 13);

  for (const [provider, ...flags] of [["gemini-openapi"], ["openai-chat", "--strict"]]) {
    await menu.selectOption(provider);
    if (flags.length > 0) await page.getByLabel("Strict mode").check();
    const shown = page.locator(".providers .columns:not([aria-busy])");
    const declarations = await shown.getByRole("region", { name: "Declaration" }).locator("pre").textContent();
    assert.deepEqual(JSON.parse(declarations), printed("export", "--to", provider, ...flags));
    const messages = printed("check", "--json", "--to", provider, ...flags).map(({ message }) => message);
    assert.ok(messages.length > 0);
    assert.deepEqual(await shown.locator(".findings p").allTextContents(), [...new Set(messages)]);
  }
});

test("the keyboard alone searches, chooses, fills and runs", async (t) => {
  const page = await open(t, browser, orders);
  await page.getByRole("form").waitFor();
  await page.keyboard.type("/by its NUMBER");
  assert.equal(await page.getByRole("navigation").getByRole("link").count(), 1);
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await control(page, "id").waitFor();
  for (let stops = 0; !(await isFocused(control(page, "id"))); stops++) {
    assert.ok(stops < 4);
    await page.keyboard.press("Tab");
  }
  await page.keyboard.type("1003");
  assert.deepEqual(await sent(page, () => page.keyboard.press("Enter")), { id: 1003 });
});

test("a phone in the dark shows one pane at a time, and nothing spills sideways", async (t) => {
  const page = await orderForm(t, { viewport: { width: 360, height: 700 }, colorScheme: "dark" });
  await press(page, "Add item to lines");
  await control(page, "sku").fill("x".repeat(200));
  await control(page, "qty").fill("1");
  await run(page);
  assert.equal(await page.getByRole("navigation").isVisible(), false);
  assert.equal(await page.locator("main").evaluate((main) => main.scrollWidth), 360);
  const lightness = () => page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)));
  assert.ok((await lightness()) < 50);
  await page.emulateMedia({ colorScheme: "light" });
  assert.ok((await lightness()) > 200);

  await page.getByRole("link", { name: "All tools" }).click();
  await page.getByRole("link", { name: "place_order" }).click();
  assert.equal(await control(page, "name").inputValue(), "Ada");
});

test("hostile names, descriptions and results stay text", async (t) => {
  const description = `${HOSTILE} [go](javascript:window.pwned=1)`;
  const properties = { [HOSTILE]: { enum: [HOSTILE], description }, constructor: { type: "string", default: HOSTILE } };
  const name = `${HOSTILE}/../%?#`;
  const tools = [
    { name: "first", inputSchema: {} },
    { name, title: HOSTILE, description, inputSchema: { type: "object", properties } },
  ];
  const page = await open(t, browser, await startUi("standard-tool", ["--from", saved({ tools })]));
  const isInert = async () => {
    assert.equal(await page.locator("body :is(img, script, a[href^=javascript])").count(), 0);
    assert.equal(await page.evaluate(() => window.pwned), undefined);
  };
  await page.getByRole("link").filter({ hasText: "pwned" }).click();
  await control(page, HOSTILE).selectOption({ label: HOSTILE });
  assert.equal(await page.getByRole("heading", { level: 1 }).textContent(), name);
  assert.deepEqual(await sent(page), { [HOSTILE]: HOSTILE });
  await isInert();

  const echo = await open(t, browser, `${workshop.url}#hostile`);
  await run(echo);
  assert.equal(await result(echo).getByText(HOSTILE).count(), 3);
  assert.equal(await echo.locator("body :is(img, script)").count(), 0);
});

test("with a token, the page asks for it", async (t) => {
  const page = await open(t, browser, await startUi("orders", [], { STANDARD_TOOL_TOKEN: "open-sesame" }));
  await control(page, "Token").fill("wrong");
  await press(page, "Continue");
  await page.getByText("refused that token").waitFor();
  await control(page, "Token").fill("open-sesame");
  await press(page, "Continue");
  await run(page);
  assert.ok(await result(page).getByText("Done").isVisible());
});
