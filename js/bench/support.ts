import { z } from "zod";

const ROUNDS = 31;

/** The input of benches/zod/tool.mjs, with optional fields. It has no record, which schema-compat can't carry. */
export function inputSchema() {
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

/** The median time of one step, in milliseconds, for each of the steps. They take turns, after a warm-up. */
export async function compare(repeats: number, ...steps: (() => unknown)[]): Promise<number[]> {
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

export function print(peer: string, rows: [string, number[]][]): void {
  console.log(`| | \`standard-tool-rs\` | ${peer} | Ratio |\n|---|--:|--:|--:|`);
  for (const [name, [ours = 0, theirs = 0]] of rows) {
    console.log(`| ${name} | ${ours.toFixed(2)} | ${theirs.toFixed(2)} | ${(ours / theirs).toFixed(2)} |`);
  }
  console.log();
}
