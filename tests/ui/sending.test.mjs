// What is sent is what was typed, or a message says why not.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { control, fieldOf, issuesOf, launch, open, press, result, run, sent, stops, tab } from "./support.mjs";
import { startWorkshop } from "./workshop.mjs";

const [browser, workshop] = await Promise.all([launch(), startWorkshop()]);
after(() => browser.close());

const formOf = (t, tool) => open(t, browser, `${workshop.url}#${tool}`);

async function orderForm(t) {
  const page = await formOf(t, "place_order");
  await control(page, "name").fill("Ada");
  return page;
}

/** Presses Run, and gives the message that stops the call from leaving the page. */
async function refusal(page) {
  const calls = [];
  const record = (request) => request.method() === "POST" && calls.push(request.postData());
  page.on("request", record);
  await press(page, "Run");
  const message = await page.locator(".issues p").textContent();
  page.off("request", record);
  assert.deepEqual(calls, []);
  return message;
}

test("a key that is used twice is refused, in a map and in JSON", async (t) => {
  const page = await orderForm(t);
  await press(page, "Add labels");
  for (const [index, count] of ["1", "2"].entries()) {
    await press(page, "Add entry to labels");
    await control(page, "Key").nth(index).fill("a");
    await control(page, "a").nth(index).fill(count);
  }
  assert.match(await refusal(page), /"a" is used twice/);
  await control(page, "Key").first().fill("b");
  assert.equal(await page.locator(".issues p").count(), 0);
  assert.deepEqual((await sent(page)).labels, { b: 1, a: 2 });

  await tab(page, "JSON");
  await control(page, "Arguments").fill(String.raw`{"a": {"b": 1}, "b": "{\"b\":", "\u0061": 2}`);
  assert.match(await refusal(page), /the key "a" twice/);
});

test("a blank item or entry is refused, and an empty string can be chosen", async (t) => {
  const page = await formOf(t, "tally");
  assert.deepEqual(await sent(page), { first: [] });
  await control(page, "first.0").fill("a");
  await press(page, "Add item to first");
  assert.match(await refusal(page), /blank/);
  await press(fieldOf(page, "first.1"), "empty");
  await press(page, "Add item to counts");
  assert.match(await refusal(page), /blank/);
  await press(fieldOf(page, "counts.0"), "Remove");
  assert.deepEqual(await sent(page), { first: ["a", ""] });

  const order = await orderForm(t);
  await press(order, "Add labels");
  await press(order, "Add entry to labels");
  await control(order, "Key").fill("a");
  assert.match(await refusal(order), /blank/);
});

test("the chosen branch's tag is sent though it has a default, and no other constant is", async (t) => {
  const page = await formOf(t, "adopt");
  for (const [index, kind] of ["cat", "dog", "hen"].entries()) {
    await control(page, "pet").selectOption(String(index));
    await control(page, "name").fill("Rex");
    assert.deepEqual(await sent(page), { pet: { kind, name: "Rex" } });
  }
});

test("branches without a tag or a title have labels that tell them apart", async (t) => {
  const page = await formOf(t, "adopt");
  await control(page, "owner").waitFor();
  assert.deepEqual(await control(page, "owner").locator("option").allTextContents(), [
    "Not set",
    "id (id: integer)",
    "id (id: string)",
    "list (of string)",
    "list (of integer)",
    "string (A nickname)",
    "string (A full name)",
  ]);
  await control(page, "owner").selectOption("string (A nickname)");
  await stops(page, fieldOf(page, "owner"), /blank/);
  await press(fieldOf(page, "owner"), "empty");
  assert.deepEqual(await sent(page), { owner: "" });
});

test("a number is as it was typed after a trip through JSON, and in the result", async (t) => {
  const page = await formOf(t, "tally");
  await control(page, "first.0").fill("a");
  for (const number of ["1.0", "1e-400", "0.12345678901234567891"]) {
    await control(page, "ratio").fill(number);
    await tab(page, "JSON");
    await tab(page, "Form");
    assert.equal(await control(page, "ratio").inputValue(), number);
  }
  assert.match(await run(page), /0\.12345678901234567891/);
  assert.match(await result(page).textContent(), /0\.12345678901234567891/);
});

test("a tuple's members take the types of the places that they move to", async (t) => {
  const page = await orderForm(t);
  for (const [index, text] of ["1.5", "2"].entries()) {
    await press(page, "Add item to point");
    await control(page, `point.${index}`).fill(text);
  }
  await press(fieldOf(page, "point.0"), "Remove");
  await press(page, "Add item to point");
  await control(page, "point.1").fill("3");
  assert.deepEqual((await sent(page)).point, [2, "3"]);
});

test("Run waits for a file that is still being read", async (t) => {
  const page = await formOf(t, "upload");
  const chooseAndRun = (picker) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([new Uint8Array(300_000)], "large.bin"));
    picker.files = transfer.files;
    picker.dispatchEvent(new Event("change", { bubbles: true }));
    picker.form.requestSubmit();
  };
  const { photo } = await sent(page, () => control(page, "photo").evaluate(chooseAndRun));
  assert.equal(Buffer.from(photo.data, "base64").length, 300_000);
});

test("a message goes when its field is changed, and the others stay", async (t) => {
  const page = await orderForm(t);
  await control(page, "name").fill("A");
  await control(page, "serial").fill("many");
  await run(page);
  assert.match(await issuesOf(fieldOf(page, "name")), /at least 2/);
  await control(page, "name").fill("Ada");
  assert.equal(await issuesOf(fieldOf(page, "name")), "");
  assert.equal(await control(page, "name").getAttribute("aria-invalid"), null);
  assert.match(await issuesOf(fieldOf(page, "serial")), /integer/);
});

test("the question before a destructive call shows no secret, and the call has them", async (t) => {
  const page = await formOf(t, "close_account");
  const value = { user: "ada", password: "hunter2", keys: ["k-1"], login: { pin: "4321" } };
  await tab(page, "JSON");
  await control(page, "Arguments").fill(JSON.stringify(value));
  await tab(page, "Form");
  await press(page, "Run");
  const dots = "••••••";
  const shown = JSON.parse(await page.getByRole("dialog").locator("pre").textContent());
  assert.deepEqual(shown, { user: "ada", password: dots, keys: [dots], login: { pin: dots } });
  assert.deepEqual(await sent(page, () => press(page, "Run it")), value);
});

test("the browser's Back answers the question with no", async (t) => {
  const page = await formOf(t, "tally");
  let calls = 0;
  page.on("request", (request) => request.url().includes("api/call") && calls++);
  await page.getByRole("link", { name: "close_account" }).click();
  await control(page, "user").fill("ada");
  await press(page, "Run");
  await page.getByRole("dialog").waitFor();
  await page.goBack();
  await page.locator("dialog").waitFor({ state: "detached" });
  await page.goForward();
  await press(page, "Run");
  await run(page, () => press(page, "Run it"));
  assert.equal(calls, 1);
});
