import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ToolListChangedNotificationSchema } from "@modelcontextprotocol/sdk/types.js";
import { CLI, directory, run } from "./support.mjs";

/** A stub_server.mjs with these tools. Without any, it is down until it gets some. */
export function stub(t, tools) {
  const base = join(directory(t), "stub");
  const args = [join(import.meta.dirname, "stub_server.mjs"), base];
  const log = () => (existsSync(`${base}.log`) ? readFileSync(`${base}.log`, "utf8").split("\n").slice(0, -1) : []);
  const server = {
    entry: { command: process.execPath, args },
    line: [process.execPath, ...args].map((word) => `'${word}'`).join(" "),
    log: () => log().map((line) => JSON.parse(line)),
    pid: () => server.log().at(-1).pid,
    offer(next) {
      writeFileSync(`${base}.new`, JSON.stringify(next));
      renameSync(`${base}.new`, `${base}.json`);
    },
    change(next) {
      server.offer(next);
      process.kill(server.pid(), "SIGHUP");
    },
  };
  if (tools) server.offer(tools);
  return server;
}

/** Saves a configuration: a whole text, or the servers for `mcpServers`. */
export function saved(t, content, name = "servers.json") {
  const path = join(directory(t), name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, typeof content === "string" ? content : JSON.stringify({ mcpServers: content }));
  return path;
}

export const cli = (config, args, env = {}) =>
  run(CLI, ["--config", config, ...args], { env: { ...process.env, ...env } });

/** The official TypeScript client, on the binary with these arguments. */
export async function connect(t, args, command = CLI) {
  const transport = new StdioClientTransport({ command, args, stderr: "pipe" });
  const client = new Client({ name: "test", version: "1" });
  const gateway = {
    client,
    pid: () => transport.pid,
    stderr: "",
    changes: 0,
    names: async () => (await client.listTools()).tools.map((tool) => tool.name).join(" "),
    call: (name, input, options) => client.callTool({ name, arguments: input }, undefined, options),
  };
  transport.stderr.on("data", (bytes) => {
    gateway.stderr += bytes;
  });
  client.setNotificationHandler(ToolListChangedNotificationSchema, () => gateway.changes++);
  t.after(() => client.close());
  await client.connect(transport);
  return gateway;
}
