import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { type StandardToolV0, StandardToolValidationError, standardTool } from "standard-tool-rs";
import { BindError, bind, OutputError, output, ResponseError } from "standard-tool-rs/providers";
import { z } from "zod";
import { tools as orders } from "../../../examples/orders-node/index.js";
import { asText } from "../drivers/driver.ts";
import { loadFixture, named } from "../fixtures/addon.ts";
import { arktypeTool, valibotTool, zodTool } from "../fixtures/tools.ts";
import { chatReply, echo, MEANT, sent, TALLY, tally } from "./tools.ts";

const strict = (...tools: StandardToolV0[]) => bind("openai-chat", tools, { strict: true });
const running = (name: string, execute: StandardToolV0["execute"]) => ({ name, description: "A test.", execute });
const texts = (results: { content: string }[]) => results.map(({ content }) => content);
const refusal = (message: string) => JSON.stringify({ error: message });

test("a record and a tuple are declared strictly, reported, and decoded", async () => {
  const openai = await strict(tally);
  assert.deepEqual(openai.declarations, [openai.declaration("poll.tally")]);
  assert.equal(openai.declaration(TALLY), undefined);
  assert.partialDeepStrictEqual(openai.declarations[0]?.function, { name: TALLY, strict: true });
  assert.partialDeepStrictEqual(openai.report, [{ tool: "poll.tally", path: "votes", kind: "rewritten" }]);
  const results = await openai.answer(chatReply([TALLY, sent()]));
  assert.deepEqual(results, [{ role: "tool", tool_call_id: "call-0", content: JSON.stringify(MEANT) }]);
});

test("each bad call spoils only itself, and a refusal has the paths that the model wrote", async () => {
  const openai = await strict(tally);
  const reply = chatReply([TALLY, sent(100)], [TALLY, sent(13)], [TALLY, "{"], ["poll.tally", sent()], [TALLY, sent()]);
  const [bySchema, byZod, broken, unknown, good] = texts(await openai.answer(reply));
  assert.equal(bySchema, refusal("input validation failed: votes.0.value: must be at most 99, got 100"));
  assert.equal(byZod, refusal("input validation failed: votes.0.value: is unlucky"));
  assert.match(broken ?? "", /not valid JSON/);
  assert.match(unknown ?? "", /unknown tool `poll.tally`/);
  assert.equal(good, JSON.stringify(MEANT));
  assert.equal(openai.calls(reply)[3]?.definition, undefined);
});

test("tools from Zod, Valibot, ArkType and Rust", async () => {
  const inputs = [{ text: "hi" }, { numbers: [1, 2] }, { name: "Ada" }];
  const libraries = [zodTool, valibotTool, arktypeTool];
  const openai = await bind("openai-chat", [...libraries, ...orders]);
  for (const [index, tool] of libraries.entries()) {
    const input = inputs[index] as never;
    const [result] = texts(await openai.answer(chatReply([tool.name, input])));
    assert.equal(result, asText(await tool.execute(input)));
  }
  assert.match(texts(await openai.answer(chatReply(["get_order", { id: 1003 }]))).join(), /pending/);
});

test("the tool's own schema has the last word, and a transform runs once", async () => {
  let transforms = 0;
  const code = z.string().regex(/^abc$/i);
  const inputSchema = z.object({ code: code.transform((text) => `${text}${++transforms}`) });
  const tool = standardTool({ ...running("t", String), inputSchema, execute: ({ code }) => code });
  const openai = await strict(tool);
  // JSON Schema has no flags, so it refuses the second.
  const reply = chatReply(["t", { code: "abc" }], ["t", { code: "ABC" }], ["t", { code: "x" }]);
  const [first, second, third] = texts(await openai.answer(reply));
  assert.deepEqual([first, second, transforms], ["abc2", "ABC1", 2]);
  assert.match(third ?? "", /code: must match/);

  const validated = await openai.call("1", "t", { code: "abc" }).validate();
  assert.deepEqual(validated.arguments, { code: "abc" });
  assert.equal((await validated.run()).value, "abc3");
});

