// The released exports of `standard-tool-rs/providers`, with their types. The js suite holds what goes on the wire to
// the SDKs' own types.
import type { StandardSchemaV1 } from "@standard-schema/spec";
import type { MadeTool, StandardToolV0, ToolContext, ToolSchema } from "standard-tool-rs";
import type * as today from "standard-tool-rs/providers";
import { BindError, bind, fit, OutputError, output, ResponseError } from "standard-tool-rs/providers";

// What a program passes in.

type Provider =
  | "openai-responses"
  | "openai-chat"
  | "anthropic"
  | "gemini"
  | "gemini-openapi"
  | "gemini-interactions"
  | "bedrock"
  | "ollama"
  | "llama-cpp";

interface FitOptions {
  strict?: boolean;
  strictIf?: (tool: StandardToolV0) => boolean;
  repair?: boolean;
  toolLimit?: number;
  skipRefused?: boolean;
}

interface BindOptions extends FitOptions {
  concurrency?: number;
  media?: boolean;
}

type Choice =
  | "auto"
  | "none"
  | "required"
  | { tool: string }
  | { subset: readonly string[] }
  | { requiredSubset: readonly string[] };

// What it gets back. Methods are written as fields, which TypeScript compares more strictly.

type Reply = object | string;
type Issues = readonly StandardSchemaV1.Issue[];
type Finding = { provider: string; tool: string; path: string; kind: string; message: string };
type Ending = { kind: string; reason: string; message?: string; description: string };
type Outcome = { id: string | undefined; tool: string; value?: unknown; error?: Error };

type Delta =
  | { type: "text" | "reasoning"; text: string }
  | { type: "call"; index: number; id?: string; tool: string }
  | { type: "arguments"; index: number; text: string };

interface Call {
  id: string | undefined;
  tool: string;
  definition: StandardToolV0 | undefined;
  arguments: unknown;
  error: Error | undefined;
  withArguments: (args: unknown) => today.Call;
  validate: () => Promise<today.Call>;
  run: (context?: ToolContext | object) => Promise<today.Outcome>;
  deny: (reason: string) => today.Outcome;
  finish: (result: unknown) => today.Outcome;
}

interface ReplyStream {
  feed: (piece: Uint8Array | string) => today.Delta[];
  push: (event: object) => today.Delta[];
  finish: <Finished extends object>() => Finished;
}

interface Bound {
  declarations: object[];
  report: today.Finding[];
  declaration: (tool: string) => object | undefined;
  toolChoice: (choice: Choice) => unknown;
  ending: (reply: Reply) => today.Ending;
  replay: (reply: Reply) => unknown[];
  answer: (reply: Reply, context?: ToolContext | object) => Promise<object[]>;
  calls: (reply: Reply) => today.Call[];
  call: (id: string | undefined, name: string, args: unknown) => today.Call;
  results: (outcomes: Iterable<today.Outcome>) => object[];
  stream: (options?: { sizeLimit?: number }) => today.ReplyStream;
}

interface StructuredOutput<Answer> {
  report: today.Finding[];
  apply: <Request extends object>(request: Request) => Request;
  parse: (reply: Reply) => Promise<Answer>;
}

// An optional field could go without any value being refused, so the fields' names are compared too.

type Fits<Given extends Wanted, Wanted> = Given;
type Takes<Released extends Today, Today, Fields extends keyof Today> = [Released, Fields];
type Gives<Today extends Released, Released, Fields extends keyof Today> = [Today, Fields];

export type Types = [
  Fits<Provider, today.Provider>,
  Fits<Choice, today.Choice>,
  Fits<Delta, today.Delta>,
  Fits<"calls" | "finished" | "continue" | "cut" | "refused", today.Ending["kind"]>,
  Fits<"rewritten" | "loosened" | "not-strict" | "narrowed" | "refused", today.Finding["kind"]>,
  Fits<"too_many_tools" | "no_tools" | "refused" | "unknown_tool" | "unsupported", BindError["kind"]>,
  Fits<"refused" | "cut" | "invalid" | "unfinished" | "response" | "unchecked", OutputError["kind"]>,
  Fits<MadeTool<"a", "b", "c", "d">, StandardToolV0<"a", "b", "c", "d">>,
  Takes<FitOptions, today.FitOptions, keyof FitOptions>,
  Takes<BindOptions, today.BindOptions, keyof BindOptions>,
  Gives<today.Finding, Finding, keyof Finding>,
  Gives<today.Ending, Ending, keyof Ending>,
  Gives<today.Outcome, Outcome, keyof Outcome>,
  Gives<today.Call, Call, keyof Call>,
  Gives<today.ReplyStream, ReplyStream, keyof ReplyStream>,
  Gives<today.Bound, Bound, keyof Bound>,
  Gives<today.StructuredOutput<Provider, "a">, StructuredOutput<"a">, keyof StructuredOutput<"a">>,
];

// Each value can stand where the released one stood.

type Tools = Iterable<StandardToolV0>;

bind satisfies <P extends Provider>(provider: P, tools: Tools, options?: BindOptions) => Promise<today.Bound<P>>;
fit satisfies (provider: Provider, tools: Tools, options?: FitOptions) => Promise<StandardToolV0[]>;
output satisfies <P extends Provider, Answer>(
  provider: P,
  schema: ToolSchema<unknown, Answer>,
  options?: { strict?: boolean; repair?: boolean },
) => Promise<today.StructuredOutput<P, Answer>>;

BindError satisfies new (
  kind: "refused",
  message: string,
  tool?: string,
) => Error & { tool: string | undefined };
OutputError satisfies new (
  kind: "invalid",
  message: string,
  issues?: Issues,
) => Error & { issues: Issues };
ResponseError satisfies new (
  message: string,
) => Error;
