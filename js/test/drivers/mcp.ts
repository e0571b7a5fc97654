import { Client } from "@modelcontextprotocol/client";
import { Client as ClientV1 } from "@modelcontextprotocol/sdk/client/index.js";
import { InMemoryTransport as InMemoryTransportV1 } from "@modelcontextprotocol/sdk/inMemory.js";
import { McpServer as McpServerV1 } from "@modelcontextprotocol/sdk/server/mcp.js";
import { InMemoryTransport, McpServer } from "@modelcontextprotocol/server";
import { registerTools } from "standard-tool-rs/mcp";
import { registerTools as registerToolsV1 } from "standard-tool-rs/mcp-v1";
import type { Driver, Run } from "./driver.ts";

const INFO = { name: "test", version: "1.0.0" };

interface Listed {
  name: string;
  title?: string;
  inputSchema: unknown;
  outputSchema?: unknown;
  annotations?: unknown;
}

interface Result {
  content: { text?: string }[];
  structuredContent?: unknown;
  isError?: boolean;
}

/** What the two clients have in common. */
export interface Connection {
  list(): Promise<Listed[]>;
  call(name: string, input?: object, options?: { signal?: AbortSignal; onprogress?(p: object): void }): Promise<Result>;
  close(): Promise<void>;
}

type Setup = Pick<Run, "tools" | "user" | "options">;

/** MCP's own context is the `authInfo` of a transport. This marks every request with one, as HTTP middleware would. */
function signIn(transport: { send(message: never, options?: object): Promise<void> }, user: string | undefined) {
  const send = transport.send.bind(transport);
  const authInfo = { token: "test", clientId: user, scopes: [] };
  transport.send = (message, options) => send(message, { ...options, authInfo });
}

export async function connectV1({ tools, user, options }: Setup): Promise<Connection> {
  const server = new McpServerV1(INFO);
  registerToolsV1(server, tools, options ?? { context: ({ authInfo }) => ({ user: authInfo?.clientId }) });
  const [near, far] = InMemoryTransportV1.createLinkedPair();
  signIn(near, user);
  const client = new ClientV1(INFO);
  await Promise.all([server.connect(far), client.connect(near)]);
  return {
    list: async () => (await client.listTools()).tools,
    call: (name, input, options) =>
      client.callTool({ name, arguments: input && { ...input } }, undefined, options) as Promise<Result>,
    close: () => client.close(),
  };
}

export async function connectV2({ tools, user, options }: Setup): Promise<Connection> {
  const server = new McpServer(INFO);
  registerTools(server, tools, options ?? { context: ({ http }) => ({ user: http?.authInfo?.clientId }) });
  const [near, far] = InMemoryTransport.createLinkedPair();
  signIn(near, user);
  const client = new Client(INFO);
  await Promise.all([server.connect(far), client.connect(near)]);
  return {
    list: async () => (await client.listTools()).tools,
    call: (name, input, options) =>
      client.callTool({ name, arguments: input && { ...input } }, options) as Promise<Result>,
    close: () => client.close(),
  };
}

function driver(name: string, connect: typeof connectV1): Driver {
  return {
    name,
    target: "draft-2020-12",
    async run(run) {
      const client = await connect(run);
      const listed = await client.list();
      const results = await Promise.all(
        run.calls.map(({ name, input }) => client.call(name, input, { signal: run.signal })),
      );
      await client.close();
      return {
        schemas: Object.fromEntries(listed.map(({ name, inputSchema }) => [name, inputSchema])),
        results: results.map((raw) => ({ text: raw.content[0]?.text ?? "", isError: raw.isError === true, raw })),
      };
    },
  };
}

export const mcpV1 = driver("MCP SDK 1.x", connectV1);
export const mcpV2 = driver("MCP SDK 2.x", connectV2);
