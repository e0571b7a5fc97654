// The package against the binary and against recorded traffic, on the data that STANDARD_TOOL_CORPUS names.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { type Bound, bind, type Provider } from "standard-tool-rs/providers";
import { BIN, output, ROOT } from "../fixtures/programs.ts";
import { echo } from "./tools.ts";

// In CI it is never skipped, and so fails without the data.
const corpus = process.env.STANDARD_TOOL_CORPUS ?? "";
const skip = !corpus && !process.env.CI && "needs third-party data in STANDARD_TOOL_CORPUS";
const read = (...path: string[]) => JSON.parse(readFileSync(join(...path), "utf8"));

/** Each provider, and whether it has a strict mode. */
const PROVIDERS: Record<Provider, boolean> = {
  "openai-responses": true,
  "openai-chat": true,
  anthropic: true,
  gemini: false,
  "gemini-openapi": false,
  "gemini-interactions": false,
  bedrock: true,
  ollama: false,
  "llama-cpp": true,
  vllm: true,
  moonshot: false,
  xai: false,
  portable: false,
};
const TARGETS = Object.entries(PROVIDERS).flatMap(([provider, hasStrict]) =>
  (hasStrict ? [false, true] : [false]).map((strict) => ({ provider: provider as Provider, strict })),
);

test("the type `Provider` names all that the binary has", () => {
  const listed = /possible values: ([^\]]+)/.exec(output(join(BIN, "standard-tool"), ["export", "-h"]))?.[1];
  assert.deepEqual(listed?.replace(/\s/g, "").split(",").sort(), Object.keys(PROVIDERS).sort());
});

/** Compares every target's declarations of a saved list, and gives the number of its tools. */
async function compare(file: string): Promise<number> {
  const entries: { name: string; description?: string; inputSchema: object; _meta?: object }[] = read(file).tools;
  const tools = entries.map(({ name, description = "", inputSchema, _meta }) => ({
    ...echo(name, inputSchema, description),
    meta: { ..._meta },
  }));
  for (const { provider, strict } of TARGETS) {
    const args = ["--from", file, "export", "--to", provider, ...(strict ? ["--strict"] : [])];
    const [binary, ours] = await Promise.allSettled([
      promisify(execFile)(join(BIN, "standard-tool"), args, { maxBuffer: 1 << 28 }),
      bind(provider, tools, { strict }),
    ]);
    if (binary.status === "fulfilled" && ours.status === "fulfilled") {
      // As text, so that the order of properties counts.
      const expected = JSON.stringify(JSON.parse(binary.value.stdout), null, 1);
      assert.equal(JSON.stringify(ours.value.declarations, null, 1), expected, `${args.join(" ")} differs`);
    } else {
      assert.ok(binary.status === "rejected" && ours.status === "rejected", `only one refuses ${args.join(" ")}`);
      assert.equal(ours.reason.kind, "too_many_tools");
      assert.ok(binary.reason.stderr.includes(ours.reason.message));
    }
  }
  return tools.length;
}

test("hard tools are declared as the binary declares them", async () => {
  assert.ok((await compare(join(ROOT, "tests/providers/hard-tools.json"))) > 0);
});

test("so are real tools", { skip }, async (t) => {
  assert.ok(corpus, "STANDARD_TOOL_CORPUS is not set");
  let count = 0;
  for (const name of readdirSync(join(corpus, "tools"))) count += await compare(join(corpus, "tools", name));
  assert.ok(count > 0);
  t.diagnostic(`${count} tools, ${TARGETS.length} targets`);
});

interface Recorded {
  source: string;
  stop: string;
  cut?: boolean;
  expected_calls: { id: string | null; name: string; arguments: unknown }[];
  response?: object;
  sse?: string;
  ndjson?: string;
  eventstream_base64?: string;
  events?: object[];
}

function replyOf(bound: Bound, record: Recorded): object {
  if (record.response) return record.response;
  const stream = bound.stream();
  const body = record.sse ?? record.ndjson ?? Buffer.from(record.eventstream_base64 ?? "", "base64");
  if (body.length > 0) stream.feed(body);
  else for (const event of record.events ?? []) stream.push(event);
  return stream.finish();
}

/** The corpus blanks some fields of its expected calls. */
function blanked(ours: unknown, recorded: unknown): unknown {
  if (recorded === "REDACTED" && typeof ours === "string") return recorded;
  if (typeof ours !== "object" || ours === null || Array.isArray(ours)) return ours;
  return Object.fromEntries(Object.entries(ours).map(([key, value]) => [key, blanked(value, Object(recorded)[key])]));
}

async function checkCalls(provider: Provider, record: Recorded): Promise<void> {
  const expected = record.expected_calls;
  const names = new Set(expected.map(({ name }) => name));
  const bound = await bind(provider, names.size > 0 ? Array.from(names, (name) => echo(name)) : [echo("unused")]);
  const calls = bound.calls(replyOf(bound, record));
  assert.deepEqual(
    calls.map(({ tool }) => tool),
    expected.map(({ name }) => name),
  );
  for (const [index, call] of calls.entries()) {
    const wanted = expected[index];
    if (wanted?.id) assert.equal(call.id, wanted.id);
    const isBarred = record.stop === "UNEXPECTED_TOOL_CALL" || (record.cut && index === calls.length - 1);
    const { value, error } = await call.run();
    // A string is the model's text, which is not JSON.
    if (isBarred || typeof wanted?.arguments === "string") assert.ok(error);
    else assert.deepEqual(blanked(value, wanted?.arguments), wanted?.arguments ?? {});
  }
}

test("recorded replies give the recorded calls, whole and streamed", { skip }, async (t) => {
  assert.ok(corpus, "STANDARD_TOOL_CORPUS is not set");
  const failures: string[] = [];
  let count = 0;
  for (const folder of readdirSync(join(corpus, "recorded")).filter((name) => name in PROVIDERS)) {
    for (const record of ["whole.json", "stream.json"].flatMap((file) => read(corpus, "recorded", folder, file))) {
      count += 1;
      await checkCalls(folder as Provider, record).catch((error) =>
        failures.push(`${record.source}: ${error.message}`),
      );
    }
  }
  assert.deepEqual(failures, []);
  assert.ok(count > 0);
  t.diagnostic(`${count} replies`);
});
