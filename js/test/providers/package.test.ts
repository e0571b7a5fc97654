// The tarball of scripts/package-npm, installed outside the checkout, in Node and in a browser.
import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { gunzipSync } from "node:zlib";
import { chromium } from "playwright-core";
import { output, ROOT } from "../fixtures/programs.ts";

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

test("the whole package is under 1.3 MB, and names no folder of this machine", async (t) => {
  const { size } = statSync(tarball);
  t.diagnostic(`${size} bytes`);
  assert.ok(size < 1_300_000, `it has ${size} bytes`);
  const { default: packed } = await import(join(installed, "wasm/packed.js"));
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
    assert.doesNotMatch(readFileSync(join(installed, "dist", name), "utf8"), /["'][./]+(wasm|providers)[./]/, name);
  }
});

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
