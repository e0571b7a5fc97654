import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after, test } from "node:test";
import { BIN, output, ROOT } from "./fixtures/programs.ts";

// Under js/, so that a sample finds the package and the frameworks by their names.
const cwd = mkdtempSync(join(import.meta.dirname, ".samples-"));
after(() => rmSync(cwd, { recursive: true }));
mkdirSync(join(cwd, "node_modules"));
symlinkSync(join(ROOT, "examples/orders-node"), join(cwd, "node_modules/orders-node"));

const page = readFileSync(join(ROOT, "docs/javascript.md"), "utf8");
const samples = (language: string) => [...page.matchAll(new RegExp(`^\`\`\`${language}\n([^]*?)^\`\`\``, "gm"))];

/** The `./model.js` of a sample: a model that searches for shipped orders, and then repeats what it was told. */
function model(framework: string): string {
  const calls = '[{ name: "search_orders", input: { status: "shipped" } }]';
  const made =
    framework === "genkit"
      ? `import { genkit } from "genkit"; export const ai = genkit({}), model = scriptedModel(ai, ${calls});`
      : `export const model = scriptedModel(${calls});`;
  return `import { scriptedModel } from "../drivers/${framework}.ts"; ${made}`;
}

for (const { 1: code = "", index } of samples("js")) {
  // providers/docs.test.ts runs these.
  if (code.includes("standard-tool-rs/providers")) continue;
  test(`the sample at line ${page.slice(0, index).split("\n").length}`, () => {
    const subpaths = Array.from(code.matchAll(/"standard-tool-rs\/(.+)"/g), (match) => match[1] ?? "");
    writeFileSync(join(cwd, "server.js"), code);
    if (code.includes("./model.js")) writeFileSync(join(cwd, "model.js"), model(subpaths[0] ?? ""));

    if (subpaths.includes("stdio")) {
      const env = { ...process.env, PATH: BIN + delimiter + process.env.PATH };
      const printed = output("bash", ["-ec", samples("sh")[0]?.[1] ?? "false"], { cwd, env });
      assert.match(printed, /Hello, Ada.*"strict": ?true/s);
    } else if (subpaths[0]?.startsWith("mcp")) {
      const args = ["--mcp-command", "node server.js", "call", "search_orders", "status=shipped"];
      assert.match(output(join(BIN, "standard-tool"), args, { cwd }), /shipped/);
    } else {
      const printed = output("node", ["server.js"], { cwd });
      assert.match(printed, code.includes("orders-node") ? /status\W+shipped/ : /input validation failed: name: /);
    }
  });
}

test("every export is in the manual", async () => {
  const { exports } = JSON.parse(readFileSync(join(ROOT, "js/package.json"), "utf8"));
  const entries = Object.keys(exports).filter((entry) => !entry.endsWith(".json"));
  const modules = await Promise.all(entries.map((entry) => import(`standard-tool-rs${entry.slice(1)}`)));
  const names = modules.flatMap(Object.keys);
  assert.ok(names.includes("toolSet"));
  assert.deepEqual(
    names.filter((name) => !page.includes(`\`${name}`)),
    [],
  );
});
