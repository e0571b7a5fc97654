import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

export const FIXTURE = join(process.env.BIN, "examples", "mcp_fixture");
export const ORDERS = join(process.env.BIN, "orders");
export const CLI = join(process.env.BIN, "standard-tool");
export const NEW = "2026-07-28";
export const OLD = "2025-11-25";

export const installed = (name) => join(import.meta.dirname, "node_modules", ".bin", name);

export function run(program, args, options = {}) {
  return spawnSync(program, args, { encoding: "utf8", timeout: 100_000, maxBuffer: 1 << 26, ...options });
}

export function directory(t) {
  const path = realpathSync(mkdtempSync(join(tmpdir(), "standard-tool-mcp-")));
  t.after(() => rmSync(path, { recursive: true, force: true }));
  return path;
}

/** Starts a server that prints its URL to standard error. It is killed when the test ends. */
export async function serve(t, program = FIXTURE, args = ["127.0.0.1:0"], env = {}) {
  const child = spawn(program, args, { stdio: ["ignore", "inherit", "pipe"], env: { ...process.env, ...env } });
  t.after(() => child.kill("SIGKILL"));
  const exited = once(child, "exit");
  const lines = createInterface({ input: child.stderr });
  const url = await new Promise((resolve, reject) => {
    lines.on("line", (line) => /http:\/\/\S+/.test(line) && resolve(line.match(/http:\/\/\S+/)[0]));
    exited.then(([status]) => reject(new Error(`${program} ended with ${status} before serving`)));
  });
  return { child, url, exited };
}

/** Sends one request, and never a second. Gives the status and the body. */
export function post(url, { id = 1, version = NEW, method = "tools/call", params = {}, ...more }) {
  const { headers = {}, capabilities = {}, agent } = more;
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": NEW,
    "io.modelcontextprotocol/clientCapabilities": capabilities,
    "io.modelcontextprotocol/clientInfo": { name: "test", version: "1" },
  };
  const all = {
    accept: "application/json, text/event-stream",
    "content-type": "application/json",
    "mcp-protocol-version": version,
    "mcp-method": method,
    ...(params.name && { "mcp-name": params.name }),
    ...headers,
  };
  const message = { jsonrpc: "2.0", id, method, params: version === NEW ? { ...params, _meta } : params };
  return new Promise((resolve, reject) => {
    const sent = request(url, { method: "POST", headers: all, agent }, (response) => {
      const port = response.socket.localPort;
      response.setEncoding("utf8");
      response.toArray().then((parts) => resolve({ status: response.statusCode, body: parts.join(""), port }), reject);
    });
    sent.on("error", reject).end(JSON.stringify(message));
  });
}

/** Waits for something that is on its way. The deadline is only there to end a test that has failed. */
export async function eventually(holds) {
  for (let attempt = 0; attempt < 1500; attempt++) {
    if (await holds()) return;
    await sleep(20);
  }
  throw new Error(`never held: ${holds}`);
}
