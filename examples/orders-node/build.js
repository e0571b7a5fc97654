// Runs `cargo build` with any further arguments (npm run build -- --release), and copies the library to a name that
// Node will load.
import { spawnSync } from "node:child_process";
import { copyFileSync, rmSync } from "node:fs";

const cargo = spawnSync("cargo", ["build", "--message-format=json-render-diagnostics", ...process.argv.slice(2)], {
  stdio: ["ignore", "pipe", "inherit"],
  encoding: "utf8",
  maxBuffer: Infinity,
});
if (cargo.error) throw new Error("cannot run cargo; install Rust from https://rustup.rs", { cause: cargo.error });
if (cargo.status !== 0) process.exit(cargo.status ?? 1);

const library = cargo.stdout
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line))
  .filter(({ target }) => target?.name === "orders_node")
  .flatMap(({ filenames }) => filenames)
  .find((file) => /\.(so|dylib|dll)$/.test(file));

// Writing over the old file would crash a process that has it loaded.
rmSync("orders.node", { force: true });
copyFileSync(library, "orders.node");
