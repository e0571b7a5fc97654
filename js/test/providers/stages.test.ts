// The table of cases that Rust and Python run too.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { type ApprovalRequest, fromJsonSchema, standardTool } from "standard-tool-rs";
import { type ToolSet, toolSet } from "standard-tool-rs/providers";
import { ROOT } from "../fixtures/programs.ts";

const table = JSON.parse(readFileSync(join(ROOT, "tests/layers/stages.json"), "utf8"));

const HANDLERS: Record<string, (input: Record<string, unknown>) => unknown> = {
  echo: (input) => input,
  fail: ({ dsn }) => Promise.reject(new Error(`cannot reach ${dsn}`)),
  hang: () => new Promise(() => {}),
};
const tools = Object.keys(table.tools).map((name) => {
  const { description, inputSchema, does } = table.tools[name];
  const execute = HANDLERS[does] ?? assert.fail(does);
  return standardTool({ name, description, inputSchema: fromJsonSchema(inputSchema), execute });
});

function apply(set: ToolSet, [step, first, second]: [string, string, unknown], log: unknown[]): ToolSet {
  switch (step) {
    case "filter":
      return set.filter((tool) => tool.name === first);
    case "pin_with":
      return set.pinWith(first, (context) => context.tenant);
    case "needs_approval":
      return set.needsApprovalIf(() => true);
    case "searchable":
      return set.searchableExcept(() => false);
    case "edit":
      return set.around((call, next) => next({ ...call, arguments: { ...call.arguments, [first]: second } }));
    case "audit":
      return set.around((call, next) => {
        log.push([call.tool, call.arguments]);
        return next(call).catch((error) => {
          log.push(error.kind);
          throw error;
        });
      });
    default: {
      const method = step.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
      return Reflect.get(set, method).call(set, first, second);
    }
  }
}

for (const { name, steps, call, arguments: input, approves, outcome } of table.cases) {
  test(name, async () => {
    const log: unknown[] = [];
    let set = await toolSet(tools);
    for (const step of steps) set = apply(set, step, log);
    const onApproval = (request: ApprovalRequest) =>
      log.push(["asked", request.tool, request.arguments]) > 0 && approves;
    const got = await set
      .execute(call, input, { tenant: "initech", ...(approves !== undefined && { onApproval }) })
      .then(
        (value) => ({ value }),
        ({ kind, message }) => ({ kind, message }),
      );
    assert.deepEqual({ ...got, log }, outcome);
  });
}
