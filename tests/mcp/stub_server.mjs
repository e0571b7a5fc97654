// A stdio server of the older protocol, for the gateway's tests: stub_server.mjs BASE [ARGUMENT..]
// It adds each start and call to BASE.log. Its tools are in BASE.json, as {name: [field..]}, and without that file it
// fails to start. On SIGHUP it announces a new list. A call gives back all that the server was given.
import { appendFileSync, readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

const [base, ...argv] = process.argv.slice(2);
const log = (entry) => appendFileSync(`${base}.log`, `${JSON.stringify({ pid: process.pid, ...entry })}\n`);
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));

const typeOf = (field) => ({ type: ["id", "n", "wait"].includes(field) ? "integer" : "string" });

function tools() {
  return Object.entries(JSON.parse(readFileSync(`${base}.json`))).map(([name, fields]) => ({
    name,
    inputSchema: { type: "object", properties: Object.fromEntries(fields.map((field) => [field, typeOf(field)])) },
    annotations: { readOnlyHint: name.startsWith("get") },
  }));
}

const methods = {
  initialize: () => ({
    protocolVersion: "2025-11-25",
    capabilities: { tools: { listChanged: true } },
    serverInfo: { name: "stub", version: "1" },
  }),
  "tools/list": () => ({ tools: tools() }),
  "tools/call": async ({ name, arguments: input }) => {
    log({ call: name, input });
    await sleep(input.wait ?? 0);
    return { content: [], structuredContent: { input, argv, env: process.env, cwd: process.cwd(), pid: process.pid } };
  },
};

process.on("SIGHUP", () => send({ method: "notifications/tools/list_changed" }));
log({ start: true });
tools();
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) continue;
  if (method in methods) Promise.resolve(methods[method](params)).then((result) => send({ id, result }));
  else send({ id, error: { code: -32601, message: "no such method" } });
}
process.exit();
