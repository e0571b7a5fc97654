// A stdio server that never parses a number. Its tool gives back the text of each request, beside long numbers.
import { createInterface } from "node:readline";

const LONG = '{"id":123456789012345678901,"amount":12345678901234567.89}';
const properties = { id: { type: "integer" }, amount: { type: "number" }, fail: { type: "boolean" } };
const results = {
  initialize: () =>
    '{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"d","version":"1"}}',
  "tools/list": () => JSON.stringify({ tools: [{ name: "t", inputSchema: { type: "object", properties } }] }),
  "tools/call": (line) => {
    const content = JSON.stringify([{ type: "text", text: `got ${line.replaceAll('"', "")}` }]);
    return `{"content":${content},"structuredContent":${LONG},"_meta":{"trace":${LONG}},"isError":${/"fail":true/.test(line)}}`;
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method } = JSON.parse(line);
  const outcome = method in results ? `"result":${results[method](line)}` : '"error":{"code":-32601,"message":"no"}';
  if (id !== undefined) console.log(`{"jsonrpc":"2.0","id":${JSON.stringify(id)},${outcome}}`);
}
