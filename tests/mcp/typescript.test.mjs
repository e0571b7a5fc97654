// The 1.x SDK is the strictest of the older clients: one schema that it dislikes costs the whole list.
import assert from "node:assert/strict";
import test from "node:test";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { FIXTURE, serve } from "./support.mjs";

const transports = {
  stdio: () => new StdioClientTransport({ command: FIXTURE }),
  http: async (t) => new StreamableHTTPClientTransport(new URL((await serve(t)).url)),
};

for (const [name, transport] of Object.entries(transports)) {
  test(`the TypeScript 1.x client accepts every schema and result, over ${name}`, async (t) => {
    const client = new Client({ name: "test", version: "1" });
    t.after(() => client.close());
    await client.connect(await transport(t));
    assert.ok((await client.listTools()).tools.some((tool) => tool.name === "mirror"));

    const call = (tool, args) => client.callTool({ name: tool, arguments: args });
    assert.deepEqual((await call("mirror", { input: [1, [2]] })).structuredContent, { result: [1, [2]] });
    assert.deepEqual((await call("counts", {})).structuredContent, { result: [0, 0] });
    assert.deepEqual((await call("length", { text: "" })).structuredContent, { result: null });
    assert.equal((await call("ignore", { anything: [] })).isError, false);
    assert.equal((await call("length", { text: 1 })).isError, true);
    assert.equal((await call("test_multiple_content_types", {})).content.length, 3);
    await assert.rejects(call("absent", {}), { code: -32602 });
  });
}
