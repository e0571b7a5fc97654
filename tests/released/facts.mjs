// What a `standard-tool` binary offers, as one fact on each line. A fact never depends on what else there is, so an
// addition to the program only adds lines.
import { spawnSync } from "node:child_process";

const SAVED = "--from record/tools.json";
const SERVER = "--mcp-command 'node server.mjs'";

// Each provider's response, with one call of `measure`.
const gemini = (args) => ({
  candidates: [{ content: { role: "model", parts: [{ functionCall: { id: "c1", name: "measure", args } }] } }],
});
function chat(input) {
  const call = { id: "c1", type: "function", function: { name: "measure", arguments: JSON.stringify(input) } };
  return { choices: [{ message: { role: "assistant", tool_calls: [call] } }] };
}
const RESPONSES = {
  "openai-responses": (input) => ({
    output: [{ type: "function_call", call_id: "c1", name: "measure", arguments: JSON.stringify(input) }],
  }),
  "openai-chat": chat,
  anthropic: (input) => ({ role: "assistant", content: [{ type: "tool_use", id: "c1", name: "measure", input }] }),
  gemini,
  "gemini-openapi": gemini,
  "gemini-interactions": (input) => ({
    steps: [{ type: "function_call", id: "c1", name: "measure", arguments: input }],
  }),
  bedrock: (input) => ({
    output: { message: { role: "assistant", content: [{ toolUse: { toolUseId: "c1", name: "measure", input } }] } },
  }),
  "llama-cpp": chat,
  ollama: (input) => ({
    message: { role: "assistant", tool_calls: [{ id: "c1", function: { name: "measure", arguments: input } }] },
  }),
};

const PRINT_JSON = [
  `${SAVED} list --json`,
  `${SAVED} check --json`,
  "--from broken.json check --json",
  `${SERVER} call measure size=2`,
  `${SERVER} call measure size:=2 --full`,
  `${SERVER} call measure size=0 --full`,
  "--from broken.json lint --json",
  "--from openapi.json diff record/tools.json --json",
  `${SAVED} search measure --json`,
  `${SAVED} export --to anthropic --defer`,
  "--config servers.json servers --json",
  "--config servers.json call a_measure size=2",
];

const PRINT_TEXT = [
  "--version",
  "completions bash",
  `${SAVED} list --only 'billing*' --exclude '*/*'`,
  `${SAVED} list --read-only`,
  `${SAVED} show measure`,
  `${SAVED} check --strict`,
  `${SAVED} check --all`,
  `${SAVED} diff record/tools.json`,
  `${SAVED} docs`,
  `${SAVED} docs --format prompt`,
  `${SAVED} serve`,
  `${SERVER} --timeout 30 call measure --input '{"size":2}'`,
  `${SERVER} call billing_refund`,
  `${SERVER} --pin size=2 --closed --prefix a_ --output-limit 500 call a_measure --raw`,
  `${SAVED} --pin no_such_field=1 list`,
  "--from broken.json export --to anthropic",
  "--from openapi.json --base-url http://127.0.0.1 --header 'X-A: b' --pin id:=1 --check-output list",
  "list",
  "--from absent.json list",
  `${SAVED} no-such-command`,
  `${SAVED} export --to no-such-provider`,
  `${SAVED} show no_such_tool`,
  `${SAVED} call measure size=0`,
  `${SAVED} answer --to anthropic`,
  `${SAVED} call measure size=2`,
  "--mcp-command false list",
];

// What lies within a schema is the tool's own, and the rewriter may get better at it.
const SCHEMA_KEYS = ["inputSchema", "outputSchema", "input_schema", "parameters", "parametersJsonSchema"];

function run(binary, line, input = "") {
  const options = { cwd: import.meta.dirname, input, encoding: "utf8", timeout: 60_000 };
  const done = spawnSync("sh", ["-c", `exec "$0" ${line}`, binary], options);
  if (done.error) throw done.error;
  return done;
}

