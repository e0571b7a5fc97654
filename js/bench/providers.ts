// `scripts/bench --typescript`: binding 100 Zod tools for OpenAI's strict mode, and decoding one call.
import assert from "node:assert/strict";
import { OpenAISchemaCompatLayer } from "@mastra/schema-compat";
import { standardTool } from "standard-tool-rs";
import { bind } from "standard-tool-rs/providers";
import { compare, inputSchema, print } from "./support.ts";

const schemas = Array.from({ length: 100 }, inputSchema);
const tools = schemas.map((schema, index) =>
  standardTool({ name: `search_${index}`, description: "Finds orders.", inputSchema: schema, execute: (it) => it }),
);
const MEANT = { text: "lamp", limit: 5, tags: ["gift"], items: [{ sku: "LMP-0001", quantity: 2 }] };
const absent = { status: null, customer: null, total: null, archived: null };
const SENT = JSON.stringify({ ...MEANT, ...absent, items: [{ ...MEANT.items[0], note: null }] });

const ours = () => bind("openai-responses", tools, { strict: true });
const layer = new OpenAISchemaCompatLayer({ provider: "openai", modelId: "gpt-5", supportsStructuredOutputs: true });
function theirs() {
  const fitted = schemas.map((schema) => layer.processToCompatSchema(schema)["~standard"]);
  return { fitted, declarations: fitted.map(({ jsonSchema }) => jsonSchema.input({ target: "draft-07" })) };
}

async function once(step: () => unknown): Promise<number> {
  const started = performance.now();
  await step();
  return performance.now() - started;
}

const first = [await once(ours), await once(theirs)];
const [bound, [compat]] = [await ours(), theirs().fitted];
assert.ok(compat);
const decodeOurs = async () => (await bound.call("1", "search_0", SENT).run()).value;
const decodeTheirs = async () => ((await compat.validate(JSON.parse(SENT))) as { value?: unknown }).value;
for (const decode of [decodeOurs, decodeTheirs]) assert.deepEqual(JSON.parse(JSON.stringify(await decode())), MEANT);
assert.ok(bound.declarations.every(({ strict }) => strict));

const rows: [string, number[]][] = [
  ["The first 100 tools, with any compiling, ms", first],
  ["100 tools, ms", await compare(1, ours, theirs)],
  ["One call, decoded and validated, µs", (await compare(100, decodeOurs, decodeTheirs)).map((ms) => ms * 1000)],
];
print("`@mastra/schema-compat`", rows);
