// The types of what `scripts/build-wasm` makes of crates/standard-tool-wasm. Most strings are JSON text.
// A method that *consumes* an object frees it. The garbage collector frees the others.

export default function initialize(options: { module_or_path: ArrayBuffer }): Promise<unknown>;

/** Starts a new instance of the module. The objects of the old one can't be used again. */
export function __wbg_reset_state(): void;

export class Bound {
  constructor(provider: string, options: string, tools: string);
  declarations(): string;
  declaration(tool: string): string | undefined;
  report(): string;
  ending(response: string): string;
  calls(response: string): Call[];
  call(id: string | undefined, name: string, args: string): Call;
  /** Consumes the outcomes. */
  results(outcomes: Outcome[]): string;
  replay(response: string): string;
  toolChoice(choice: string): string;
  stream(sizeLimit: number | undefined): Stream;
}

/** Each method that gives a `Call` or an `Outcome` consumes the call. */
export class Call {
  describe(): string;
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
