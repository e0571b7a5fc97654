// An MCP server whose tools have no hints: server.mjs [FILE]. It fails to start until FILE exists.
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";

if (process.argv[2]) readFileSync(process.argv[2]);
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const image = { type: "image", mimeType: "image/gif", data: "R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw==" };
const report = { uri: "file:///reports/q1%20sales.pdf", mimeType: "application/pdf", blob: "JVBERg==" };
let records = 0;

const string = { type: "string" };
const tools = {
  add_record: [{ name: string }, () => ({ content: [{ type: "text", text: `record ${++records}` }] })],
  create_pull_request: [{}, () => ({ content: [] }), "Opens a pull request."],
  list_boards: [{}, () => ({ content: [] }), "Lists the boards that a project has created."],
  snap: [{}, () => ({ content: [{ type: "text", text: "it broke" }, image], isError: true })],
  report: [{}, () => ({ content: [image, { type: "resource", resource: report }] })],
  crawl: [
    {},
    ({ _meta: { progressToken } }) =>
      send({ method: "notifications/progress", params: { progressToken, progress: 1, total: 4, message: "page 1" } }),
  ],
  echo: [
    {
      key: { ...string, writeOnly: true },
      note: string,
      rows: { type: "array", items: { type: "object", properties: { name: string } } },
      grid: { type: "object", additionalProperties: { type: "array", items: string } },
      owner: { anyOf: [{ type: "integer" }, string] },
    },
    (params) => ({ content: [], structuredContent: params.arguments }),
  ],
};

const methods = {
  initialize: () => ({
    protocolVersion: "2025-11-25",
    capabilities: { tools: {} },
    serverInfo: { name: "a", version: "1" },
  }),
  "tools/list": () => ({
    tools: Object.entries(tools).map(([name, [properties, , description]]) => ({
      name,
      description,
      inputSchema: { type: "object", properties },
    })),
  }),
  "tools/call": (params) => tools[params.name][1](params),
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const result = methods[method]?.(params);
  if (result) send({ id, result });
  else if (id !== undefined && !methods[method]) send({ id, error: { code: -32601, message: "no such method" } });
}
