// Each official SDK's own client takes two turns, one whole and one streamed, and then asks for structured output.
// Nothing here is cast, so `tsc` shows that our types fit theirs.
import assert from "node:assert/strict";
import { test } from "node:test";
import Anthropic from "@anthropic-ai/sdk";
import { type Content, GoogleGenAI, type Interactions } from "@google/genai";
import OpenAI from "openai";
import { bind, type Delta, output } from "standard-tool-rs/providers";
import { z } from "zod";
import { loopback } from "./loopback.ts";
import { chatReply, MEANT, sent, TALLY, tally } from "./tools.ts";

const model = "scripted";
const RESULT = JSON.stringify(MEANT);
const halves = (value: object) => [JSON.stringify(value).slice(0, 9), JSON.stringify(value).slice(9)];
const announced = (deltas: Delta[]) => deltas.flatMap((delta) => (delta.type === "call" ? [delta.tool] : []));

const poll = z.object({ votes: z.record(z.string(), z.int()) });
const PAIRS = JSON.stringify({ votes: [{ key: "yes", value: 2 }] });
const POLL = { votes: { yes: 2 } };

test("OpenAI's Responses", async (t) => {
  const call = (id: string) => ({ type: "function_call", call_id: id, name: TALLY, arguments: JSON.stringify(sent()) });
  const response = (item: object) => ({ object: "response", status: "completed", output: [item] });
  const { url, requests } = await loopback(t, [
    response(call("a")),
    [
      { type: "response.output_item.added", output_index: 0, item: { ...call("b"), arguments: "" } },
      ...halves(sent()).map((delta) => ({ type: "response.function_call_arguments.delta", output_index: 0, delta })),
      { type: "response.output_item.done", output_index: 0, item: call("b") },
      { type: "response.completed", response: response(call("b")) },
    ],
    response({ type: "message", role: "assistant", content: [{ type: "output_text", text: PAIRS }] }),
  ]);
  const client = new OpenAI({ baseURL: url, apiKey: "none" });
  const openai = await bind("openai-responses", [tally], { strict: true });
  const input: OpenAI.Responses.ResponseInput = [{ role: "user", content: "Go." }];
  const request = { model, input, tools: openai.declarations, tool_choice: openai.toolChoice({ tool: "poll.tally" }) };

  const reply = await client.responses.create(request);
  input.push(...openai.replay(reply), ...(await openai.answer(reply)));

  const stream = openai.stream();
  const deltas: Delta[] = [];
  for await (const event of await client.responses.create({ ...request, stream: true }))
    deltas.push(...stream.push(event));
  const streamed: OpenAI.Responses.Response = stream.finish();
  input.push(...openai.replay(streamed), ...(await openai.answer(streamed)));

  const format = await output("openai-responses", poll, { strict: true });
  const last = await client.responses.create(format.apply({ model, input, text: { verbosity: "low" } }));
  assert.deepEqual(await format.parse(last), POLL);

  assert.deepEqual(announced(deltas), ["poll.tally"]);
  assert.deepEqual([requests[0].tools, requests[0].tool_choice.name], [openai.declarations, TALLY]);
  const result = (id: string) => ({ type: "function_call_output", call_id: id, output: RESULT });
  assert.deepEqual(requests[2].input.slice(1), [call("a"), result("a"), call("b"), result("b")]);
  assert.partialDeepStrictEqual(requests[2].text, { verbosity: "low", format: { strict: true } });
});

