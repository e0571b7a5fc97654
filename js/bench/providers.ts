// `scripts/bench --typescript`: binding 100 Zod tools for OpenAI's strict mode, and decoding one call.
import assert from "node:assert/strict";
import { OpenAISchemaCompatLayer } from "@mastra/schema-compat";
import { standardTool } from "standard-tool-rs";
import { bind } from "standard-tool-rs/providers";
import { z } from "zod";

const ROUNDS = 31;

/** The input of benches/zod/tool.mjs, with optional fields. It has no record, which schema-compat can't carry. */
function inputSchema() {
  const item = z.object({
    sku: z.string().regex(/^[A-Z]{3}-[0-9]{4}$/),
    quantity: z.int().min(1).max(1000),
    note: z.string().max(100).optional(),
  });
  return z.object({
    text: z.string().min(1).max(200),
    status: z.enum(["pending", "paid", "shipped", "cancelled"]).optional(),
    limit: z.int().min(1).max(100).optional(),
    customer: z
      .string()
      .regex(/^cus_[a-z0-9]{8}$/)
      .optional(),
    total: z.object({ min: z.number().min(0), max: z.number().min(0) }).optional(),
    tags: z.array(z.string()).max(20),
    items: z.array(item),
    archived: z.boolean().optional(),
  });
}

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

/** The median time of one step, in milliseconds, for each of the steps. They take turns, after a warm-up. */
async function compare(repeats: number, ...steps: (() => unknown)[]): Promise<number[]> {
  const times = steps.map((): number[] => []);
  for (let round = -10; round < ROUNDS; round++) {
    for (const [index, step] of steps.entries()) {
      const started = performance.now();
      for (let repeat = 0; repeat < repeats; repeat++) await step();
      if (round >= 0) times[index]?.push((performance.now() - started) / repeats);
    }
  }
  return times.map((all) => all.toSorted((a, b) => a - b)[ROUNDS >> 1] ?? Number.NaN);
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
console.log("| | `standard-tool-rs` | `@mastra/schema-compat` |\n|---|--:|--:|");
for (const [name, figures] of rows) console.log(`| ${name} | ${figures.map((it) => it.toFixed(1)).join(" | ")} |`);