test("a JSON Schema is enforced for a tool whose validator checks nothing", async () => {
  const openai = await strict(echo("t", { type: "object", properties: { n: { type: "integer", maximum: 5 } } }));
  assert.match(texts(await openai.answer(chatReply(["t", { n: 6 }]))).join(), /n: must be at most 5/);
});

test("a call can be looked at, corrected, validated, denied or answered from elsewhere, once", async () => {
  const openai = await strict(tally);
  const calls = openai.calls(chatReply([TALLY, sent(100)], [TALLY, sent(13)], [TALLY, sent()], [TALLY, sent()]));
  const [tooMany, unlucky, risky, cached] = calls;
  assert.ok(tooMany && unlucky && risky && cached);
  assert.ok(tooMany.error instanceof StandardToolValidationError);
  assert.deepEqual([risky.id, risky.tool, risky.definition, risky.arguments], ["call-2", "poll.tally", tally, MEANT]);
  assert.match(tooMany.withArguments({ votes: {} }).error?.message ?? "", /at: /);

  const refused = await unlucky.validate();
  assert.equal(refused.error?.message, "input validation failed: votes.0.value: is unlucky");
  const outcomes = [cached.finish("7"), risky.deny("ask first"), await refused.run()];
  outcomes.push(await tooMany.withArguments(MEANT).run());
  const expected = [
    JSON.stringify(MEANT),
    refusal(refused.error.message),
    refusal("the call was denied: ask first"),
    "7",
  ];
  assert.deepEqual(texts(openai.results(outcomes)), expected);
  assert.deepEqual(texts(openai.results(outcomes)), expected);
  for (const call of calls) await assert.rejects(call.run(), /has been run or answered already/);
  assert.throws(() => openai.results([{ id: "1", tool: "t" }]), /must come from a call/);
});

test("a call that was cut never runs, whatever its arguments become", async () => {
  const openai = await strict(running("t", () => assert.fail("it ran")));
  const reply = chatReply(["t", {}]);
  Object.assign(reply.choices[0] ?? {}, { finish_reason: "length" });
  assert.deepEqual(openai.ending(reply), {
    kind: "cut",
    reason: "length",
    description: "the turn was cut short (length)",
  });
  const outcome = await openai.calls(reply)[0]?.withArguments({}).run();
  assert.match(outcome?.error?.message ?? "", /cut short/);
});

test("a tool gets the context with its call's id, and an instance as it is", async () => {
  const seen: unknown[] = [];
  const openai = await strict(
    running("a.b", (_, context) => seen.push(context)),
    named(loadFixture(), "layered"),
  );
  const name = openai.declarations[0]?.function.name ?? "";
  const session = new Map();
  await openai.answer(chatReply([name, {}]), { user: "ada" });
  await openai.answer(chatReply([name, {}]), session);
  assert.partialDeepStrictEqual(seen[0], { user: "ada", toolCallId: "call-0", toolName: "a.b" });
  assert.equal(seen[1], session);
  assert.deepEqual(texts(await openai.answer(chatReply(["layered", {}]))), ["the caller of call-0"]);
});

test("whatever a tool gives or throws becomes a result", async () => {
  const cycle: object[] = [];
  cycle.push(cycle);
  const thrown = new RangeError(`no ${"😀".slice(0, 1)}`);
  const tools = [
    running("nothing", () => undefined),
    running("big", () => ({ id: 2n ** 64n - 1n })),
    running("half", () => ["😀".slice(0, 1), "\\ud83d"]),
    running("cycle", () => cycle),
    running("throws", () => Promise.reject(thrown)),
    standardTool({ name: "wrong", description: "", outputSchema: z.int(), execute: () => 0.5 }),
  ];
  const openai = await strict(...tools);
  const reply = chatReply(...tools.map(({ name }): [string, object] => [name, {}]));
  const [nothing, big, half, cyclic, failed, wrong] = texts(await openai.answer(reply));
  assert.deepEqual([nothing, big, half], ["null", '{"id":18446744073709551615}', '["\ufffd","\\\\ud83d"]']);
  assert.equal(failed, refusal("no \ufffd"));
  for (const text of [cyclic, wrong]) assert.match(text ?? "", /output validation failed: .*the call ran/);
  assert.equal((await openai.call("1", "throws", {}).run()).error, thrown);
});

