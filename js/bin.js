#!/usr/bin/env node
// Starts the binary, which comes in a package for each platform.
import { spawn } from "node:child_process";
import { createRequire } from "node:module";
import { constants } from "node:os";

const name = `standard-tool-rs-${process.platform}-${process.arch}`;
let binary;
try {
  binary = createRequire(import.meta.url).resolve(`${name}/standard-tool${process.platform === "win32" ? ".exe" : ""}`);
} catch {
  console.error(`error: the binary is in the package ${name}, which is not installed; install without --omit=optional`);
  process.exit(3);
}
const child = spawn(binary, process.argv.slice(2), { stdio: "inherit" });
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
  // A terminal sends Ctrl-C to the child too, and a second one would skip its clean-up.
  process.on(signal, () => (signal === "SIGINT" && process.stdin.isTTY) || child.kill(signal));
}
child.on("exit", (status, signal) => process.exit(status ?? 128 + constants.signals[signal]));
