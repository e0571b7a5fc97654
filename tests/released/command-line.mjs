// node command-line.mjs BINARY [--add]
// Fails if BINARY has lost a fact of the record. With --add, the record first gains the facts that it lacks.
import { appendFileSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { facts } from "./facts.mjs";

const [binary, option] = process.argv.slice(2);
const file = join(import.meta.dirname, "record/command-line.txt");
const recorded = new Set(readFileSync(file, "utf8").split("\n").filter(Boolean));
const today = facts(resolve(binary));

const added = today.difference(recorded);
if (option === "--add") {
  for (const fact of added) appendFileSync(file, `${fact}\n`);
}

const lost = recorded.difference(today);
for (const fact of lost) console.error(`no longer true: ${fact}`);
console.log(`${recorded.size - lost.size} of ${recorded.size} recorded facts hold, and ${added.size} are new`);
process.exitCode = lost.size > 0 ? 1 : 0;
