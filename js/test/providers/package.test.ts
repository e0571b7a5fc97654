// The tarball of scripts/package-npm, installed outside the checkout, in Node and in a browser.
import assert from "node:assert/strict";
import { execFile, spawnSync } from "node:child_process";
import { once } from "node:events";
import {
  copyFileSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { promisify } from "node:util";
import { gunzipSync } from "node:zlib";
import { chromium } from "playwright-core";
import { BIN, output, ROOT } from "../fixtures/programs.ts";
import { loopback } from "./loopback.ts";

const tarball = process.env.TARBALL ?? assert.fail("TARBALL is not set; run scripts/test javascript");
const cwd = mkdtempSync(join(tmpdir(), "standard-tool-"));
after(() => rmSync(cwd, { recursive: true }));
writeFileSync(join(cwd, "package.json"), '{ "type": "module" }');
output("npm", ["install", "--prefer-offline", "--no-audit", "--no-fund", tarball, "zod@4.6.7"], { cwd });
const installed = join(cwd, "node_modules/standard-tool-rs");

const PROGRAM = `
import { standardTool } from "standard-tool-rs";
import { bind, fit } from "standard-tool-rs/providers";
import { z } from "zod";

const inputSchema = z.object({ votes: z.record(z.string(), z.int().max(5)) });
const tools = [standardTool({ name: "tally", description: "Adds up.", inputSchema, execute: ({ votes }) => votes })];
const sent = (value: number) => ({ votes: [{ key: "é", value }] });
const claude = await bind("anthropic", tools, { strict: true });
const content = [2, 9].map((n) => ({ type: "tool_use", id: String(n), name: "tally", input: sent(n) }));
const [message] = await claude.answer({ role: "assistant", content });
const [fitted] = await fit("openai-responses", tools, { strict: true });
console.log(JSON.stringify([...(message?.content ?? []).map((it) => it.content), await fitted?.execute(sent(1))]));
`;
const EXPECTED = ['{"é":2}', "input validation failed: votes.0.value: must be at most 5, got 9", { é: 1 }];

writeFileSync(join(cwd, "main.ts"), PROGRAM);
// With neither Node's types nor any SDK's, and with the package's own checked too.
output(join(ROOT, "js/node_modules/.bin/tsc"), ["--strict", "--module", "nodenext", "main.ts"], { cwd });

test("the module is under 1.8 MB gzipped, and names no folder of this machine", async (t) => {
  const { default: packed } = await import(join(installed, "wasm/packed.js"));
  const size = Buffer.byteLength(packed, "base64");
  t.diagnostic(`${size} bytes`);
  assert.ok(size < 1_800_000, `it has ${size} bytes`);
  const module = gunzipSync(Buffer.from(packed, "base64"));
  for (const folder of [ROOT, join(homedir(), ".cargo")]) assert.ok(!module.includes(`${folder}/`), folder);
});

test("it runs in Node, from `import` and from `require`", () => {
  assert.deepEqual(JSON.parse(output("node", ["main.js"], { cwd })), EXPECTED);
  const required = 'require("standard-tool-rs/providers").bind("gemini", []).then((it) => console.log(it.report))';
  assert.equal(output("node", ["--eval", required], { cwd }), "[]\n");
});

test("no other entry point leads to the module", () => {
  for (const name of readdirSync(join(installed, "dist"), { recursive: true, encoding: "utf8" })) {
    if (!name.endsWith(".js") || name.startsWith("providers")) continue;
    // `fromJsonSchema` imports it at its first validation.
    const code = readFileSync(join(installed, "dist", name), "utf8").replace('import("./providers/validator.js")', "");
    assert.doesNotMatch(code, /["'][./]+(wasm|providers)[./]/, name);
  }
});

const program = (name: string) => join(ROOT, "js/node_modules/.bin", name);
const env = { PATH: process.env.PATH, HOME: cwd, DENO_NO_UPDATE_CHECK: "1", DO_NOT_TRACK: "1" };

test("it runs in Bun and in Deno", () => {
  assert.deepEqual(JSON.parse(output(program("bun"), ["--no-install", "main.js"], { cwd, env })), EXPECTED);
  assert.deepEqual(JSON.parse(output(program("deno"), ["run", "--cached-only", "main.js"], { cwd, env })), EXPECTED);
});

test("it runs in workerd, which compiles no WebAssembly at run time", () => {
  const [imports, body] = readFileSync(join(cwd, "main.js"), "utf8").split(/(?=^const inputSchema)/m);
  writeFileSync(join(cwd, "worker.js"), `${imports}export default { async test() {\n${body}} };`);
  const options = ["--bundle", "--format=esm", "--conditions=workerd", "--loader:.wasm=copy", "--asset-names=[name]"];
  output(program("esbuild"), ["worker.js", ...options, "--outdir=out", "--log-level=error"], { cwd });
  assert.doesNotMatch(readFileSync(join(cwd, "out/worker.js"), "utf8"), /DecompressionStream/);
  const modules =
    '(name = "w", esModule = embed "out/worker.js"), (name = "module.wasm", wasm = embed "out/module.wasm")';
  const service = `(name = "main", worker = (modules = [${modules}], compatibilityDate = "2026-01-01"))`;
  const schema = 'using Workerd = import "/workerd/workerd.capnp";';
  writeFileSync(join(cwd, "w.capnp"), `${schema} const config :Workerd.Config = (services = [${service}]);`);
  assert.deepEqual(JSON.parse(output(program("workerd"), ["test", "w.capnp"], { cwd, env })), EXPECTED);
});

test("`npx` runs the binary of the platform's package, and says when that is missing", () => {
  const npx = () => spawnSync("npx", ["--no-install", "standard-tool-rs", "--version"], { cwd, encoding: "utf8" });
  assert.match(npx().stderr, /standard-tool-rs-\w+-\w+, which is not installed/);
  // A debug build takes long to pack.
  output("strip", ["-o", "standard-tool", join(BIN, "standard-tool")], { cwd });
  const packed = output(join(ROOT, "scripts/package-npm-binary"), [cwd, "standard-tool"], { cwd }).trim();
  output("npm", ["install", "--prefer-offline", "--no-audit", "--no-fund", packed], { cwd });
  assert.match(npx().stdout, /^standard-tool \d/);
});

for (const mode of ["openai", "ai"]) {
  test(`the example agent runs under ${mode}`, async (t) => {
    // Its own `node_modules` has the SDKs, and the package is found one folder up.
    const folder = join(cwd, mode);
    mkdirSync(join(folder, "node_modules"), { recursive: true });
    for (const name of ["@ai-sdk", "@modelcontextprotocol", "openai"]) {
      symlinkSync(join(ROOT, "js/node_modules", name), join(folder, "node_modules", name));
    }
    symlinkSync(join(ROOT, "js/node_modules/ai"), join(cwd, "node_modules/ai"));
    t.after(() => rmSync(join(cwd, "node_modules/ai")));
    copyFileSync(join(ROOT, "examples/agents/agent.mjs"), join(folder, "agent.mjs"));

    const calls = Object.entries({
      search_tools: { query: "find orders" },
      call_tool: { name: "search_orders", arguments: '{"customer": "another"}' },
      refund: { order: 1003 },
    }).map(([name, input]) => ({
      type: "function_call",
      id: name,
      call_id: name,
      name,
      arguments: JSON.stringify(input),
    }));
    const content = [{ type: "output_text", text: "Done.", annotations: [] }];
    const items = [...calls, { type: "message", id: "1", role: "assistant", content }];
    const { url, requests } = await loopback(
      t,
      items.map((it) => ({ id: "1", object: "response", status: "completed", output: [it] })),
    );
    const line = ["agent.mjs", mode, join(BIN, "orders"), "serve"];
    const running = promisify(execFile)(process.execPath, line, {
      cwd: folder,
      env: { OPENAI_BASE_URL: url, OPENAI_API_KEY: "none" },
    });
    running.child.stdin?.end("y\n");
    const { stdout, stderr } = await running;
    assert.match(stdout, /^Run refund with .*Birch Cafe.*Done\.\n$/s);
    assert.deepEqual(stderr.match(/audit: .*/g), ["audit: search_orders", "audit: refund"]);
    assert.match(JSON.stringify(requests.at(-1).input), /search_orders.*Birch Cafe.*refunded order 1003 of Birch Cafe/);
  });
}

const IMPORTS = {
  "standard-tool-rs": "/node_modules/standard-tool-rs/dist/index.js",
  "standard-tool-rs/providers": "/node_modules/standard-tool-rs/dist/providers.js",
  zod: "/node_modules/zod/index.js",
};
const PAGE = `<script type="importmap" nonce="map">${JSON.stringify({ imports: IMPORTS })}</script>
<script type="module" src="/main.js"></script>`;
const POLICY = "default-src 'none'; script-src 'self' 'nonce-map' 'wasm-unsafe-eval'";

// In CI it is never skipped, and so fails without the browser.
const skip = !process.env.CHROMIUM && !process.env.CI && "needs Chromium, on PATH or named by CHROMIUM";

test("it runs in a browser, with no bundler and under a strict policy", { skip }, async (t) => {
  const server = createServer(async (request, response) => {
    const { pathname } = new URL(request.url ?? "/", "http://127.0.0.1");
    if (pathname === "/") {
      response.writeHead(200, { "content-type": "text/html", "content-security-policy": POLICY }).end(PAGE);
      return;
    }
    const script = await readFile(join(cwd, pathname)).catch(() => undefined);
    response.writeHead(script ? 200 : 404, { "content-type": "text/javascript" }).end(script);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  const args = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"];
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args });
  t.after(() => browser.close());

  const page = await browser.newPage();
  page.setDefaultTimeout(120_000);
  const printed = page.waitForEvent("console", (line) => line.type() === "log");
  const failed = new Promise<never>((_, reject) => page.on("pageerror", reject));
  const visit = page.goto(`http://127.0.0.1:${(server.address() as AddressInfo).port}/`);
  const [line] = await Promise.race([Promise.all([printed, visit]), failed]);
  assert.deepEqual(JSON.parse(line.text()), EXPECTED);
});
