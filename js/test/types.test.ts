// `tsc` checks this file. Running it shows that the calls which it allows do work.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  type StandardToolV0,
  standardTool,
  type ToolContext,
  type ToolDefinition,
  withFormattedOutput,
} from "standard-tool-rs";
import { z } from "zod";

type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
type Parts<Tool> = Tool extends StandardToolV0<infer I, infer O, infer F> ? [I, O, F] : never;
type City = { city: string };
type Weather = { tempC: number };

const about = { name: "tool", description: "A tool." };
const schemas = { inputSchema: z.object({ city: z.string() }), outputSchema: z.object({ tempC: z.number() }) };
const weather = standardTool({ ...about, ...schemas, execute: async ({ city }) => ({ tempC: city.length }) });
const hello = standardTool({ ...about, execute: () => "hello" });

test("code written for the proposal: a handler that ignores the context", async () => {
  const formatted = withFormattedOutput(weather);
  const asText = withFormattedOutput(weather, (result) => (result instanceof Error ? "?" : `${result.tempC}°C`));
  weather satisfies StandardToolV0<City, Weather>;
  formatted satisfies StandardToolV0<City, Weather, Weather | { error: string }>;
  asText satisfies StandardToolV0<City, Weather, string>;
  true satisfies Same<Parts<typeof asText>, [City, Weather, string]>;
  assert.equal(await asText.execute({ city: "Paris" }, "any context" as unknown), "5°C");
  // @ts-expect-error: the city is no number.
  assert.equal(await asText.execute({ city: 1 }), "?");
});

test("code written for the proposal: a tool without input", async () => {
  // biome-ignore-start lint/suspicious/noConfusingVoidType: it is the proposal's type for no input.
  hello satisfies StandardToolV0<void, string>;
  withFormattedOutput(hello) satisfies StandardToolV0<void, string, string | { error: string }>;
  true satisfies Same<Parts<typeof hello>[0], void>;
  true satisfies Same<Parameters<typeof hello.execute>[0], Parameters<StandardToolV0<void>["execute"]>[0]>;
  // biome-ignore-end lint/suspicious/noConfusingVoidType: see above.
  assert.equal(await hello.execute(), "hello");
  assert.equal(await withFormattedOutput(hello).execute(), "hello");
  assert.equal(await withFormattedOutput(standardTool({ ...about, execute: () => 1 })).execute(), 1);
});

test("an annotation types every caller", async () => {
  const greet = standardTool({
    ...about,
    execute: (name: string, context: { locale: string }) => name + context.locale,
  });
  greet satisfies StandardToolV0<string, string, string, { locale: string }>;
  assert.equal(await withFormattedOutput(greet).execute("a", { locale: "b" }), "ab");
  // @ts-expect-error: the locale is missing.
  await greet.execute("a", { user: "b" });
  // @ts-expect-error: the input is missing.
  await withFormattedOutput(greet).execute();

  // @ts-expect-error: formatting keeps the context's type.
  await withFormattedOutput(greet).execute("a", { user: "b" });

  const locale = standardTool({ ...about, execute: (_, context: { locale: string }) => context.locale });
  // @ts-expect-error: the locale is no number.
  assert.equal(await locale.execute(undefined, { locale: 1 }), 1);
});

test("released code: a context without an annotation, and input for a tool that needs none", async () => {
  const reads = standardTool({
    ...about,
    ...schemas,
    execute(_, context) {
      context.onProgress?.({ done: 1 });
      return { tempC: context.signal?.aborted || context.user ? 0 : 1 };
    },
  });
  const done: number[] = [];
  await reads.execute({ city: "" }, { onProgress: (progress) => done.push(progress.done) });
  await withFormattedOutput(reads).execute({ city: "" }, { onProgress: (progress) => done.push(progress.done) });
  assert.deepEqual(done, [1, 1]);

  const echo = standardTool({ ...about, execute: (input, { signal }) => (typeof input === "string" ? input : signal) });
  assert.equal(await echo.execute("a"), "a");
  assert.equal(await withFormattedOutput(hello).execute({}), "hello");
  [hello, echo, reads] satisfies StandardToolV0<unknown, unknown, unknown, ToolContext>[];
  standardTool({ ...about, execute: () => "" }) satisfies StandardToolV0<City, string>;
  for (const tool of [hello, echo]) await tool.execute({});
  hello.inputSchema?.["~standard"].vendor satisfies string | undefined;

  const one = standardTool({ ...about, execute: () => 1 });
  for (const tool of [hello, one]) await tool.execute({});
  for (const tool of [hello, weather]) await tool.execute({ city: "" });
  await withFormattedOutput(hello).execute({}, { user: "a", onContent: (blocks) => blocks.length });

  const explicit = standardTool<City>({ ...about, execute: ({ city }) => city });
  const annotated = standardTool({ ...about, execute: (_, context: ToolContext & { user: string }) => context.user });
  const generic = <I, V, R, O, C>(definition: ToolDefinition<I, V, R, O, C>): StandardToolV0<I, O, O, C> =>
    standardTool(definition);
  assert.equal(await explicit.execute({ city: "a" }), "a");
  assert.equal(await annotated.execute({}, { user: "a", signal: undefined }), "a");
  assert.equal(await generic({ ...about, execute: () => "a" }).execute({}), "a");
});
