import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { BIN, exec, output } from "./fixtures/programs.ts";

const program = join(BIN, "standard-tool");
const source = ["--mcp-command", "node fixtures/server.ts"];
const cwd = import.meta.dirname;
const json = (args: string[], input?: string) => JSON.parse(output(program, [...source, ...args], { cwd, input }));

const NAMES = [
  ...["zod_shout", "valibot_sum", "arktype_greet", "noisy"],
  ...["health", "notes_add", "notes_byId", "admin_deep_ping"],
  ...["planets_create", "planets_list", "stars_count"],
];

test("every tool is listed", () => {
  const { tools } = json(["list", "--json"]);
  assert.deepEqual(
    tools.map(({ name }: { name: string }) => name),
    NAMES,
  );
  assert.partialDeepStrictEqual(tools[0], {
    inputSchema: { properties: { text: { type: "string", minLength: 1 } }, required: ["text"] },
    annotations: { readOnlyHint: true },
  });
});

test("every tool is exported for OpenAI strict", () => {
  const declared = json(["export", "--to", "openai-responses", "--strict"]);
  assert.deepEqual(
    declared.map(({ name }: { name: string }) => name),
    NAMES,
  );
  for (const { name, strict, parameters } of declared) {
    assert.deepEqual(
      [strict, parameters.type, parameters.additionalProperties, parameters.required.toSorted()],
      [true, "object", false, Object.keys(parameters.properties).toSorted()],
      name,
    );
  }
});

test("a strict model's null for an optional field reaches Zod as an absent field", () => {
  const call = { type: "function_call", call_id: "1", name: "zod_shout", arguments: '{"text":"hi","times":null}' };
  const [answer] = json(["answer", "--to", "openai-responses", "--strict"], JSON.stringify({ output: [call] }));
  assert.equal(answer.output, '{"said":"hi!?"}');
});

for (const [args, expected] of [
  [["zod_shout", "text=hi", "times=2"], { said: "hi!hi!?" }],
  [["valibot_sum", "numbers=1", "numbers=2.5"], 3.5],
  [["arktype_greet", "name=Ada", "formal=true"], { greeting: "Good day, Ada" }],
  [["notes_add", "text=milk"], { text: "milk!", by: "ada" }],
  [["notes_byId", "input=7"], "note 7"],
  [["planets_create", "name=Vulcan"], { name: "Vulcan!", by: "ada" }],
  [["planets_list"], ["Mars"]],
] as const) {
  test(`call ${args.join(" ")}`, () => assert.deepEqual(json(["call", ...args]), expected));
}

test("invalid input exits with 2, and a failure with 1, though the tool logs", () => {
  const invalid = exec(program, [...source, "call", "zod_shout", "text=hi", "times=9"], { cwd });
  assert.equal(invalid.status, 2);
  assert.match(invalid.stderr, /times/);
  // JSON Schema can't say this rule, so only Zod knows it.
  const refined = exec(program, [...source, "call", "zod_shout", "text=fire"], { cwd });
  assert.equal(refined.status, 2);
  assert.match(refined.stderr, /text: would cause alarm/);
  const failed = exec(program, [...source, "call", "noisy"], { cwd });
  assert.equal(failed.status, 1);
  assert.match(failed.stderr, /out of paper/);
});