test("OpenAI's Chat Completions", async (t) => {
  const chunk = (call: object) => ({ choices: [{ index: 0, delta: { tool_calls: [{ index: 0, ...call }] } }] });
  const { url, requests } = await loopback(t, [
    chatReply([TALLY, sent()]),
    [
      chunk({ id: "b", type: "function", function: { name: TALLY } }),
      ...halves(sent()).map((text) => chunk({ function: { arguments: text } })),
      { choices: [{ index: 0, delta: {}, finish_reason: "tool_calls" }] },
    ],
    { choices: [{ finish_reason: "stop", message: { role: "assistant", content: PAIRS } }] },
  ]);
  const client = new OpenAI({ baseURL: url, apiKey: "none" });
  const openai = await bind("openai-chat", [tally], { strict: true });
  const messages: OpenAI.ChatCompletionMessageParam[] = [{ role: "user", content: "Go." }];
  const request = { model, messages, tools: openai.declarations, tool_choice: openai.toolChoice("required") };

  const reply = await client.chat.completions.create(request);
  messages.push(...openai.replay(reply), ...(await openai.answer(reply)));

  // This one takes the body's bytes, where the others take parsed events.
  const stream = openai.stream();
  const { body } = await client.chat.completions.create({ ...request, stream: true }).asResponse();
  for await (const bytes of body ?? []) stream.feed(bytes);
  const streamed = stream.finish();
  messages.push(...openai.replay(streamed), ...(await openai.answer(streamed)));

  const format = await output("openai-chat", poll, { strict: true });
  assert.deepEqual(await format.parse(await client.chat.completions.create(format.apply({ model, messages }))), POLL);

  assert.deepEqual(requests[0].tools, openai.declarations);
  const turn = (id: string) => [{ tool_calls: [{ id }] }, { role: "tool", tool_call_id: id, content: RESULT }];
  assert.partialDeepStrictEqual(requests[2].messages, [...turn("call-0"), ...turn("b")]);
  assert.equal(requests[2].response_format.json_schema.strict, true);
});

test("Anthropic's Messages", async (t) => {
  const { note: _, ...input } = sent();
  const call = (id: string) => ({ type: "tool_use", id, name: TALLY, input });
  const message = (content: object[], stop_reason?: string) => ({
    type: "message",
    role: "assistant",
    content,
    stop_reason,
  });
  const piece = (partial_json: string) => ({ type: "input_json_delta", partial_json });
  const { url, requests } = await loopback(t, [
    message([call("a")], "tool_use"),
    [
      { type: "message_start", message: message([]) },
      { type: "content_block_start", index: 0, content_block: { ...call("b"), input: {} } },
      ...halves(input).map((text) => ({ type: "content_block_delta", index: 0, delta: piece(text) })),
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason: "tool_use" } },
      { type: "message_stop" },
    ],
    message([{ type: "text", text: PAIRS }], "end_turn"),
  ]);
  const client = new Anthropic({ baseURL: url, apiKey: "none" });
  const claude = await bind("anthropic", [tally], { strict: true });
  const messages: Anthropic.MessageParam[] = [{ role: "user", content: "Go." }];
  const request = {
    model,
    max_tokens: 99,
    messages,
    tools: claude.declarations,
    tool_choice: claude.toolChoice("auto"),
  };

  const reply = await client.messages.create(request);
  assert.equal(claude.ending(reply).kind, "calls");
  messages.push(...claude.replay(reply), ...(await claude.answer(reply)));

  const stream = claude.stream();
  const deltas: Delta[] = [];
  for await (const event of await client.messages.create({ ...request, stream: true }))
    deltas.push(...stream.push(event));
  const streamed: Anthropic.Message = stream.finish();
  messages.push(...claude.replay(streamed), ...(await claude.answer(streamed)));

  const format = await output("anthropic", poll);
  const last = await client.messages.create(
    format.apply({ model, max_tokens: 99, messages: [...messages, { role: "user", content: "So?" }] }),
  );
  assert.deepEqual(await format.parse(last), POLL);

  assert.deepEqual(announced(deltas), ["poll.tally"]);
  assert.deepEqual(requests[0].tools, claude.declarations);
  const turn = (id: string) => [
    { role: "assistant", content: [call(id)] },
    { role: "user", content: [{ type: "tool_result", tool_use_id: id, content: RESULT }] },
  ];
  assert.deepEqual(requests[2].messages.slice(1, -1), [...turn("a"), ...turn("b")]);
  assert.equal(requests[2].output_config.format.type, "json_schema");
});

