import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { getEventListeners, once } from "node:events";
import { test } from "node:test";
import { promisify } from "node:util";
import { Worker } from "node:worker_threads";
import type { StandardJSONSchemaV1, StandardSchemaV1 } from "@standard-schema/spec";
import { initTRPC } from "@trpc/server";
import { type StandardToolV0, StandardToolValidationError, type ToolContext } from "standard-tool-rs";
import { tools } from "../../examples/orders-node/index.js";
import { loadFixture, named, untilHanging } from "./fixtures/addon.ts";

const orders: StandardToolV0[] = tools;
const search = named(orders, "search_orders");
const schema: StandardSchemaV1 & StandardJSONSchemaV1 = search.inputSchema ?? assert.fail("no input schema");
const fixture = loadFixture();
const run = async (name: string, input: unknown = {}, context?: ToolContext) =>
  named(fixture, name).execute(input, context);

/** A module that has the fixture's tools as `tool(name)`, for another process or thread. */
function script(body: string): string {
  const addon = JSON.stringify(new URL("fixtures/addon.ts", import.meta.url));
  return `const { loadFixture, named } = await import(${addon}); const tool = (name) => named(loadFixture(), name); ${body}`;
}
const asUrl = (source: string) => new URL(`data:text/javascript,${encodeURIComponent(source)}`);
const node = (source: string, env = {}) =>
  promisify(execFile)(process.execPath, ["--input-type=module", "--eval", source], {
    env: { ...process.env, ...env },
    timeout: 60_000,
  });

test("each tool is a plain object that describes itself", () => {
  assert.deepEqual(orders.map(({ name }) => name).toSorted(), ["cancel_order", "get_order", "search_orders"]);
  const whoami = named(fixture, "whoami");
  assert.equal(Object.getPrototypeOf(whoami), Object.prototype);
  assert.partialDeepStrictEqual(whoami, {
    title: "Who am I",
    description: "Names the caller.",
    meta: { readOnly: true },
  });
  assert(!("title" in named(fixture, "crash")) && !("meta" in named(fixture, "crash")));
  assert.equal(schema["~standard"].version, 1);
  assert.equal(named(fixture, "double").inputSchema?.["~standard"].vendor, "fixture");
});

test("jsonSchema gives a fresh object for each target, and throws on an unknown one", () => {
  const { input, output } = schema["~standard"].jsonSchema;
  for (const target of ["draft-2020-12", "draft-07", "openapi-3.0"]) {
    const first = input({ target });
    first.properties = "changed";
    assert.equal(typeof input({ target }).properties, "object");
  }
  assert.throws(() => input({ target: "draft-99" }), /draft-99/);
  assert.throws(() => output({ target: "draft-99" }), /draft-99/);
  assert.throws(() => input(undefined as never), /pass a target/);
  const sides = named(fixture, "double").inputSchema?.["~standard"].jsonSchema;
  assert.deepEqual(sides?.input({ target: "draft-07" }).properties, { n: { type: "string" } });
  assert.deepEqual(sides?.output({ target: "draft-07" }).properties, { n: { type: "integer" } });
});

test("validate answers at once with a value or with issues, unless the schema is async", async () => {
  assert.deepEqual(schema["~standard"].validate({ limit: 2 }), { value: { limit: 2 } });
  const { issues = [] } = schema["~standard"].validate({ limit: 0, status: "lost" }) as StandardSchemaV1.FailureResult;
  assert.deepEqual(issues.map(({ path }) => path).toSorted(), [["limit"], ["status"]]);

  const slow = named(fixture, "double").inputSchema?.["~standard"];
  assert.deepEqual(await slow?.validate({ n: "21" }), { value: { n: 21 } });
  assert.deepEqual(await slow?.validate({}), { issues: [{ message: "must be digits", path: ["n"] }] });
});

