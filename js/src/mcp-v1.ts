import type { Server } from "@modelcontextprotocol/sdk/server/index.js";
import type { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import type { RequestHandlerExtra } from "@modelcontextprotocol/sdk/shared/protocol.js";
import {
  CallToolRequestSchema,
  type CallToolResult,
  ErrorCode,
  ListToolsRequestSchema,
  McpError,
  type ServerNotification,
  type ServerRequest,
} from "@modelcontextprotocol/sdk/types.js";
import { adapt } from "./internal/adapter.ts";
import { wrap } from "./internal/json-schema.ts";
import { callTool, elicitation, listing, progressListener, TARGET, TIME_TO_ANSWER } from "./internal/mcp.ts";
import type { AdapterOptions, StandardToolV0 } from "./types.ts";

export { fromMcp, type McpClient } from "./internal/mcp-client.ts";

/**
 * Makes these the tools of a server of the MCP SDK 1.x, before it connects. A tool's context holds the `authInfo`.
 *
 * That SDK's own `registerTool` takes Zod alone, so this answers `tools/list` and `tools/call` itself, and throws if
 * the server already has tools.
 */
export function registerTools(
  server: McpServer | Server,
  tools: Iterable<StandardToolV0>,
  options: AdapterOptions<RequestHandlerExtra<ServerRequest, ServerNotification>> = {},
): void {
  const adapted = adapt(tools, TARGET, options, ({ authInfo, requestId, signal, _meta, sendNotification }) => ({
    fields: { authInfo },
    id: requestId,
    signal,
    onProgress: progressListener(_meta?.progressToken, sendNotification),
  }));
  const served = new Map(
    adapted.map((entry) => {
      const listed = listing(entry);
      // These protocol versions take only an object as a structured result. The key is the one that 2.x uses.
      const isWrapped = listed.outputSchema !== undefined && listed.outputSchema.type !== "object";
      if (isWrapped) listed.outputSchema &&= wrap("result", listed.outputSchema);
      return [listed.name, { entry, listed, isWrapped }];
    }),
  );

  const protocol = "server" in server ? server.server : server;
  protocol.assertCanSetRequestHandler("tools/list");
  protocol.assertCanSetRequestHandler("tools/call");
  protocol.registerCapabilities({ tools: {} });
  protocol.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: Array.from(served.values(), ({ listed }) => structuredClone(listed)),
  }));
  protocol.setRequestHandler(CallToolRequestSchema, async ({ params }, call) => {
    const found = served.get(params.name);
    if (!found) throw new McpError(ErrorCode.InvalidParams, `no tool is named ${JSON.stringify(params.name)}`);
    const peer = { expectsStructure: found.listed.outputSchema !== undefined, takesAnyValue: false };
    const request = await found.entry.question(params.arguments, call);
    const asking = { signal: call.signal, relatedRequestId: call.requestId, timeout: TIME_TO_ANSWER };
    const canAsk = request && protocol.getClientCapabilities()?.elicitation;
    const answer = canAsk && (await protocol.elicitInput(elicitation(request), asking));
    const result = await callTool(found.entry, params.arguments, call, peer, answer && answer.action === "accept");
    if (found.isWrapped && !result.isError) result.structuredContent = { result: result.structuredContent };
    return result as CallToolResult;
  });
}
