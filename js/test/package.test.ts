import assert from "node:assert/strict";
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { output, ROOT } from "./fixtures/programs.ts";

const PROGRAM = `
import { type StandardToolV0, standardTool, withFormattedOutput } from "standard-tool-rs";
import { tools } from "orders-node";

const hello = standardTool({ name: "hello", description: "Says hello.", execute: () => "hello" });
const all: StandardToolV0[] = [hello, ...tools];
const results = await Promise.all(all.slice(0, 2).map((tool) => withFormattedOutput(tool).execute({ limit: 0 })));
console.log(JSON.stringify(results));
`;

test("the packed packages install in an empty folder, with no framework, and type-check and run there", (t) => {
  const cwd = mkdtempSync(join(tmpdir(), "standard-tool-"));
  t.after(() => rmSync(cwd, { recursive: true }));
  // The other tests are reading dist/, so `prepack` must not write it again.
  const packages = [join(ROOT, "js"), join(ROOT, "examples/orders-node")];
  const packed = output("npm", ["pack", "--silent", "--ignore-scripts", ...packages], { cwd })
    .trim()
    .split("\n");
  writeFileSync(join(cwd, "package.json"), '{ "type": "module" }');
  output("npm", ["install", "--prefer-offline", "--no-audit", "--no-fund", ...packed], { cwd });
  const installed = readdirSync(join(cwd, "node_modules")).filter((name) => !name.startsWith("."));
  assert.deepEqual(installed, ["@standard-schema", "orders-node", "standard-tool-rs"]);

  writeFileSync(join(cwd, "main.ts"), PROGRAM);
  output(join(ROOT, "js/node_modules/.bin/tsc"), ["--strict", "--module", "nodenext", "main.ts"], { cwd });
  assert.match(output("node", ["main.js"], { cwd }), /^\["hello",{"error":"input validation failed: /);
  assert.equal(output("node", ["--print", 'typeof require("standard-tool-rs").standardTool'], { cwd }), "function\n");
});
