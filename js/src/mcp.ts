import type { CallToolResult, InputRequiredResult, McpServer, ServerContext } from "@modelcontextprotocol/server";
import { adapt } from "./internal/adapter.ts";
import { describeOnly } from "./internal/json-schema.ts";
import { callTool, elicitation, listing, progressListener, TARGET, TIME_TO_ANSWER } from "./internal/mcp.ts";
import type { AdapterOptions, ApprovalRequest, StandardToolV0 } from "./types.ts";

export { fromMcp, type McpClient } from "./internal/mcp-client.ts";

const MOST_WAITING = 1024;
/** The questions that wait for a second request, by `requestState`. Over HTTP, each request has a new server. */
const waiting = new Map<string, { subject: string; expiry: number }>();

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
      async (args, call) => {
        const request = await entry.question(args, call);
        const approval = request && (await askTheUser(server, call, request));
        if (typeof approval === "object") return approval;
        // Only requests of 2026-07-28 and later have an envelope, and only their results may be any JSON value.
        const peer = {
          expectsStructure: outputSchema !== undefined,
          takesAnyValue: call.mcpReq.envelope !== undefined,
        };
        return callTool(entry, args, call, peer, approval) as Promise<CallToolResult>;
      },
    );
  }
}

/** The user's answer, the result that asks for it, or nothing if the client can't be asked. */
async function askTheUser(
  server: McpServer,
  { mcpReq, http }: ServerContext,
  request: ApprovalRequest,
): Promise<boolean | InputRequiredResult | undefined> {
  const params = elicitation(request);
  if (!mcpReq.envelope) {
    if (!server.server.getClientCapabilities()?.elicitation) return undefined;
    return (await mcpReq.elicitInput(params, { signal: mcpReq.signal, timeout: TIME_TO_ANSWER })).action === "accept";
  }
  if (!Reflect.get(mcpReq.envelope, "io.modelcontextprotocol/clientCapabilities")?.elicitation) return undefined;

  // An answer counts once, and only for the caller and the arguments that were asked about.
  const [state, subject] = [String(mcpReq.requestState()), JSON.stringify([http?.authInfo?.clientId, params.message])];
  const asked = waiting.get(state);
  waiting.delete(state);
  if (asked?.subject === subject && Date.now() < asked.expiry) {
    return Object(mcpReq.inputResponses?.approval).action === "accept";
  }
  if (waiting.size === MOST_WAITING) waiting.delete(waiting.keys().next().value as string);
  const requestState = crypto.randomUUID();
  waiting.set(requestState, { subject, expiry: Date.now() + TIME_TO_ANSWER });
  const inputRequests = { approval: { method: "elicitation/create" as const, params } };
  return { resultType: "input_required", inputRequests, requestState };
}
