// `scripts/bench --wrapper`: what `install` adds to the start of a Node server with 50 tools, and the memory it holds.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";

const ROUNDS = 31;
const SERVER = `
  import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
  import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
  import { inputSchema } from "./support.ts";
  const server = new McpServer({ name: "shop", version: "1" });
  for (let n = 0; n < 50; n++) server.registerTool("search_" + n, { inputSchema: inputSchema() }, () => ({ content: [] }));
  await server.connect(new StdioServerTransport());`;
const direct = [process.execPath, "--input-type=module", "--eval", SERVER];
const wrapped = [process.argv[2] ?? "", "serve", "--to", "portable", "--keep-names", "--", ...direct];

/** Milliseconds until the tools are listed, and the process's megabytes after one call: in all, and its own. */
async function measure([program = "", ...args]: string[]): Promise<number[]> {
  const started = performance.now();
  const child = spawn(program, args, { cwd: import.meta.dirname, stdio: ["pipe", "pipe", "inherit"] });
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const send = (message: object) => child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  async function ask(method: string, params: object) {
    send({ id: method, method, params });
    return JSON.parse((await lines.next()).value).result;
  }
  await ask("initialize", { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "a", version: "1" } });
  send({ method: "notifications/initialized" });
  assert.equal((await ask("tools/list", {})).tools.length, 50);
  const time = performance.now() - started;
  const called = await ask("tools/call", { name: "search_0", arguments: { text: "a", tags: [], items: [] } });
  assert.ok(!called.isError);
  const status = readFileSync(`/proc/${child.pid}/status`, "utf8");
  child.stdin.end();
  await once(child, "exit");
  return [time, ...[/VmRSS:\s*(\d+)/, /RssAnon:\s*(\d+)/].map((field) => Number(status.match(field)?.[1]) / 1024)];
}

const rounds: number[][] = [];
for (let round = 0; round < ROUNDS; round++)
  rounds.push([(await measure(direct))[0] ?? 0, ...(await measure(wrapped))]);
const median = (column: number) => rounds.map((it) => it[column] ?? 0).toSorted((a, b) => a - b)[ROUNDS >> 1] ?? 0;
const figures = [0, 1].map((column) => median(column).toFixed(0));
figures.push((median(1) / median(0)).toFixed(2), median(2).toFixed(1), median(3).toFixed(1));
console.log("| Direct, ms | Wrapped, ms | Ratio | Resident, MB | Not shared, MB |\n|--:|--:|--:|--:|--:|");
console.log(`| ${figures.join(" | ")} |`);
