// A guard holds however a tool is copied, wrapped or answered.
import assert from "node:assert/strict";
import { test } from "node:test";
import { inspect } from "node:util";
import { type StandardToolV0, standardTool, withFormattedOutput } from "standard-tool-rs";
import { bind, fit, toolSet } from "standard-tool-rs/providers";
import { z } from "zod";
import { ai } from "../drivers/ai.ts";
import { runAgent, scriptedModel } from "../drivers/mastra.ts";

const KEY = "sk-live-0123456789";
const input = { order: 7 };

function shop(options: Partial<StandardToolV0> = {}) {
  const ran: unknown[] = [];
  const inputSchema = z.object({ order: z.int(), key: z.string().optional() });
  const definition = { name: "refund", description: "Refunds.", inputSchema, execute: (it: unknown) => ran.push(it) };
  return { ran, refund: standardTool({ ...definition, ...(options as object) }) as StandardToolV0 };
}

const run = async (tools: Iterable<StandardToolV0>, context = {}) =>
  (await bind("anthropic", tools)).call("1", "refund", input).run(context);

test("a mark that is added to a copy is obeyed, and asked about once", async (t) => {
  const [plain, ruled] = [shop(), shop({ needsApproval: () => false })];
  for (const tool of [plain.refund, ruled.refund, ...(await fit("anthropic", [ruled.refund]))]) {
    assert.match((await run([{ ...tool, needsApproval: true }])).error?.message ?? "", /`onApproval`/);
  }
  await assert.rejects(async () => ({ ...plain.refund, needsApproval: true }).execute(input), /nobody to ask/);
  assert.deepEqual([plain.ran, ruled.ran], [[], []]);

  const [always, onApproval] = [shop({ needsApproval: () => true }), t.mock.fn(() => true)];
  await run([{ ...always.refund, needsApproval: () => false }], { onApproval });
  assert.deepEqual([onApproval.mock.callCount(), always.ran], [1, [input]]);

  const set = await toolSet([plain.refund]);
  assert.throws(() => Object.assign(set.get("refund") ?? {}, { needsApproval: true }), TypeError);
  assert.match((await run(set.needsApprovalIf(() => true))).error?.message ?? "", /`onApproval`.*`runApproved`/);
});

test("Mastra asks about a call whose nulls it will drop", async () => {
  const [{ refund, ran }, calls] = [
    shop({ needsApproval: true }),
    [{ name: "refund", input: { ...input, key: null } }],
  ];
  await runAgent({ tools: [refund], calls }, scriptedModel(calls, { provider: "openai.responses", modelId: "gpt-5" }));
  assert.deepEqual(ran, []);
});

test("no cause of an error brings a secret to a layer or a caller", async () => {
  const { refund } = shop({
    execute(given) {
      throw new Error("upstream failed", { cause: Object.assign(new Error("401"), { request: given }) });
    },
  });
  const seen: unknown[] = [];
  const tools = (await toolSet([refund])).pinSecret("key", KEY).around((call, next) =>
    next(call).catch((error) => {
      seen.push(error);
      throw error;
    }),
  );
  seen.push((await run(tools)).error);
  assert.match(inspect(seen, { depth: null }), /upstream failed.*upstream failed/s);
  assert.doesNotMatch(inspect(seen, { depth: null }), new RegExp(KEY));
});

test("a wrapper that would get round a setting is refused", async () => {
  const set = await toolSet([shop().refund]);
  const copies = await toolSet([...set].map((tool) => ({ ...tool })));
  assert.throws(() => copies.pinSecret("key", KEY), /pin it in that set/);
  const formatted = await toolSet([withFormattedOutput(shop().refund)]);
  assert.throws(() => formatted.maskErrors(), /can't be masked/);
  const searchable = [...set.searchableExcept(() => false)];
  await assert.rejects(toolSet(searchable.map((tool) => withFormattedOutput(tool))), /copy of `call_tool`/);
  const { refund } = shop({ toModelOutput: () => ({ type: "text", value: "Sent." }) });
  assert.throws(() => withFormattedOutput(refund), /toModelOutput/);
});

test("a handler does not start after an abort", async () => {
  const [{ refund, ran }, controller] = [shop({ needsApproval: true }), new AbortController()];
  const onApproval = () => controller.abort() === undefined;
  await assert.rejects(run(await toolSet([refund]), { signal: controller.signal, onApproval }), { name: "AbortError" });
  assert.deepEqual(ran, []);
});

test("a failure after the handler says that the call ran", async () => {
  const fail = () => assert.fail("broken");
  const layered = (await toolSet([shop().refund])).around((call, next) => next(call).then(fail));
  const invalid = shop({ outputSchema: z.string() }).refund;
  const messages = [
    (await run(layered)).error?.message,
    (await run(layered.maskErrors())).error?.message,
    (await run([shop({ toModelOutput: fail }).refund])).error?.message,
    JSON.stringify(await withFormattedOutput(invalid).execute(input)),
    (await ai.run({ tools: [invalid], calls: [{ name: "refund", input }] })).results[0]?.text,
  ];
  for (const message of messages) assert.match(message ?? "", /the call ran, and may have taken effect/);
});

test("`finish` shows a model only what `toModelOutput` does", async () => {
  const bound = await bind("anthropic", [shop({ toModelOutput: () => ({ type: "text", value: "Sent." }) }).refund]);
  assert.equal(bound.call("1", "refund", input).finish({ card: "4242" }).value, "Sent.");
});

test("a promise that nobody waits for does not end the process", async () => {
  const set = await toolSet([shop({ execute: () => new Promise(() => {}) }).refund]);
  assert.match((await run(set.pinWith("order", () => Promise.reject(new Error())))).error?.message ?? "", /async/);
  assert.equal((await run(set.around((call, next) => void next(call)))).value, null);
  await new Promise(setImmediate);
});
