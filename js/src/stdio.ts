import { Console } from "node:console";
import { McpServer, type ServerContext } from "@modelcontextprotocol/server";
import { StdioServerTransport, serveStdio as serve } from "@modelcontextprotocol/server/stdio";
import { registerTools } from "./mcp.ts";
import type { AdapterOptions, StandardToolV0 } from "./types.ts";

/** Room for the 16 MiB of arguments that a Rust tool takes, and the request around them. */
const LONGEST_MESSAGE = 17 * 1024 * 1024;

/** The options of `serveStdio`. */
export interface StdioOptions extends AdapterOptions<ServerContext> {
  /** The server's name, as clients see it. */
  name?: string;
  /** The server's version, as clients see it. */
  version?: string;
}

/**
 * Serves tools over MCP on standard input and output, until the input ends. From here on `console` writes to
 * standard error alone, since a stray line on standard output would break the protocol.
 */
export function serveStdio(tools: Iterable<StandardToolV0>, options: StdioOptions = {}): { close(): Promise<void> } {
  const { name = "standard-tool", version = "0.0.0" } = options;
  const all = [...tools];
  function build() {
    const server = new McpServer({ name, version }, { capabilities: { tools: { listChanged: false } } });
    registerTools(server, all, options);
    return server;
  }
  // The SDK builds its server at the first request. A broken tool should stop the program now.
  build();

  Object.assign(console, new Console(process.stderr));
  const transport = new StdioServerTransport(process.stdin, process.stdout, { maxBufferSize: LONGEST_MESSAGE });
  return serve(build, { transport, onerror: (error) => console.error(error.message) });
}
