// A set of tools. Its settings are Rust's, and so are the stages that apply them.

import type { StandardJSONSchemaV1 } from "@standard-schema/spec";
import * as rust from "../../wasm/glue.js";
import { StandardToolError } from "../error.ts";
import { FORMATTED } from "../format.ts";
import { listOf } from "../internal/adapter.ts";
import { asking, isApproved, mayAsk, type Question } from "../internal/approval.ts";
import { isInvalidInput } from "../internal/invoke.ts";
import { outputSide, VENDOR } from "../internal/json-schema.ts";
import type { StandardToolV0, ToolContext, ToolSchema } from "../types.ts";
import { mayOverrule } from "./decoded.ts";
import { Handle, inRust, load } from "./engine.ts";
import { readValue, writeSent, writeText } from "./json.ts";
import { type Functions, type Layer, Session } from "./session.ts";
import { define } from "./setup.ts";

type Predicate = (tool: StandardToolV0) => unknown;

/** A set as Rust has it, and what its numbers stand for. */
export interface Parts {
  handle: Handle<rust.ToolSet>;
  functions: Functions;
}

interface Definition {
  name: string;
  title: string | null;
  description: string;
  meta: Record<string, unknown>;
}

/** For a set, and for each of its tools. */
const parts = new WeakMap<object, Parts>();
let lastNumber = 0;
/** On the `execute` of a set's tool, so that a copy is known: whether it calls hidden tools. */
const STAGED = Symbol("staged");

/** Makes a set of tools with distinct names. A tool of another set keeps its settings. */
export async function toolSet(tools: Iterable<StandardToolV0> = []): Promise<ToolSet> {
  await load();
  return new ToolSet(partsOf(tools));
}

export function partsOf(tools: Iterable<StandardToolV0>): Parts {
  const known = parts.get(tools);
  if (known) return known;
  const functions = new Map(new Map() as Functions);
  const adopted = new Set<Parts>();
  const additions = listOf(tools).map((tool, index) => {
    const owner = parts.get(tool);
    if (owner) {
      adopted.add(owner);
      return (set: rust.ToolSet) => set.pushFrom(owner.handle.get(), tool.name);
    }
    const { inputSchema, unusable } = define(tool, index);
    if (unusable) throw new TypeError(`the input schema of \`${tool.name}\` can't be used: ${unusable}`);
    if (Reflect.get(tool.execute, STAGED)) {
      throw new TypeError(`a copy of \`${tool.name}\` would get round this set's settings; use \`around\` to wrap it`);
    }
    functions.set(++lastNumber, tool);
    const entry = writeText({
      function: lastNumber,
      name: tool.name,
      title: tool.title,
      description: tool.description,
      inputSchema,
      outputSchema: tool.toModelOutput ? undefined : outputSide(tool.outputSchema, "draft-2020-12"),
      parsesFormats: tool.inputSchema !== undefined && mayOverrule(tool.inputSchema),
      meta: { ...tool.meta, ...(mayAsk(tool) && { needsApproval: true }) },
    });
    return (set: rust.ToolSet) => set.push(entry);
  });
  for (const owner of adopted) for (const [number, each] of owner.functions) functions.set(number, each);
  const handle = new Handle(() => {
    const set = new rust.ToolSet();
    for (const add of additions) add(set);
    return set;
  });
  inRust(() => handle.get());
  return { handle, functions };
}

/** Whether any is a set's. Other tools need no session. */
export function isStaged(tools: StandardToolV0[]): boolean {
  return tools.some((tool) => parts.has(tool));
}

/** Tools with settings. Each method gives a new set, and the order of the methods matters only among layers. */
export class ToolSet implements Iterable<StandardToolV0> {
  readonly #parts: Parts;
  #listed: Map<string, StandardToolV0> | undefined;
  #withHidden: Map<string, StandardToolV0> | undefined;

  /** @internal Use `toolSet`. */
  constructor(own: Parts) {
    inRust(() => own.handle.get());
    this.#parts = own;
    parts.set(this, own);
  }

  [Symbol.iterator](): Iterator<StandardToolV0> {
    this.#listed ??= toolsOf(this.#parts, false);
    return this.#listed.values();
  }

