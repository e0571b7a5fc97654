// `scripts/bench --typescript`: a turn and a stream through OpenAI's SDK, beside the SDK's own helpers.
import assert from "node:assert/strict";
import OpenAI from "openai";
import { zodResponsesFunction } from "openai/helpers/zod";
import { standardTool } from "standard-tool-rs";
import { bind } from "standard-tool-rs/providers";
import { z } from "zod";
import { compare, print } from "./support.ts";

/** The SDK's helper takes no optional field, so it gets a nullable one. The model sends the same to both. */
const schemaWith = (note: z.ZodType) =>
  z.object({ items: z.array(z.object({ sku: z.string().regex(/^[A-Z]{3}-\d+$/), quantity: z.int().min(1), note })) });
const execute = ({ items }: { items: unknown[] }) => items.length;
const inputSchema = schemaWith(z.string().optional());
const ours = await bind("openai-responses", [standardTool({ name: "order", description: "", inputSchema, execute })], {
  strict: true,
});
const theirs = [zodResponsesFunction({ name: "order", parameters: schemaWith(z.string().nullable()) })];
const request = { model: "gpt-5", input: "Go." };

function call(count: number) {
  const note = "Leave it with the neighbour on the left, or else behind the gate";
  const items = Array.from({ length: count }, (_, n) => ({ sku: `KEY-${n}`, quantity: 2, note: n % 2 ? note : null }));
  return { type: "function_call", id: "1", call_id: "1", name: "order", arguments: JSON.stringify({ items }) };
}

/** Its requests never leave the process. */
function clientThatGets(body: string, type: string): OpenAI {
  const fetch = async () => new Response(body, { headers: { "content-type": type } });
  return new OpenAI({ apiKey: "none", baseURL: "http://127.0.0.1:9", fetch });
}

async function turn(count: number): Promise<number[]> {
  const reply = { object: "response", status: "completed", output: [call(count)] };
  const { responses } = clientThatGets(JSON.stringify(reply), "application/json");
  const answer = async () => ours.answer(await responses.create({ ...request, tools: ours.declarations }));
  const parse = async () =>
    (await responses.parse({ ...request, tools: theirs })).output
      .filter((item) => item.type === "function_call")
      .map((it) => ({ type: "function_call_output", call_id: it.call_id, output: `${execute(it.parsed_arguments)}` }));
  assert.deepEqual(await answer(), await parse());
  return compare(10, answer, parse);
}

async function stream(count: number): Promise<number[]> {
  const item = call(count / 4);
  const size = item.arguments.length / count;
  const events = [
    { type: "response.created", response: { object: "response", status: "in_progress", output: [] } },
    { type: "response.output_item.added", output_index: 0, item: { ...item, arguments: "" } },
    ...Array.from({ length: count }, (_, n) => ({
      type: "response.function_call_arguments.delta",
      item_id: "1",
      output_index: 0,
      delta: item.arguments.slice(Math.round(n * size), Math.round((n + 1) * size)),
    })),
    { type: "response.output_item.done", output_index: 0, item },
    { type: "response.completed", response: { object: "response", status: "completed", output: [item] } },
  ];
  const body = events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join("");
  const { responses } = clientThatGets(body, "text/event-stream");
  const create = () => responses.create({ ...request, stream: true });
  async function pushed() {
    const reader = ours.stream();
    for await (const event of await create()) reader.push(event);
    return reader.finish<{ output: unknown[] }>();
  }
  async function fed() {
    const reader = ours.stream();
    for await (const piece of (await create().asResponse()).body ?? []) reader.feed(piece);
    return reader.finish<{ output: unknown[] }>();
  }
  for (const read of [pushed, fed]) assert.deepEqual((await read()).output, [item]);
  return compare(1, pushed, fed, () => responses.stream(request).finalResponse());
}

const [pushed = 0, fed = 0, helper = 0] = await stream(2000);
print("OpenAI's `responses.parse` and `responses.stream`", [
  ["A turn with 200 bytes of arguments, ms", await turn(3)],
  ["A turn with 100 KB, ms", await turn(1400)],
  ["A stream of 2,000 events, by `push`, ms", [pushed, helper]],
  ["The same by `feed`, ms", [fed, helper]],
]);