test("an integer beyond 2^53 is exact, or is refused", async () => {
  const properties = { id: { type: "integer" }, size: { type: "number" } };
  const gemini = await bind("gemini", [echo("t", { type: "object", properties })]);
  const body =
    '{"candidates": [{"content": {"parts": [{"functionCall": {"name": "t", "args": {"id": 9007199254740993}}}]}}]}';
  assert.deepEqual(gemini.calls(body)[0]?.arguments, { id: 9007199254740993n });
  assert.match(JSON.stringify([gemini.replay(body), await gemini.answer(body)]), /(9007199254740993.*){2}/);
  assert.match(gemini.calls(JSON.parse(body))[0]?.error?.message ?? "", /may have been rounded/);
  assert.deepEqual(gemini.call("1", "t", { size: 1e17 }).arguments, { size: 1e17 });
  assert.deepEqual(gemini.call("1", "t", '{"size": 100000000000000000}').arguments, { size: 1e17 });
});

test("media reaches the model, unless it is switched off", async () => {
  const data = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
  const chart = standardTool({
    name: "chart",
    description: "Draws.",
    execute(_, { onContent }) {
      onContent?.([
        { type: "text", text: "Sales" },
        { type: "image", data, mimeType: "image/png" },
      ]);
      return { hidden: true };
    },
  });
  async function content(media: boolean) {
    const claude = await bind("anthropic", [chart], { media });
    return claude.results([await claude.call("1", "chart", {}).run()])[0]?.content[0]?.content;
  }
  assert.deepEqual(await content(true), [
    { type: "text", text: "Sales" },
    { type: "image", source: { type: "base64", media_type: "image/png", data } },
  ]);
  assert.match(String(await content(false)), /^Sales\n\[Left out: image\/png/);
});

test("calls run at once, up to the limit, and a signal stops those that have not begun", async () => {
  let [now, most, begun] = [0, 0, 0];
  const controller = new AbortController();
  const tool = running("t", async (input) => {
    begun += 1;
    most = Math.max(most, ++now);
    await setImmediate();
    now -= 1;
    if (Object.hasOwn(input as object, "stop")) controller.abort();
  });
  const five = chatReply(...Array.from({ length: 5 }, (): [string, object] => ["t", {}]));
  for (const [concurrency, expected] of [
    [undefined, 5],
    [2, 2],
    [0, 1],
  ]) {
    most = 0;
    assert.equal((await (await bind("openai-chat", [tool], { concurrency })).answer(five)).length, 5);
    assert.equal(most, expected);
  }
  begun = 0;
  const serial = await bind("openai-chat", [tool], { concurrency: 1 });
  const answer = serial.answer(chatReply(["t", { stop: true }], ["t", {}]), { signal: controller.signal });
  await assert.rejects(answer, { name: "AbortError" });
  assert.equal(begun, 1);
});

test("a choice goes by the tool's own name", async () => {
  const [openai, claude] = [await strict(tally), await bind("anthropic", [tally])];
  assert.equal(openai.toolChoice("required"), "required");
  assert.deepEqual(claude.toolChoice({ tool: "poll.tally" }), { type: "tool", name: TALLY });
  assert.match(JSON.stringify(openai.toolChoice({ subset: ["poll.tally"] })), /allowed_tools.*poll_tally/);
  assert.throws(() => claude.toolChoice({ subset: ["poll.tally"] }), { name: "BindError", kind: "unsupported" });
  assert.throws(() => claude.toolChoice({ tool: "pol" }), { kind: "unknown_tool", tool: "pol" });
});

test("options take effect, and a mistake says what is wrong", async () => {
  const picked = await bind("openai-responses", [tally, zodTool], { strictIf: (tool) => tool === zodTool });
  assert.deepEqual(
    picked.declarations.map((tool) => tool.strict),
    [false, true],
  );
  const exact = await bind("openai-chat", [zodTool], { repair: false });
  assert.ok(exact.call("1", zodTool.name, { text: "a", times: "2" }).error);
  assert.ok(!(await strict(zodTool)).call("1", zodTool.name, { text: "a", times: "2" }).error);

  const bare = { ...running("bare", String), inputSchema: { "~standard": {} } as never };
  await assert.rejects(strict(bare), { name: "BindError", kind: "refused", tool: "bare", message: /use Zod 4.2/ });
  const skipping = await bind("gemini", [bare, echo("broken", { type: 7 }), zodTool], { skipRefused: true });
  assert.deepEqual(
    skipping.report.filter(({ kind }) => kind === "refused").map(({ tool }) => tool),
    ["bare", "broken"],
  );
  await assert.rejects(bind("gemini", [tally, zodTool], { toolLimit: 1 }), BindError);
  await assert.rejects(bind("gemini", { a: tally } as never), { name: "TypeError", message: /must be an array/ });
  await assert.rejects(bind("openai" as never, []), { name: "TypeError", message: /the providers are openai-/ });
  await assert.rejects(bind("gemini", [], { strcit: true } as never), { name: "TypeError", message: /strcit/ });
  await assert.rejects(strict(tally, tally), /poll.tally/);
  await assert.rejects(strict({ name: "t" } as never), /index 0 is not a Standard Tool/);
  await assert.rejects(picked.answer({ error: { message: "no credit" } }), {
    name: "ResponseError",
    message: /no credit/,
  });
  assert.throws(() => picked.calls(chatReply()), ResponseError);
});

test("a stream that broke off or failed gives no reply", async () => {
  const openai = await strict(tally);
  const call = { index: 0, id: "1", function: { name: TALLY, arguments: '{"votes":[]}' } };
  const event = { choices: [{ delta: { content: "é", tool_calls: [call] } }] };
  const stream = openai.stream();
  const buffer = Buffer.alloc(1);
  const deltas = [...Buffer.from(`data: ${JSON.stringify(event)}\n\n`)].flatMap((byte) =>
    stream.feed(buffer.fill(byte)),
  );
  assert.deepEqual(deltas, [
    { type: "text", text: "é" },
    { type: "call", index: 0, id: "1", tool: "poll.tally" },
    { type: "arguments", index: 0, text: '{"votes":[]}' },
  ]);
  assert.throws(() => stream.finish(), ResponseError);
  assert.throws(() => stream.push({ choices: [{ delta: {}, finish_reason: "stop" }] }), ResponseError);
  assert.throws(() => openai.stream({ sizeLimit: 10 }).push(event), ResponseError);
});

test("structured output is asked for, decoded, and transformed once", async () => {
  const count = z
    .int()
    .max(99)
    .refine((n) => n !== 13, "is unlucky");
  const votes = await output(
    "anthropic",
    z.record(
      z.string(),
      count.transform((n) => n * 2),
    ),
  );
  const signal = AbortSignal.abort();
  const request = { output_config: { effort: "low" }, signal };
  assert.equal(votes.apply(request), request);
  assert.partialDeepStrictEqual(request.output_config, { effort: "low", format: { type: "json_schema" } });
  assert.equal(request.signal, signal);
  assert.ok(votes.report.length > 0);

  const reply = (value: number, stop_reason = "end_turn") => {
    const text = JSON.stringify({ result: [{ key: "yes", value }] });
    return { role: "assistant", content: [{ type: "text", text }], stop_reason };
  };
  assert.deepEqual((await votes.parse(reply(2))) satisfies Record<string, number>, { yes: 4 });
  const issues = [{ message: "is unlucky", path: ["result", 0, "value"] }];
  await assert.rejects(votes.parse(reply(13)), { name: "OutputError", kind: "invalid", issues });
  await assert.rejects(votes.parse(reply(100)), { kind: "invalid", message: /result.0.value: must be at most 99/ });
  await assert.rejects(votes.parse(reply(2, "max_tokens")), { kind: "cut" });
  await assert.rejects(votes.parse({}), OutputError);
});
