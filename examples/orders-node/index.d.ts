import type { StandardJSONSchemaV1, StandardSchemaV1 } from "@standard-schema/spec";

/** `search_orders`, `get_order` and `cancel_order`, each a `StandardToolV0`. */
export declare const tools: {
  name: string;
  title?: string;
  description: string;
  inputSchema?: StandardSchemaV1 & StandardJSONSchemaV1;
  outputSchema?: StandardSchemaV1 & StandardJSONSchemaV1;
  meta?: Record<string, unknown>;
  execute(input: unknown, context?: unknown): Promise<unknown>;
}[];