  /** How many tools it lists. */
  get size(): number {
    return [...this].length;
  }

  /** The tool of this name, with the set's settings. */
  get(name: string): StandardToolV0 | undefined {
    return [...this].find((tool) => tool.name === name);
  }

  /** The tools of both, each with its own settings. A name that both have is a `TypeError`. */
  merge(other: Iterable<StandardToolV0>): ToolSet {
    return new ToolSet(partsOf([...this, ...listOf(other)]));
  }

  /** The tools for which `keep` is true. */
  filter(keep: Predicate): ToolSet {
    return this.#change({ filter: this.#names(keep) });
  }

  /** Puts the prefix before each name. */
  prefixed(prefix: string): ToolSet {
    return this.#change({ prefixed: prefix });
  }

  /** Takes a field out of each schema that has it, and fills in this value on every call. */
  pin(name: string, value: unknown): ToolSet {
    return this.#change({ pin: [name, defined(name, value)] });
  }

  /** As `pin`. Layers never see the value, and it is redacted in results, errors and progress. */
  pinSecret(name: string, value: unknown): ToolSet {
    this.#refuse(STAGED, "is a copy of another set's tool, whose layers would see the secret; pin it in that set");
    return this.#change({ pinSecret: [name, defined(name, value)] });
  }

  /** As `pin`, with a value that is computed from each call's context. If it is undefined, the call fails. */
  pinWith(name: string, compute: (context: ToolContext) => unknown): ToolSet {
    return this.#change({ pinWith: [name, ++lastNumber] }, (context: ToolContext) => {
      const value = compute(context);
      if (value !== undefined) return value;
      throw new StandardToolError("internal", `the call's context has no value for the pin \`${name}\``);
    });
  }

  /** Allows a field only these values. */
  restrict(name: string, values: readonly unknown[]): ToolSet {
    return this.#change({ restrict: [name, values] });
  }

  /** Refuses undeclared fields at every depth, and says so in the schemas. */
  closed(): ToolSet {
    return this.#change("closed");
  }

  /** Lets undeclared fields pass, where a schema does not forbid them. */
  open(): ToolSet {
    return this.#change("open");
  }

  /** Runs a layer around each call, also one that will be refused. The last one added runs first. */
  around(layer: Layer): ToolSet {
    return this.#change({ around: ++lastNumber }, layer);
  }

  /** Ends a call whose handler takes longer, and aborts the handler's `signal`. */
  timeout(milliseconds: number): ToolSet {
    return this.#change({ timeout: milliseconds / 1000 });
  }

  /** Truncates a result or an error of more than so many bytes, and says so. */
  outputLimit(bytes: number): ToolSet {
    return this.#change({ outputLimit: bytes });
  }

  /** Replaces the text of a handler's failure with a fixed one. The original error stays as the `cause`. */
  maskErrors(): ToolSet {
    this.#refuse(FORMATTED, "turns its errors into results, which can't be masked; format the set's tools afterwards");
    return this.#change("maskErrors");
  }

  /** Makes the tools for which `test` is true ask before each call. */
  needsApprovalIf(test: Predicate): ToolSet {
    return this.#change({ needsApproval: this.#names(test) });
  }

  /** The tools that best match some words, the best first. */
  search(query: string, limit = 5): StandardToolV0[] {
    const names: string[] = JSON.parse(inRust(() => this.#parts.handle.get().search(String(query), limit)));
    return names.flatMap((name) => this.#all().get(name) ?? []);
  }

  /** Lists the tools for which `keep` is true, and `search_tools` and `call_tool`, which reach the others. */
  searchableExcept(keep: Predicate): ToolSet {
    return this.#change({ searchableExcept: this.#names(keep) });
  }

  /** Calls a tool by its name, as a model would. The result is JSON data. */
  execute(name: string, input?: unknown, context?: ToolContext | object): Promise<unknown> {
    return execute(this.#parts, String(name), input, context as ToolContext, false);
  }

  #refuse(mark: symbol, reason: string): void {
    for (const each of this.#parts.functions.values()) {
      if ("execute" in each && mark in each.execute) throw new TypeError(`\`${each.name}\` ${reason}`);
    }
  }

  #all(): Map<string, StandardToolV0> {
    this.#withHidden ??= toolsOf(this.#parts, true);
    return this.#withHidden;
  }

  #names(test: Predicate): string[] {
    return [...this.#all().values()].flatMap((tool) => {
      const verdict = test(tool);
      if (verdict instanceof Promise) throw new TypeError("a predicate can't be async");
      return verdict ? [tool.name] : [];
    });
  }

  /** `added` gets the latest number. */
  #change(change: unknown, added?: Layer | ((context: ToolContext) => unknown)): ToolSet {
    const [{ handle, functions }, text] = [this.#parts, writeText(change)];
    return new ToolSet({
      handle: new Handle(() => handle.get().change(text)),
      functions: added ? new Map(functions).set(lastNumber, added) : functions,
    });
  }
}