test("a Rust input schema is a tRPC input", async () => {
  const t = initTRPC.create();
  const caller = t
    .router({ search: t.procedure.input(schema).query(({ input }) => search.execute(input)) })
    .createCaller({});
  assert.equal(((await caller.search({ limit: 2 })) as unknown[]).length, 2);
  await assert.rejects(
    caller.search({ limit: 5000 }),
    (error: { code: string; cause: StandardSchemaV1.FailureResult }) => {
      assert.deepEqual([error.code, error.cause.issues[0]?.path], ["BAD_REQUEST", ["limit"]]);
      return true;
    },
  );
});

test("invalid input and output reject with a validation error", async () => {
  await assert.rejects(run("numbers", { signed: [1, "2"] }), (error) => {
    assert(error instanceof StandardToolValidationError);
    assert.deepEqual([error.target, error.issues.map(({ path }) => path)], ["input", [["signed", 1]]]);
    return true;
  });
  await assert.rejects(run("bad_output"), {
    name: "StandardToolValidationError",
    target: "output",
    message: /: total: /,
  });
  assert.equal(await named(fixture, "whoami").execute(undefined), null);
});

test("what JSON can't carry is invalid input, with its path", async () => {
  const cycle: Record<string, unknown> = {};
  cycle.self = cycle;
  let deep: unknown = [];
  for (let level = 0; level < 100_000; level++) deep = [deep];
  await assert.rejects(run("numbers", { float: NaN }), { target: "input", message: /: float: NaN/ });
  await assert.rejects(run("numbers", { signed: new Set([1]) }), { target: "input", message: /: signed: a Set/ });
  await assert.rejects(run("numbers", cycle), { target: "input", message: /circular/ });
  await assert.rejects(run("numbers", { signed: deep }), { target: "input" });
  await assert.rejects(run("count", { text: "x".repeat(17 << 20) }), { target: "input" });
});

test("no integer is rounded silently", async () => {
  const input = { unsigned: 2n ** 64n - 1n, signed: [-(2n ** 63n), 2 ** 53 - 1], float: 1e17 };
  assert.deepEqual(await run("numbers", input), { ...input, printed: "18446744073709551615" });
  await assert.rejects(run("numbers", { signed: [1, 2 ** 53] }), {
    target: "input",
    message: /signed\.1: .*pass a BigInt/,
  });
  await assert.rejects(run("numbers", { unsigned: 2n ** 64n }), { target: "input", message: /unsigned: / });
  const checked = await named(fixture, "numbers").inputSchema?.["~standard"].validate({ unsigned: 2n ** 63n + 1n });
  assert.deepEqual(checked, { value: { unsigned: 2n ** 63n + 1n } });
});

test("a panic rejects, with its text in the cause alone, and the next call works", async () => {
  for (const failing of [() => run("crash"), () => run("whoami", {}, { user: "panic" })]) {
    await assert.rejects(failing, (error: Error & { kind: string }) => {
      assert.equal(error.kind, "internal");
      assert.doesNotMatch(error.message, /secret/);
      assert.match(String(error.cause), /secret/);
      return true;
    });
  }
  assert.equal(await run("whoami", {}, { user: "ada" }), "ada");
});

test("the hook reads only the fields that it asks for, and may refuse the call", async () => {
  const context: ToolContext = { user: "ada" };
  context.self = context;
  assert.equal(await run("whoami", {}, context), "ada");
  await assert.rejects(run("whoami", {}, { user: "banned" }), { name: "StandardToolError", kind: "denied" });
  for (const user of [{ password: "secret" }, context]) {
    await assert.rejects(run("whoami", {}, { user }), { message: "cannot read `user` of the call's context" });
  }
});

test("sync handlers block neither the event loop nor one another", async () => {
  // Each blocks until all have come, and the later ones are started by a timer.
  const calls = 40;
  const later = () => new Promise((resolve) => setTimeout(() => resolve(run("meet", { calls }))));
  const met = await Promise.all([run("meet", { calls }), ...Array.from({ length: calls - 1 }, later)]);
  assert.deepEqual(met, Array(calls).fill(true));
});

