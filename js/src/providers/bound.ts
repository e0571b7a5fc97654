// Tools, bound to one provider.

import * as rust from "../../wasm/glue.js";
import { listOf } from "../internal/adapter.ts";
import type { StandardToolV0, ToolContext } from "../types.ts";
import { type Call, makerOf, type Outcome, readCall } from "./call.ts";
import { Handle, inRust, load } from "./engine.ts";
import { readWire, writeBody, writeText } from "./json.ts";
import { isStaged, partsOf, ToolSet, toolsOf } from "./set.ts";
import { define, type FitOptions, settingsOf } from "./setup.ts";
import { type ReplyStream, readStream } from "./stream.ts";
import type { Finding, Provider, Reply, Wire } from "./wire.ts";

/** The options of `bind`. */
export interface BindOptions extends FitOptions {
  /** The most calls that `answer` runs at once: 32 by default. With 1 they run in the model's order. */
  concurrency?: number;
  /** Whether results carry images and other media. On by default. Without, the model reads a line on each piece. */
  media?: boolean;
  /** Chooses the tools that the model loads by a search, so that they cost no tokens until then. */
  defer?: (tool: StandardToolV0) => unknown;
  /** Whether we answer that search, in place of the provider. */
  localSearch?: boolean;
}

/** Which tools the model may call in one request. A name is the tool's own, even where the model sees another. */
export type Choice =
  | "auto"
  | "none"
  | "required"
  | { tool: string }
  | { subset: readonly string[] }
  | { requiredSubset: readonly string[] };

/** Why a turn ended. One that was cut or refused may have calls too, and `answer` gives each a result. */
export interface Ending {
  kind: "calls" | "finished" | "continue" | "cut" | "refused";
  /** The provider's own word, such as `max_tokens`. */
  reason: string;
  /** What the model or the provider said about a refusal. */
  message?: string;
  /** For a person, as in `the turn was cut short (max_tokens)`. */
  description: string;
}

/** Tools that are fitted to one provider. Keep it for as long as the tools last. */
export interface Bound<P extends Provider = Provider> {
  /** The array that goes in the request's list of tools. */
  readonly declarations: Wire[P]["tool"][];
  /** Every change and loss, by tool and path. */
  readonly report: Finding[];
  /** One tool's entry among the declarations, by the tool's own name. */
  declaration(tool: string): Wire[P]["declaration"] | undefined;
  /** The value that asks the provider for this choice. */
  toolChoice(choice: Choice): Wire[P]["choice"];
  /** Why the turn ended. */
  ending(reply: Reply): Ending;
  /** The model's own turn, as the items to add to the conversation before the results. */
  replay(reply: Reply): Wire[P]["replay"][];
  /** Runs a reply's calls, and gives the items that carry their results. It is empty if there is no call. */
  answer(reply: Reply, context?: ToolContext | object): Promise<Wire[P]["result"][]>;
  /** A reply's calls, decoded but not yet run. An unknown tool or bad arguments spoil only their own call. */
  calls(reply: Reply): Call[];
  /** One call that another SDK has assembled. `name` and `args`, a value or JSON text, are as the model sent them. */
  call(id: string | undefined, name: string, args: unknown): Call;
  /** The items that carry the results, in the order of the calls. */
  results(outcomes: Iterable<Outcome>): Wire[P]["result"][];
  /** Starts to read one streamed reply, of at most `sizeLimit` bytes: 128 MiB by default. */
  stream(options?: { sizeLimit?: number }): ReplyStream;
}

/** The most that WebAssembly can count. */
const LARGEST_SIZE = 2 ** 32 - 1;

/** Rewrites each tool's schema to what the provider accepts, and gives the means to answer the model's calls. */
export async function bind<P extends Provider>(
  provider: P,
  tools: Iterable<StandardToolV0>,
  { concurrency = 32, ...options }: BindOptions = {},
): Promise<Bound<P>> {
  const listed = listOf(tools);
  const settings = settingsOf(listed, options);
  await load();
  const set = options.defer || isStaged(listed) ? partsOf(tools instanceof ToolSet ? tools : listed) : undefined;
  const definitions = set ? "" : writeText(listed.map(define));
  const source = { set, byName: set ? toolsOf(set, true) : new Map(listed.map((tool) => [tool.name, tool])) };
  const handle = new Handle(() =>
    set
      ? rust.Bound.ofSet(String(provider), settings, set.handle.get())
      : new rust.Bound(String(provider), settings, definitions),
  );

  let report: Finding[] | undefined;

  function calls(reply: Reply): Call[] {
    const bytes = new TextEncoder().encode(writeBody(reply));
    const read = () => handle.get().calls(bytes);
    const handles = inRust(() => read().map((call, index) => new Handle(() => read()[index] as rust.Call, call)));
    return handles.map((call) => readCall(call, source));
  }

  function results(outcomes: Iterable<Outcome>): Wire[P]["result"][] {
    const makers = Array.from(outcomes, makerOf);
    return readWire(inRust(() => handle.get().results(makers.map((make) => make()))));
  }

  return {
    declarations: JSON.parse(inRust(() => handle.get().declarations())),
    get report() {
      report ??= JSON.parse(inRust(() => handle.get().report())) as Finding[];
      return report;
    },
    declaration(tool) {
      const text = inRust(() => handle.get().declaration(String(tool)));
      return text === undefined ? undefined : JSON.parse(text);
    },
    toolChoice(choice) {
      const text = writeText(choice);
      return JSON.parse(inRust(() => handle.get().toolChoice(text)));
    },
    ending(reply) {
      const text = writeBody(reply);
      return JSON.parse(inRust(() => handle.get().ending(text)));
    },
    replay(reply) {
      const text = writeBody(reply);
      return readWire(inRust(() => handle.get().replay(text)));
    },
    async answer(reply, context) {
      return results(await runAll(calls(reply), context, concurrency));
    },
    calls,
    call(id, name, args) {
      const text = writeBody(args);
      return readCall(new Handle(() => handle.get().call(id, String(name), text)), source);
    },
    results,
    stream({ sizeLimit } = {}) {
      return readStream(() => handle.get().stream(sizeLimit && Math.min(sizeLimit, LARGEST_SIZE)));
    },
  };
}

async function runAll(calls: Call[], context: object | undefined, concurrency: number): Promise<Outcome[]> {
  const outcomes: Outcome[] = [];
  // The workers share one iterator, so each call goes to one of them.
  const waiting = calls.values();
  async function work(): Promise<void> {
    for (const call of waiting) outcomes.push(await call.run(context));
  }
  const workers = Math.min(Math.max(concurrency || 1, 1), calls.length);
  await Promise.all(Array.from({ length: workers }, work));
  return outcomes;
}