for (const [provider, args] of [
  ["gemini", MEANT],
  ["gemini-openapi", { votes: sent().votes, at: sent().at }],
] as const) {
  test(`Google's generateContent, as ${provider}`, async (t) => {
    const call = { functionCall: { name: "poll.tally", args }, thoughtSignature: "c2ln" };
    const response = (part: object, finishReason?: string) => ({
      candidates: [{ content: { role: "model", parts: [part] }, finishReason }],
    });
    const { url, requests } = await loopback(t, [
      response(call, "STOP"),
      [response(call), response({ text: "" }, "STOP")],
      response({ text: PAIRS }, "STOP"),
    ]);
    const client = new GoogleGenAI({ apiKey: "none", vertexai: false, httpOptions: { baseUrl: url } });
    const gemini = await bind(provider, [tally]);
    const declared = structuredClone(gemini.declarations);
    const contents: Content[] = [{ role: "user", parts: [{ text: "Go." }] }];
    const config = { tools: gemini.declarations, toolConfig: { functionCallingConfig: gemini.toolChoice("required") } };

    const reply = await client.models.generateContent({ model, contents, config });
    contents.push(...gemini.replay(reply), ...(await gemini.answer(reply)));

    const stream = gemini.stream();
    for await (const chunk of await client.models.generateContentStream({ model, contents, config }))
      stream.push(chunk);
    const streamed = stream.finish();
    contents.push(...gemini.replay(streamed), ...(await gemini.answer(streamed)));

    const format = await output(provider, poll);
    const last = await client.models.generateContent({ model, contents, config: format.apply({}).generationConfig });
    assert.deepEqual(await format.parse(last), POLL);

    assert.deepEqual(
      [requests[1].tools, requests[1].toolConfig],
      [declared, { functionCallingConfig: { mode: "ANY" } }],
    );
    const turn = [
      { role: "model", parts: [call] },
      { role: "user", parts: [{ functionResponse: { name: "poll.tally", response: { output: MEANT } } }] },
    ];
    assert.deepEqual(requests[2].contents.slice(1), [...turn, ...turn]);
    assert.deepEqual(requests[2].generationConfig, format.apply({}).generationConfig);
  });
}

test("Google's Interactions", async (t) => {
  const call = (id: string) => ({ type: "function_call", id, name: "poll.tally", arguments: MEANT });
  const { url, requests } = await loopback(t, [
    { id: "1", status: "requires_action", steps: [call("a")] },
    [
      { event_type: "interaction.created", interaction: { id: "2", status: "in_progress" } },
      { event_type: "step.start", index: 0, step: { ...call("b"), arguments: {} } },
      ...halves(MEANT).map((text) => ({
        event_type: "step.delta",
        index: 0,
        delta: { type: "arguments_delta", arguments: text },
      })),
      { event_type: "step.stop", index: 0 },
      { event_type: "interaction.completed", interaction: { id: "2", status: "requires_action" } },
    ],
    {
      id: "3",
      status: "completed",
      steps: [{ type: "model_output", content: [{ type: "text", text: JSON.stringify(POLL) }] }],
    },
  ]);
  const client = new GoogleGenAI({ apiKey: "none", vertexai: false, httpOptions: { baseUrl: url } });
  const gemini = await bind("gemini-interactions", [tally]);
  const input: Interactions.Step[] = [{ type: "user_input", content: [{ type: "text", text: "Go." }] }];
  const request = {
    model,
    input,
    tools: gemini.declarations,
    generation_config: { tool_choice: gemini.toolChoice("required") },
  };

  const reply = await client.interactions.create(request);
  input.push(...gemini.replay(reply), ...(await gemini.answer(reply)));

  const stream = gemini.stream();
  for await (const event of await client.interactions.create({ ...request, stream: true })) stream.push(event);
  const streamed = stream.finish();
  input.push(...gemini.replay(streamed), ...(await gemini.answer(streamed)));

  const format = await output("gemini-interactions", poll);
  assert.deepEqual(await format.parse(await client.interactions.create(format.apply({ model, input }))), POLL);

  assert.deepEqual(requests[0].tools, gemini.declarations);
  const result = (id: string) => ({ type: "function_result", call_id: id, name: "poll.tally", result: MEANT });
  assert.deepEqual(requests[2].input.slice(1), [call("a"), result("a"), call("b"), result("b")]);
});

// The types are exact enough to refuse another provider's shapes.
export async function mismatched() {
  const claude = await bind("anthropic", [tally]);
  // @ts-expect-error
  claude.declarations satisfies OpenAI.ChatCompletionTool[];
  // @ts-expect-error
  (await claude.answer({})) satisfies OpenAI.ChatCompletionMessageParam[];
}
