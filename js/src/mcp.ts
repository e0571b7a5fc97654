import type { CallToolResult, McpServer, ServerContext } from "@modelcontextprotocol/server";
import { adapt } from "./internal/adapter.ts";
import { describeOnly } from "./internal/json-schema.ts";
import { callTool, listing, progressListener, TARGET } from "./internal/mcp.ts";
import type { AdapterOptions, StandardToolV0 } from "./types.ts";

/** Adds tools to a server of the MCP SDK 2.x, beside any that it has. A tool's context holds the `authInfo`. */
export function registerTools(
  server: McpServer,
  tools: Iterable<StandardToolV0>,
  options: AdapterOptions<ServerContext> = {},
): void {
  const adapted = adapt(tools, TARGET, options, ({ mcpReq, http }) => ({
    fields: { authInfo: http?.authInfo },
    id: mcpReq.id,
    signal: mcpReq.signal,
    onProgress: progressListener(mcpReq._meta?.progressToken, mcpReq.notify),
  }));
  for (const entry of adapted) {
    const { name, inputSchema, outputSchema, ...rest } = listing(entry);
    server.registerTool(
      name,
      { ...rest, inputSchema: describeOnly(inputSchema), outputSchema: outputSchema && describeOnly(outputSchema) },
      (args, call) => {
        // Only requests of 2026-07-28 and later have an envelope, and only their results may be any JSON value.
        const peer = {
          expectsStructure: outputSchema !== undefined,
          takesAnyValue: call.mcpReq.envelope !== undefined,
        };
        return callTool(entry, args, call, peer) as Promise<CallToolResult>;
      },
    );
  }
}
