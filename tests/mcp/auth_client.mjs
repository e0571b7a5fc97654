// What the conformance suite runs as its client: the binary, and a user who signs in when it says to.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CLI } from "./support.mjs";

const context = JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT ?? "{}");
const home = mkdtempSync(join(tmpdir(), "standard-tool-auth-"));
const flags = ["--mcp-url", process.argv.at(-1)];
flags.push("--client-metadata-url", "https://conformance-test.local/client-metadata.json");
if (context.client_id) flags.push("--client-id", context.client_id);
if (process.env.MCP_CONFORMANCE_SCENARIO.includes("client-credentials")) flags.push("--client-credentials");
if (context.private_key_pem) {
  writeFileSync(join(home, "key.pem"), context.private_key_pem);
  flags.push("--client-key", join(home, "key.pem"));
}
const env = {
  ...process.env,
  HOME: home,
  STANDARD_TOOL_HOME: home,
  STANDARD_TOOL_CLIENT_SECRET: context.client_secret ?? "",
  BROWSER: `'${process.execPath}' '${join(import.meta.dirname, "browser.mjs")}'`,
};
const run = (...args) => spawnSync(CLI, [...flags, ...args], { env, encoding: "utf8", timeout: 20_000 });

let last = run("call", "test-tool");
for (let logins = 0; logins < 3 && / login` in a terminal/.test(last.stderr); logins++) {
  last = run("login");
  if (last.status === 0) last = run("call", "test-tool");
}
rmSync(home, { recursive: true });
console.error(last.stderr);
process.exit(last.status);
