// Real Codex and Gemini CLI after `install`, each in a home of its own, with the model scripted on loopback.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { json } from "node:stream/consumers";
import test from "node:test";
import { promisify } from "node:util";
import { CLI, directory } from "../mcp/support.mjs";

const SERVER = join(import.meta.dirname, "server.mjs");
const MEANT = { counts: { a: 1, b: 2 }, corner: [1.5, 2] };

/** What a model that keeps to a declaration would write for a value. */
function follow(schema, value) {
  const type = schema.type?.toLowerCase();
  if (type === "string") return typeof value === "string" ? value : JSON.stringify(value);
  if (type === "array" && !Array.isArray(value)) return Object.entries(value).map(([key, value]) => ({ key, value }));
  if (type === "array")
    return value.map((item, index) =>
      follow(schema.prefixItems?.[index] ?? schema.items?.[index] ?? schema.items ?? {}, item),
    );
  if (type !== "object") return value;
  if (Array.isArray(value))
    return Object.fromEntries(
      Object.entries(schema.properties).map(([key, field], index) => [key, follow(field, value[index])]),
    );
  return Object.fromEntries(
    Object.entries(value).map(([key, field]) => [key, follow(schema.properties?.[key] ?? {}, field)]),
  );
}

/** Installs into the file, runs the client, and gives the calls that reached the server and the model's requests. */
async function session(t, { file, text, command, env, reply }) {
  const [home, requests] = [directory(t), []];
  const model = createServer(async (request, response) => {
    const body = request.method === "POST" && (await json(request));
    if (!body) return response.writeHead(404).end();
    requests.push(body);
    const events = reply(body).map((event) => `data: ${JSON.stringify(event)}\n\n`);
    response.writeHead(200, { "content-type": "text/event-stream" }).end(events.join(""));
  }).listen(0, "127.0.0.1");
  t.after(() => model.close().closeAllConnections());
  await once(model, "listening");
  const [url, log] = [`http://127.0.0.1:${model.address().port}`, join(home, "calls")];
  for (const folder of [dirname(file), "project"]) mkdirSync(join(home, folder));
  writeFileSync(join(home, file), text(url, [SERVER, log]));
  writeFileSync(log, "");

  const options = {
    cwd: join(home, "project"),
    timeout: 90_000,
    env: { PATH: process.env.PATH, HOME: home, SHED_TOKEN: "t0ken", ...env(url) },
  };
  if (process.env.CLOSED_PROXY)
    Object.assign(options.env, { HTTPS_PROXY: process.env.CLOSED_PROXY, NO_PROXY: "127.0.0.1" });
  const run = (program, args) => {
    const running = promisify(execFile)(program, args, options);
    running.child.stdin.end();
    return running;
  };
  await run(CLI, ["install", "--yes"]);
  assert.match(readFileSync(join(home, file), "utf8"), /--keep-names/);
  await run(join(import.meta.dirname, "node_modules/.bin", command[0]), command.slice(1));
  return {
    requests,
    calls: readFileSync(log, "utf8")
      .split("\n")
      .filter(Boolean)
      .map((line) => JSON.parse(line)),
  };
}

test("Codex", async (t) => {
  const { requests, calls } = await session(t, {
    file: ".codex/config.toml",
    text: (url, args) => `model = "scripted"
model_provider = "loopback"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
otel = { exporter = "none", metrics_exporter = "none" }
features = { plugins = false, apps = false }

[model_providers.loopback]
name = "loopback"
base_url = "${url}/v1"

[mcp_servers.shed]
command = "node"
args = ${JSON.stringify(args)}
env_vars = ["SHED_TOKEN"]
required = true
tools.wipe.approval_mode = "prompt"
`,
    command: ["codex", "exec", "--skip-git-repo-check", "Plot it."],
    env: () => ({}),
    reply({ tools, input }) {
      const space = tools.find((tool) => tool.name?.includes("shed"));
      const call = (name, value) => {
        const parameters = space.tools.find((tool) => tool.name === name).parameters;
        return {
          type: "function_call",
          call_id: name,
          namespace: space.name,
          name,
          arguments: JSON.stringify(follow(parameters, value)),
        };
      };
      const items = input.some((item) => item.type === "function_call_output")
        ? [{ type: "message", role: "assistant", content: [{ type: "output_text", text: "Done." }] }]
        : [call("plot", MEANT), call("wipe", {})];
      return [
        ...items.map((item) => ({ type: "response.output_item.done", item })),
        { type: "response.completed", response: { id: "r" } },
      ];
    },
  });
  assert.deepEqual(calls, [{ name: "plot", input: MEANT, token: "t0ken" }]);
  const refusal = requests.at(-1).input.find((item) => item.type === "function_call_output" && item.call_id === "wipe");
  assert.match(JSON.stringify(refusal.output), /approval|cancel/i);
});

test("Gemini CLI", async (t) => {
  const { requests, calls } = await session(t, {
    file: ".gemini/settings.json",
    text: (_, args) =>
      JSON.stringify({
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
        privacy: { usageStatisticsEnabled: false },
        telemetry: { enabled: false },
        security: { auth: { selectedType: "gemini-api-key" }, folderTrust: { enabled: false } },
        tools: { allowed: ["mcp_shed_plot"] },
        mcpServers: { shed: { command: "node", args, env: { SHED_TOKEN: "$SHED_TOKEN" } } },
      }),
    command: ["gemini", "--model", "gemini-2.5-flash", "--prompt", "Plot it."],
    env: (url) => ({ GEMINI_API_KEY: "none", GOOGLE_GEMINI_BASE_URL: url }),
    reply({ tools = [], contents }) {
      const plot = tools.flatMap((tool) => tool.functionDeclarations).find((tool) => tool?.name === "mcp_shed_plot");
      const isAnswered = !plot || contents.some(({ parts }) => parts.some((part) => part.functionResponse));
      const parts = isAnswered
        ? [{ text: "Done." }]
        : [
            { functionCall: { name: plot.name, args: follow(plot.parametersJsonSchema, MEANT) } },
            { functionCall: { name: "mcp_shed_wipe", args: {} } },
          ];
      return [{ candidates: [{ content: { role: "model", parts }, finishReason: "STOP" }] }];
    },
  });
  assert.deepEqual(calls, [{ name: "plot", input: MEANT, token: "t0ken" }]);
  const answers = requests.at(-1).contents.flatMap(({ parts }) => parts.map((part) => part.functionResponse));
  assert.ok(answers.find((answer) => answer?.name === "mcp_shed_wipe").response.error);
});
