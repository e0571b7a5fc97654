import assert from "node:assert/strict";
import { test } from "node:test";
import { oc } from "@orpc/contract";
import { implement, os } from "@orpc/server";
import { initTRPC } from "@trpc/server";
import { toStandardJsonSchema } from "@valibot/to-json-schema";
import { type } from "arktype";
import type { StandardToolV0 } from "standard-tool-rs";
import { fromOrpc } from "standard-tool-rs/orpc";
import { fromTrpc } from "standard-tool-rs/trpc";
import * as v from "valibot";
import { z } from "zod";
import { named } from "./fixtures/addon.ts";
import { orpcRouter, trpcRouter } from "./fixtures/tools.ts";

const t = initTRPC.create();
const inputOf = (tool: StandardToolV0) => tool.inputSchema?.["~standard"].jsonSchema.input({ target: "draft-2020-12" });
const run = async (tools: StandardToolV0[], name: string, input: unknown = {}, context?: object) =>
  named(tools, name).execute(input, context);

test("tRPC: every query and mutation is a tool, lazy ones too", async () => {
  const tools = await fromTrpc(trpcRouter);
  assert.deepEqual(
    tools.map(({ name }) => name),
    ["health", "notes_add", "notes_byId", "admin_deep_ping"],
  );
  assert.equal(named(tools, "notes_add").description, "Adds a note.");
  assert.deepEqual(
    tools.map(({ meta }) => meta?.readOnly),
    [true, false, true, true],
  );
  assert.equal(await run(tools, "admin_deep_ping"), "pong");
  assert.equal(await run(tools, "notes_byId", 7), "note 7");
});

test("oRPC: every procedure is a tool, lazy ones too", async () => {
  const tools = await fromOrpc(orpcRouter);
  assert.deepEqual(
    tools.map(({ name }) => name),
    ["planets_create", "planets_list", "stars_count"],
  );
  assert.partialDeepStrictEqual(named(tools, "planets_create"), {
    title: "Create a planet",
    description: "Adds a planet.",
  });
  assert.deepEqual(named(tools, "planets_list").meta, { readOnly: true });
  assert.equal(await run(tools, "stars_count"), 1);
});

const sources = [
  { name: "tRPC", load: (options?: object) => fromTrpc(trpcRouter, options), tool: "notes_add", field: "text" },
  { name: "oRPC", load: (options?: object) => fromOrpc(orpcRouter, options), tool: "planets_create", field: "name" },
];
for (const { name, load, tool, field } of sources) {
  test(`${name}: middleware runs with the context, and a transform runs once`, async () => {
    const [input, made] = [{ [field]: "a" }, { [field]: "a!", by: "ada" }];
    await assert.rejects(run(await load(), tool, input), { message: "sign in first" });
    assert.deepEqual(await run(await load(), tool, input, { user: "ada" }), made);
    assert.deepEqual(await run(await load({ context: { user: "ada" } }), tool, input), made);
    const context = async ({ token }: { token: string }) => ({ user: token.toLowerCase() });
    assert.deepEqual(await run(await load({ context }), tool, input, { token: "ADA" }), made);
  });

  test(`${name}: invalid input is a validation error, and names that collide are refused`, async () => {
    await assert.rejects(run(await load(), tool, { [field]: 1 }, { user: "ada" }), {
      name: "StandardToolValidationError",
      target: "input",
      message: new RegExp(`^input validation failed: ${field}: `),
    });
    await assert.rejects(load({ name: () => "same" }), /are both named `same`/);
  });
}

test("the signal reaches the procedure, and invalid output is a validation error", async () => {
  const wrong = () => "text" as never;
  for (const tools of [
    await fromTrpc(
      t.router({ signal: t.procedure.query(({ signal }) => signal), bad: t.procedure.output(z.int()).query(wrong) }),
    ),
    await fromOrpc({ signal: os.handler(({ signal }) => signal), bad: os.output(z.int()).handler(wrong) }),
  ]) {
    const { signal } = new AbortController();
    assert.equal(await run(tools, "signal", {}, { signal }), signal);
    await assert.rejects(run(tools, "bad"), { name: "StandardToolValidationError", target: "output" });
  }
});

test("tRPC: chained inputs are one schema", async () => {
  const inRoom = t.procedure.input(z.object({ room: z.string() }));
  const tree = z.object({
    get children() {
      return z.array(tree);
    },
  });
  const tools = await fromTrpc(
    t.router({
      say: inRoom.input(type({ text: "string" })).mutation(({ input }) => input),
      plant: inRoom.input(tree).mutation(() => null),
    }),
  );
  assert.partialDeepStrictEqual(inputOf(named(tools, "say")), {
    properties: { room: { type: "string" }, text: { type: "string" } },
    required: ["room", "text"],
  });
  assert.match(JSON.stringify(inputOf(named(tools, "plant"))), /"\$ref":"#\/allOf\/1"/);
  assert.equal((await named(tools, "say").inputSchema?.["~standard"].validate({}))?.issues?.length, 2);
  assert.deepEqual(await run(tools, "say", { room: "a", text: "b" }), { room: "a", text: "b" });
  await assert.rejects(run(tools, "say", { room: "a" }), { target: "input", message: /: text: / });
});

test("tRPC: validators that JSON Schema can't fully describe still give tools", async ({ mock }) => {
  const warn = mock.method(console, "warn", () => {});
  const router = t.router({
    nothing: t.procedure.input(z.void()).query(() => "ran"),
    dated: t.procedure.input(z.object({ day: z.coerce.date() })).query(({ input }) => input.day.getUTCFullYear()),
    parsed: t.procedure.input((raw) => JSON.stringify(raw)).query(({ input }) => input),
    valibot: t.procedure.input(v.object({ id: v.string() })).query(({ input }) => input.id),
  });
  const tools = await fromTrpc(router, {
    toJsonSchema: (validator) => (validator.kind === "schema" ? toStandardJsonSchema(validator) : undefined),
  });
  assert.equal(await run(tools, "nothing"), "ran");
  assert.deepEqual(inputOf(named(tools, "dated"))?.required, ["day"]);
  assert.equal(await run(tools, "dated", { day: "2020-01-01" }), 2020);
  assert.equal(await run(tools, "parsed", { a: 1 }), '{"a":1}');
  assert.deepEqual(inputOf(named(tools, "valibot"))?.required, ["id"]);
  await assert.rejects(run(tools, "valibot"), { target: "input", message: /: id: / });
  assert.deepEqual(
    warn.mock.calls.map((call) => /`(\w+)`/.exec(call.arguments[0])?.[1]),
    ["parsed"],
  );
});

test("oRPC: contracts, streams and unexpected errors", async () => {
  const contract = implement({ echo: oc.input(z.object({ text: z.string() })) });
  const tools = await fromOrpc({
    api: contract.router({ echo: contract.echo.handler(({ input }) => input.text) }),
    stream: os.handler(async function* () {
      yield* [1, 2];
    }),
    endless: os.handler(async function* () {
      for (;;) yield 1;
    }),
    broken: os.handler(() => Promise.reject(new Error("password=secret"))),
  });
  assert.equal(await run(tools, "api_echo", { text: "a" }), "a");
  assert.deepEqual(await run(tools, "stream"), [1, 2]);
  await assert.rejects(run(tools, "endless"), /more than 10000 items/);
  await assert.rejects(run(tools, "broken"), { message: "Internal Server Error", cause: new Error("password=secret") });
});
