import assert from "node:assert/strict";
import { EventEmitter, once } from "node:events";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { bind, fit, output } from "standard-tool-rs/providers";
import { z } from "zod";
import { chatReply, echo, MEANT, sent, TALLY, tally } from "./tools.ts";

/** What `work` throws when only `spare` frames of the stack are left to it. */
function nearOverflow(spare: number, work: () => unknown): unknown {
  let thrown: unknown;
  function descend(): number {
    let below = 0;
    try {
      below = descend() + 1;
    } catch {
      // The bottom of the stack.
    }
    try {
      if (below === spare) work();
    } catch (error) {
      thrown = error;
    }
    return below;
  }
  descend();
  return thrown;
}

/** Has the stack run out in the midst of Rust's work. */
function trap(work: () => unknown): void {
  for (let spare = 10; spare < 5000; spare += 10) {
    work();
    const cause = (nearOverflow(spare, work) as Error | undefined)?.cause;
    if (cause instanceof RangeError && cause.stack?.split("\n")[1]?.includes("wasm://")) return;
  }
  assert.fail("nothing trapped");
}

test("a trap spoils nothing that was made before it, nor a call or stream that is under way", async () => {
  const gate = new EventEmitter();
  const slow = { name: "slow", description: "Waits.", execute: () => once(gate, "open").then(String) };
  const openai = await bind("openai-chat", [tally, slow], { strict: true });
  const [fitted] = await fit("openai-chat", [tally], { strict: true });
  const format = await output("openai-chat", z.object({ n: z.int() }));

  const deepReply = `{"choices": [{"message": {}}], "deep": ${"[".repeat(100)}${"]".repeat(100)}}`;

  const answer = openai.answer(chatReply(["slow", {}], [TALLY, sent(13)]));
  const edited = openai.calls(chatReply([TALLY, {}]))[0]?.withArguments(MEANT);
  const stream = openai.stream();
  stream.push({ choices: [{ delta: { content: "before, " } }] });

  trap(() => openai.ending(deepReply));

  gate.emit("open", "late");
  const [late, unlucky] = await answer;
  assert.equal(late?.content, "late");
  assert.match(unlucky?.content ?? "", /votes\.0\.value: is unlucky/);
  assert.ok(edited);
  assert.equal(openai.results([await edited.run()])[0]?.content, JSON.stringify(MEANT));
  stream.push({ choices: [{ delta: { content: "after" }, finish_reason: "stop" }] });
  assert.equal(stream.finish().choices[0].message.content, "before, after");
  assert.deepEqual(await fitted?.execute(sent()), MEANT);
  assert.deepEqual(await format.parse({ choices: [{ message: { content: '{"n": 1}' } }] }), { n: 1 });
});

test("schemas and arguments at and past the limit of depth don't trap", async () => {
  const nest = (depth: number, wrap: (inner: object) => object) =>
    Array.from({ length: depth }).reduce<object>(wrap, {});
  const deep = (depth: number) =>
    echo(
      "t",
      nest(depth, (items) => ({ type: "array", items })),
    );
  const openai = await bind("openai-chat", [deep(90)], { strict: true });
  assert.equal(openai.call("1", "t", { input: [[[]]] }).error, undefined);
  await assert.rejects(bind("openai-chat", [deep(500)]), { name: "BindError", tool: "t", message: /deep|recursion/ });

  const open = await bind("openai-chat", [echo("t", { type: "object", properties: { a: { $ref: "#" } } })]);
  assert.equal(
    open.call(
      "1",
      "t",
      nest(120, (a) => ({ a })),
    ).error,
    undefined,
  );
  assert.equal(
    open.call(
      "1",
      "t",
      nest(500, (a) => ({ a })),
    ).error?.name,
    "StandardToolValidationError",
  );
});

test("what is no longer used is freed", async () => {
  setFlagsFromString("--expose-gc");
  const collect = runInNewContext("gc");
  const tools = [echo("t", { type: "object" }, "x".repeat(1 << 20))];
  async function churn(rounds: number): Promise<number> {
    for (let round = 0; round < rounds; round++) {
      const openai = await bind("openai-chat", tools);
      openai.calls(chatReply(["t", { text: "x".repeat(1 << 20) }]));
      openai.stream().push({ choices: [{ delta: { content: "x".repeat(1 << 20) } }] });
      collect();
      await setImmediate();
    }
    // This counts the module's memory.
    return process.memoryUsage().external / 2 ** 20;
  }
  const settled = await churn(5);
  const grown = (await churn(40)) - settled;
  assert.ok(grown < 30, `it grew by ${grown} MiB`);
});
