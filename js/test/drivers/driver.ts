import type { StandardToolV0 } from "standard-tool-rs";

/** One call that the scripted model makes. */
export interface Call {
  name: string;
  input: Record<string, unknown>;
}

/** One run of a framework's own loop. `user` and `signal` go in by the way that the framework provides. */
export interface Run {
  tools: StandardToolV0[];
  calls: Call[];
  user?: string;
  signal?: AbortSignal;
  options?: { context?: Record<string, unknown> | (() => Promise<object>) };
}

/** What the model was shown. */
export interface Seen {
  /** Each tool's input schema, by name. */
  schemas: Record<string, unknown>;
  /** The result of each call. `raw` is in the framework's shape. */
  results: { text: string; isError: boolean; raw: unknown }[];
}

export interface Driver {
  name: string;
  target: string;
  run(run: Run): Promise<Seen>;
}

export function asText(value: unknown): string {
  return typeof value === "string" ? value : JSON.stringify(value);
}

/** What the model was shown in a request of AI SDK's model interface, which Mastra uses too. */
export function seenInRequest(request: { tools?: object[]; prompt: { role: string; content: unknown }[] }): Seen {
  const tools = request.tools as { name: string; inputSchema: unknown }[];
  const parts = request.prompt.filter(({ role }) => role === "tool").flatMap(({ content }) => content);
  const results = (parts as { toolCallId: string; output: { type: string; value: unknown } }[])
    .toSorted((a, b) => a.toolCallId.localeCompare(b.toolCallId))
    .map(({ output }) => ({ text: asText(output.value), isError: output.type.startsWith("error"), raw: output }));
  return { schemas: Object.fromEntries(tools.map(({ name, inputSchema }) => [name, inputSchema])), results };
}

export function toolCallParts(calls: Call[]) {
  return calls.map(({ name, input }, index) => ({
    type: "tool-call" as const,
    toolCallId: `call-${index}`,
    toolName: name,
    input: JSON.stringify(input),
  }));
}