/** An unset variable would otherwise be pinned as null. */
function defined(name: string, value: unknown): unknown {
  if (value === undefined) throw new TypeError(`the value to pin as \`${name}\` is undefined`);
  if (typeof value === "function") throw new TypeError(`to compute \`${name}\` for each call, use \`pinWith\``);
  return value;
}

async function execute(set: Parts, name: string, input: unknown, context: ToolContext | undefined, approved: boolean) {
  const [text, canAsk] = [writeSent(input ?? {}), context?.onApproval !== undefined];
  const outcome = await new Session(set.functions, context ?? {}).run((session) =>
    session.start(set.handle.get(), name, text, undefined, canAsk, approved),
  );
  if (outcome instanceof Error) throw outcome;
  if (outcome.content) context?.onContent?.(outcome.content);
  return outcome.value;
}

export function toolsOf(set: Parts, withHidden: boolean): Map<string, StandardToolV0> {
  const definitions: Definition[] = JSON.parse(inRust(() => set.handle.get().definitions(withHidden)));
  return new Map(definitions.map((definition) => [definition.name, toolOf(set, definition)]));
}

function toolOf(set: Parts, { name, title, description, meta }: Definition): StandardToolV0 {
  const check = (input: unknown, text = writeSent(input ?? {})) => inRust(() => set.handle.get().check(name, text));
  const written = (isOutput: boolean, target: string) => inRust(() => set.handle.get().schema(name, isOutput, target));

  function schemaOf(isOutput: boolean, validate: ToolSchema["~standard"]["validate"]): ToolSchema {
    const write = ({ target }: StandardJSONSchemaV1.Options) =>
      JSON.parse(written(isOutput, String(target)) ?? '{"type":"object","properties":{}}');
    return { "~standard": { version: 1, vendor: VENDOR, validate, jsonSchema: { input: write, output: write } } };
  }

  function validate(value: unknown) {
    try {
      check(value);
      return { value };
    } catch (thrown) {
      if (!isInvalidInput(thrown)) throw thrown;
      return { issues: thrown.issues };
    }
  }

  const question: Question = async (input) => {
    try {
      const asked = readValue<{ tool: Definition; arguments: unknown } | null>(check(input) ?? "null");
      return asked ? { tool: asked.tool.name, arguments: asked.arguments, meta: asked.tool.meta } : undefined;
    } catch {
      // The call itself is refused, in sight of the layers. If one of them repairs it, it asks again.
      return undefined;
    }
  };

  async function run(this: StandardToolV0 | undefined, input: unknown, context?: ToolContext) {
    // Nobody has seen a call that raised no question, whatever the framework says.
    const isSeen = isApproved(context, [name, this?.name], input) && (await question(input, {})) !== undefined;
    return execute(set, name, input, context, isSeen);
  }

  // A tool that calls hidden ones asks for them.
  const callsHidden = /call_(read_only_)?tool/.test(name);
  const asks = meta.needsApproval || callsHidden;
  // It is frozen, since a change here would not reach Rust.
  const tool: StandardToolV0 = Object.freeze({
    name,
    ...(title !== null && { title }),
    description,
    inputSchema: schemaOf(false, validate),
    ...(written(true, "draft-2020-12") && { outputSchema: schemaOf(true, (value) => ({ value })) }),
    meta: Object.freeze(meta),
    execute: Object.assign(run, { [STAGED]: callsHidden }, asks ? asking({ meta }, question) : {}),
  });
  parts.set(tool, set);
  return tool;
}