/** Every value within `value`, with its path: `$.tools[].name`. */
function* walk(value, path = "$") {
  yield [path, value];
  if (Array.isArray(value)) {
    for (const item of value) yield* walk(item, `${path}[]`);
  } else if (typeof value === "object" && value !== null) {
    for (const [key, inner] of Object.entries(value)) {
      if (SCHEMA_KEYS.includes(key)) yield [`${path}.${key}`, inner];
      else yield* walk(inner, `${path}.${key}`);
    }
  }
}

function typeOf(value) {
  if (value === null) return "null";
  return Array.isArray(value) ? "array" : typeof value;
}

/** The values that a run printed. There are none if it printed nothing, which its exit status then explains. */
function printed({ stdout }) {
  return stdout ? [...walk(JSON.parse(stdout))] : [];
}

function* outputFacts(binary, line, input) {
  const done = run(binary, line, input);
  yield `${line}: exits ${done.status}`;
  for (const [path, value] of printed(done)) yield `${line}: prints ${path} ${typeOf(value)}`;
}

/** The values that one entry of the help offers. clap lists them in the line, or below it with their meanings. */
function choices(entry) {
  const inLine = entry.match(/\[possible\s+values:([^\]]*)\]/);
  if (inLine) return inLine[1].split(",").map((value) => value.trim());
  return Array.from(entry.matchAll(/^ +- ([\w-]+)(:|$)/gm), (match) => match[1]);
}

function* helpFacts(binary, command) {
  const help = run(binary, `${command} --help`).stdout;
  const subject = command || "standard-tool";
  // An entry starts with a flag or an argument, and its text is indented further.
  for (const entry of help.split(/^(?= {2,6}[-<[])/m).slice(1)) {
    const [, short, name, value] = entry.match(/^ +(?:(-\w), )?(\S+)( <)?/);
    if (short) yield `${subject}: has ${short}`;
    if (name.startsWith("-")) yield `${subject}: has ${name}${value ? " VALUE" : ""}`;
    for (const choice of choices(entry)) {
      yield `${subject}: ${name.startsWith("-") ? name : "its argument"} takes ${choice}`;
    }
  }
}

function* grammarFacts(binary) {
  yield* helpFacts(binary, "");
  const [, section] = run(binary, "--help").stdout.match(/^Commands:\n(.*?)\n\n/ms);
  for (const [, command] of section.matchAll(/^ {2}(\S+)/gm)) {
    yield `standard-tool: has the command ${command}`;
    if (command !== "help") yield* helpFacts(binary, command);
  }
}

function names(binary, line) {
  return printed(run(binary, line))
    .filter(([path]) => path.endsWith(".name"))
    .map(([, name]) => name);
}

function* providerFacts(binary, provider, response) {
  const to = `--to ${provider}`;
  for (const mode of [to, `${to} --strict`]) yield* outputFacts(binary, `${SAVED} export ${mode}`);
  for (const size of [2, "large"]) {
    const input = JSON.stringify(response({ size }));
    yield* outputFacts(binary, `${SERVER} answer ${to}`, input);
    yield* outputFacts(binary, `${SERVER} answer ${to} --no-media`, input);
    yield* outputFacts(binary, `${SAVED} answer ${to} --dry-run --no-repair`, input);
  }
  for (const source of [SAVED, "--from openapi.json"]) {
    const declared = names(binary, `${source} export ${to}`);
    for (const [index, own] of names(binary, `${source} list --json`).entries()) {
      yield `${provider}: declares ${JSON.stringify(own)} as ${declared[index]}`;
    }
  }
}

/** The facts about `binary`, each once. */
export function facts(binary) {
  const found = [...grammarFacts(binary)];
  for (const line of PRINT_TEXT) found.push(`${line}: exits ${run(binary, line).status}`);
  for (const line of PRINT_JSON) found.push(...outputFacts(binary, line));
  for (const [provider, response] of Object.entries(RESPONSES)) {
    found.push(...providerFacts(binary, provider, response));
  }
  return new Set(found);
}