test("an abort signal cancels every call that shares it, by either name", async () => {
  const controller = new AbortController();
  const { signal } = controller;
  const reason = new Error("changed my mind");
  await run("whoami", {}, { signal });
  assert.equal(getEventListeners(signal, "abort").length, 0);

  const calls = [{ signal }, { abortSignal: signal }].map((context) =>
    assert.rejects(run("hang", {}, context), reason),
  );
  await untilHanging(fixture, 2);
  controller.abort(reason);
  await Promise.all(calls);
  await untilHanging(fixture, 0);
  await assert.rejects(run("hang", {}, { signal }), reason);
});

test("progress and media reach their listeners before the result", async () => {
  const heard: unknown[] = [];
  await run("count", {}, { onProgress: (progress) => heard.push(progress) });
  assert.deepEqual(await run("picture", {}, { onContent: (content) => heard.push(...content) }), { width: 1 });
  assert.deepEqual(heard, [
    { done: 1, total: 2 },
    { done: 2, total: 2 },
    { type: "text", text: '{"width":1}' },
    { type: "image", data: "UE5H", mimeType: "image/png" },
  ]);
  await assert.rejects(run("count", {}, { onProgress: () => assert.fail("a broken listener") }), /a broken listener/);
});

test("Node waits for a running call, through garbage collection, and then exits", async () => {
  const body = `
    tool("hang").execute({}, { signal: AbortSignal.timeout(1) }).catch(() => {});
    tool("count").execute({});
    tool("double").execute({ n: "21" }).then(console.log);
    gc();`;
  assert.equal((await node(script(body), { NODE_OPTIONS: "--expose-gc" })).stdout, "42\n");
});

test("workers share the tools, and ending one cancels its calls", async () => {
  const body = `
    tool("hang").execute({});
    const { parentPort } = await import("node:worker_threads");
    parentPort.postMessage(await tool("whoami").execute({}, { user: "worker" }));`;
  const workers = [1, 2].map(() => new Worker(asUrl(script(body))));
  assert.deepEqual(await Promise.all(workers.map((worker) => once(worker, "message"))), [["worker"], ["worker"]]);
  await untilHanging(fixture, 2);
  await Promise.all(workers.map((worker) => worker.terminate()));
  await untilHanging(fixture, 0);
});

test("a process whose workers alone load the addon outlives them", async () => {
  // The second call ends after its worker has.
  const worker = asUrl(script(`await tool("count").execute({}); tool("double").execute({ n: "1" }); process.exit(7);`));
  const main = `
    const [{ Worker }, { once }] = await Promise.all([import("node:worker_threads"), import("node:events")]);
    for (let round = 0; round < 3; round++) {
      console.log(...(await once(new Worker(new URL(${JSON.stringify(worker)}), { execArgv: [] }), "exit")));
    }`;
  assert.equal((await node(main)).stdout, "7\n7\n7\n");
});

test("an error or a panic in making the tools is thrown by the load", async () => {
  const source = script(`try { loadFixture(); } catch (error) { console.log(error.message); }`);
  assert.match((await node(source, { FIXTURE_LOAD: "error" })).stdout, /cannot make the addon's tools: no database/);
  assert.match((await node(source, { FIXTURE_LOAD: "panic" })).stdout, /no configuration/);
});

test("a layer runs, with the id that AI SDK or Mastra gives a tool that has no adapter", async () => {
  assert.equal(await run("layered", {}, { toolCallId: "a" }), "the caller of a");
  assert.equal(await run("layered", {}, { agent: { toolCallId: "b" } }), "the caller of b");
  assert.equal(await run("layered", {}, { toolCallId: 7 }), "the caller of no id");
  assert.equal(await run("layered"), "the caller of no id");
});
