// The tool of ../src/workload.rs, with Zod. For each line `[arguments, calls]` on standard input it makes that many
// calls, and answers `[nanoseconds, last result]`.
import { createInterface } from "node:readline";
import { z } from "zod";
import { standardTool } from "../../js/src/index.ts";

const status = z.enum(["pending", "paid", "shipped", "cancelled"]);
const item = z.object({
  sku: z.string().regex(/^[A-Z]{3}-[0-9]{4}$/),
  quantity: z.int().min(1).max(1000),
  note: z.string().max(100).nullish(),
});
const order = z.object({ id: z.uint32(), customer: z.string(), status, total: z.number(), matches: z.uint32() });

const tool = standardTool({
  name: "search_orders",
  description: "Finds orders.",
  inputSchema: z.object({
    text: z.string().min(1).max(200),
    status: status.nullish(),
    limit: z.int().min(1).max(100).nullish(),
    customer: z
      .string()
      .regex(/^cus_[a-z0-9]{8}$/)
      .nullish(),
    total: z.object({ min: z.number().min(0), max: z.number().min(0) }).nullish(),
    tags: z.array(z.string()).max(20).default([]),
    items: z.array(item).default([]),
    archived: z.boolean().nullish(),
  }),
  outputSchema: z.object({ orders: z.array(order) }),
  execute(query) {
    let matches = query.text.length + query.tags.length + (query.archived ? 1 : 0);
    for (const { quantity, sku, note } of query.items) matches += quantity + sku.length + (note?.length ?? 0);
    const orders = [0, 1, 2, 3, 4].map((index) => ({
      id: (query.limit ?? 10) + index,
      customer: query.customer ?? "cus_00000000",
      status: query.status ?? "pending",
      total: (query.total ? query.total.max - query.total.min : 0) + 19.25,
      matches,
    }));
    return { orders };
  },
});

async function batch(text, calls) {
  let result;
  const started = process.hrtime.bigint();
  for (let call = 0; call < calls; call++) result = JSON.stringify(await tool.execute(JSON.parse(text)));
  return [Number(process.hrtime.bigint() - started), result];
}

for await (const line of createInterface({ input: process.stdin })) {
  console.log(JSON.stringify(await batch(...JSON.parse(line))));
}
