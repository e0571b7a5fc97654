// A client that shows each message as it is, for what an SDK would hide.
import { spawn } from "node:child_process";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { CLI, directory, NEW, OLD } from "./support.mjs";

export const KEY = "io.modelcontextprotocol/";
export const EVERY_CAPABILITY = { elicitation: {}, sampling: {}, roots: {} };
export const rich = (era, name = "rich") => [process.execPath, join(import.meta.dirname, "rich_server.mjs"), era, name];

export function richEntry(era, name, env = {}, ours = {}) {
  const [command, ...args] = rich(era, name);
  return { command, args, env, "standard-tool": ours };
}

export const ANSWERS = {
  "elicitation/create": { action: "accept", content: { name: "Ada" } },
  "sampling/createMessage": { role: "assistant", content: { type: "text", text: "Something" }, model: "m" },
  "roots/list": { roots: [{ uri: "file:///project" }] },
};

/** Runs the binary with these arguments. `answer` replies to the server's requests. */
export async function speak(t, era, args, { capabilities = EVERY_CAPABILITY, answer, env, program = CLI } = {}) {
  const child = spawn(program, args, { env: { ...process.env, STANDARD_TOOL_HOME: directory(t), ...env } });
  t.after(() => child.kill());
  child.stdin.on("error", () => {});
  const send = (message) => child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  const waiting = [];
  const client = {
    child,
    send,
    stderr: "",
    heard: [],
    notifications: (method) => client.heard.filter((it) => it.method === `notifications/${method}`),
    ask(method, params = {}) {
      const hop = { [`${KEY}protocolVersion`]: NEW, [`${KEY}clientCapabilities`]: capabilities };
      const _meta = era === "new" ? { ...hop, ...params._meta } : params._meta;
      send({ id: waiting.length, method, params: { ...params, _meta } });
      return new Promise((resolve) => waiting.push(resolve));
    },
    call: (name, input = {}, more = {}) => client.ask("tools/call", { name, arguments: input, ...more }),
    text: async (...call) => (await client.call(...call)).result.content.map((block) => block.text).join("\n"),
    names: async () => (await client.ask("tools/list")).result.tools.map((tool) => tool.name),
  };
  child.stderr.on("data", (bytes) => {
    client.stderr += bytes;
  });
  createInterface({ input: child.stdout }).on("line", async (line) => {
    const message = JSON.parse(line);
    if (!message.method) return waiting[message.id]({ ...message, line });
    client.heard.push(message);
    if ("id" in message) send({ id: message.id, result: (await answer?.(message)) ?? ANSWERS[message.method] });
  });
  const hello = { protocolVersion: OLD, capabilities, clientInfo: { name: "test", version: "1" } };
  client.hello = (await (era === "new" ? client.ask("server/discover") : client.ask("initialize", hello))).result;
  if (era === "old") send({ method: "notifications/initialized" });
  return client;
}
