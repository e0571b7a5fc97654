// An MCP server on standard input and output. It lists the saved tools; `measure` works, and the others fail.
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";

const saved = JSON.parse(readFileSync(new URL("record/tools.json", import.meta.url), "utf8"));

function call(name, input) {
  if (name !== "measure") return { isError: true, content: [{ type: "text", text: "out of order" }] };
  return {
    structuredContent: { size: input.size },
    content: [
      { type: "text", text: "Measured." },
      { type: "image", mimeType: "image/png", data: "iVBORw0KGgo=" },
      { type: "resource", resource: { uri: "memo:a", mimeType: "text/plain", text: "A memo." } },
      { type: "resource_link", uri: "memo:b", name: "b", mimeType: "text/plain" },
    ],
    _meta: { trace: "t1" },
  };
}

function reply({ method, params }) {
  switch (method) {
    case "initialize": {
      const serverInfo = { name: "released", version: "1" };
      return { result: { protocolVersion: "2025-11-25", capabilities: { tools: {} }, serverInfo } };
    }
    case "tools/list":
      return { result: saved };
    case "tools/call":
      return { result: call(params.name, params.arguments) };
    default:
      return { error: { code: -32601, message: "no such method" } };
  }
}

for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  if ("id" in request) console.log(JSON.stringify({ jsonrpc: "2.0", id: request.id, ...reply(request) }));
}
