import assert from "node:assert/strict";
import { test } from "node:test";
import { StandardToolValidationError, standardTool, withFormattedOutput } from "standard-tool-rs";
import { z } from "zod";
import { arktypeTool, valibotTool, zodTool } from "./fixtures/tools.ts";

const about = { name: "test", description: "A test." };

test("each side's transform runs once", async () => {
  const result: { said: string } = await zodTool.execute({ text: "hi" });
  assert.deepEqual(result, { said: "hi!?" });
});

test("invalid input names every field, whatever the library, and the handler never runs", async () => {
  const cases = [
    [zodTool, { text: "", times: 9 }, /^input validation failed: text: .+; times: .+$/],
    [valibotTool, { numbers: [1, "2", "3"] }, /^input validation failed: numbers\.1: .+; numbers\.2: .+$/],
    [arktypeTool, { name: "", formal: 1 }, /^input validation failed: name: .+; formal: .+$/],
  ] as const;
  for (const [tool, input, message] of cases) {
    await assert.rejects(async () => tool.execute(input as never), {
      name: "StandardToolValidationError",
      target: "input",
      message,
    });
  }
});

test("invalid output says which side failed", async () => {
  const tool = standardTool({
    ...about,
    outputSchema: z.object({ total: z.number() }),
    execute: () => ({ total: NaN }),
  });
  await assert.rejects(async () => tool.execute({}), {
    target: "output",
    message: /^output validation failed: total: /,
  });
});

test("absent and null input are read as {}, and a side without a schema passes through", async () => {
  const checked = standardTool({ ...about, inputSchema: z.object({ n: z.int().default(1) }), execute: ({ n }) => n });
  assert.equal(await checked.execute(undefined as never), 1);
  assert.equal(await checked.execute(null as never), 1);
  const value = new Date();
  assert.equal(await standardTool({ ...about, execute: (input) => input }).execute(value), value);
});

test("the context reaches the handler untouched, and an async schema is awaited", async () => {
  const tool = standardTool({
    ...about,
    inputSchema: z.object({ id: z.string().refine(async (id) => id === "known") }),
    execute: (_, context: { locale: string }) => context,
  });
  const context = { locale: "fr" };
  assert.equal(await tool.execute({ id: "known" }, context), context);
  await assert.rejects(async () => tool.execute({ id: "other" }, context), StandardToolValidationError);
});

test("the message cuts long lists and keys, and `issues` has them all", () => {
  const issues = Array.from({ length: 25 }, (_, index) => ({
    message: "bad",
    path: [{ key: "k".repeat(500) }, index],
  }));
  const error = new StandardToolValidationError("input", issues);
  assert.match(error.message, /^input validation failed: k{100}…\.0: bad; .*\.19: bad; and 5 more$/);
  assert.equal(error.issues.length, 25);
  assert(!(new Error("other") instanceof StandardToolValidationError));
});

test("a formatted tool gives failures as results, and has no output schema", async () => {
  const formatted = withFormattedOutput(zodTool);
  assert.deepEqual(await formatted.execute({ text: "a" }), { said: "a!?" });
  assert.match(JSON.stringify(await formatted.execute({ text: "" })), /^{"error":"input validation failed: text: /);
  assert(!("outputSchema" in formatted));
  const throwsText = withFormattedOutput({ ...about, execute: () => Promise.reject("no luck") });
  assert.deepEqual(await throwsText.execute({}), { error: "no luck" });
});

test("a formatter runs once, may be async, and its own error passes through", async () => {
  let runs = 0;
  const tool = withFormattedOutput(zodTool, async (result) => {
    runs++;
    if (result instanceof Error) return "failed";
    throw new Error(`cannot format ${result.said}`);
  });
  assert.equal(await tool.execute({ text: "" }), "failed");
  await assert.rejects(async () => tool.execute({ text: "a" }), { message: "cannot format a!?" });
  assert.equal(runs, 2);
});

test("formatting twice is refused, and a cancelled call is not formatted", async () => {
  // @ts-expect-error: it is a compile error too.
  assert.throws(() => withFormattedOutput({ ...withFormattedOutput(zodTool) }), /already formatted/);
  const tool = withFormattedOutput(standardTool({ ...about, execute: (_, { signal }) => signal?.throwIfAborted() }));
  await assert.rejects(async () => tool.execute({}, { signal: AbortSignal.abort() }), { name: "AbortError" });
});
