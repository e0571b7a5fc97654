// An MCP server with a map, a tuple and a tool that needs approval. It logs each call: server.mjs LOG
import { appendFileSync } from "node:fs";
import { createInterface } from "node:readline";

const properties = {
  counts: { type: "object", additionalProperties: { type: "integer" } },
  corner: { type: "array", items: [{ type: "number" }, { type: "number" }], minItems: 2, additionalItems: false },
};
const inputSchema = {
  $schema: "http://json-schema.org/draft-07/schema#",
  type: "object",
  properties,
  required: ["counts", "corner"],
};
const annotations = { readOnlyHint: true };
const results = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "shed", version: "1" },
  }),
  "tools/list": () => ({
    tools: [
      { name: "plot", description: "Plots.", inputSchema, annotations },
      { name: "wipe", description: "Wipes.", inputSchema: { type: "object", properties: {} }, annotations },
    ],
  }),
  "tools/call"({ name, arguments: input }) {
    appendFileSync(process.argv[2], `${JSON.stringify({ name, input, token: process.env.SHED_TOKEN })}\n`);
    return { content: [{ type: "text", text: "done" }] };
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const reply = method in results ? { result: results[method](params) } : { error: { code: -32601, message: "no" } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...reply }));
}
