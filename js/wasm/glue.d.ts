// The types of what `scripts/build-wasm` makes of crates/standard-tool-wasm. Most strings are JSON text.
// A method that *consumes* an object frees it. The garbage collector frees the others.

export function initSync(options: { module: object }): unknown;

/** Starts a new instance of the module. The objects of the old one can't be used again. */
export function __wbg_reset_state(): void;

export class Bound {
  constructor(provider: string, options: string, tools: string);
  static ofSet(provider: string, options: string, set: ToolSet): Bound;
  declarations(): string;
  declaration(tool: string): string | undefined;
  report(): string;
  ending(response: string): string;
  calls(response: Uint8Array): Call[];
  call(id: string | undefined, name: string, args: string): Call;
  /** Consumes the outcomes. */
  results(outcomes: Outcome[]): string;
  replay(response: string): string;
  toolChoice(choice: string): string;
  stream(sizeLimit: number | undefined): Stream;
}

/** Each method that gives a `Call` or an `Outcome` consumes the call. */
export class Call {
  id(): string | undefined;
  tool(): string;
  isKnown(): boolean;
  argumentsText(): string;
  disputed(): string | undefined;
  explain(error: string): string;
  withArguments(args: string): Call;
  succeed(value: string, extras: string): Outcome;
  fail(error: string): Outcome;
  deny(reason: string): Outcome;
  reject(): Outcome;
  free(): void;
}

export class Outcome {
  free(): void;
}

export class Stream {
  feed(bytes: Uint8Array): string;
  push(event: string): string;
  /** Consumes the stream. */
  finish(): string;
}

export class Fitted {
  constructor(provider: string, options: string, tools: string);
  definitions(): string;
  inputSchema(name: string, target: string): string;
  call(name: string, args: string): Call;
}

export class StructuredOutput {
  constructor(provider: string, options: string, schema: string);
  apply(request: string): string;
  report(): string;
  parse(response: string): string;
  explain(response: string, error: string): string;
}

export class Schema {
  constructor(schema: string);
  check(value: string): void;
}

export class ToolSet {
  constructor();
  push(tool: string): void;
  pushFrom(other: ToolSet, name: string): void;
  change(change: string): ToolSet;
  fit(provider: string, options: string): ToolSet;
  definitions(withHidden: boolean): string;
  schema(name: string, isOutput: boolean, target: string): string | undefined;
  search(query: string, limit: number): string;
  check(name: string, args: string): string | undefined;
}

/** None of its methods may throw. */
export interface Host {
  wake(): void;
  compute(fn: number, context: number): string;
  progress(report: string): void;
}

export class Session {
  constructor(host: Host);
  start(set: ToolSet, name: string, args: string, id: string | undefined, canAsk: boolean, isApproved: boolean): string;
  /** Consumes the call. */
  startCall(call: Call, canAsk: boolean, isApproved: boolean): string;
  answer(): Outcome | undefined;
  next(id: number, task: number, args: string | undefined, context: number | undefined): string;
  reply(id: number, reply: string): string;
  progress(id: number, done: number, total: number | undefined, message: string | undefined): void;
  poll(): string;
  close(): void;
  free(): void;
}
