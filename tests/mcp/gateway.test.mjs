// One configuration with real servers, served to the official clients; and the commands of the manual.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import test from "node:test";
import { promisify } from "node:util";
import { cli, connect, saved } from "./gateway_support.mjs";
import { CLI, eventually, FIXTURE, installed, NEW, OLD, ORDERS, run } from "./support.mjs";

const STRICT = ["serve", "--to", "openai-responses", "--strict"];
const LIBRARY = `
openapi: 3.1.0
paths:
  /{branch}/books/{id}:
    get:
      operationId: get_book
      parameters:
        - {name: branch, in: path, required: true, schema: {type: string}}
        - {name: id, in: path, required: true, schema: {type: integer}}
        - {name: lang, in: query, schema: {type: string}}
`;

async function realServers(t) {
  const library = createServer(({ url, headers }, response) => {
    response.setHeader("content-type", "application/json").end(JSON.stringify({ url, key: headers["x-key"] }));
  }).listen(0, "127.0.0.1");
  t.after(() => library.close().closeAllConnections());
  await once(library, "listening");
  const config = saved(t, {
    files: { command: installed("mcp-server-filesystem"), args: ["."], cwd: "." },
    everything: { command: installed("mcp-server-everything"), args: ["stdio"] },
    shop: { command: ORDERS, args: ["serve"] },
    library: {
      url: `http://127.0.0.1:${library.address().port}/v1`,
      headers: { "X-Key": "s3cret" },
      "standard-tool": { openapi: "library.yaml", pin: { branch: "main" } },
    },
  });
  const folder = dirname(config);
  writeFileSync(join(folder, "library.yaml"), LIBRARY);
  writeFileSync(join(folder, "note.txt"), "Buy milk.");
  return { config, folder };
}

/** The list, once every server has joined. */
async function wholeList({ client }, servers) {
  let tools;
  await eventually(async () => {
    ({ tools } = await client.listTools());
    return new Set(tools.map((tool) => tool.name.split("_")[0])).size === servers;
  });
  return tools;
}

test("the TypeScript client uses every server, with output, media and progress intact", async (t) => {
  const { config, folder } = await realServers(t);
  const gateway = await connect(t, ["--config", config, ...STRICT]);
  const read = (await wholeList(gateway, 4)).find((tool) => tool.name === "files_read_text_file");
  assert.deepEqual(read.inputSchema.required.toSorted(), ["head", "path", "tail"]);
  assert.deepEqual(read.outputSchema.required, ["content"]);

  const value = async (name, input) => (await gateway.call(name, input)).structuredContent;
  const path = join(folder, "note.txt");
  assert.deepEqual(await value(read.name, { path, head: null, tail: null }), { content: "Buy milk." });
  assert.equal((await value("shop_get_order", { id: 1003 })).id, 1003);
  assert.deepEqual(await value("library_get_book", { id: 7, lang: null }), { url: "/v1/main/books/7", key: "s3cret" });

  const direct = await connect(t, ["stdio"], installed("mcp-server-everything"));
  const image = await gateway.call("everything_get-tiny-image", {});
  assert.deepEqual(image.content, (await direct.call("get-tiny-image", {})).content);

  const steps = [];
  const onprogress = ({ progress, total }) => steps.push(`${progress}/${total}`);
  await gateway.call("everything_trigger-long-running-operation", { duration: 1, steps: 2 }, { onprogress });
  assert.equal(steps[0], "1/2");
});

test("a server's instructions reach the client, and cancelling reaches the server", async (t) => {
  const gateway = await connect(t, ["--config", saved(t, { a: { command: FIXTURE } }), ...STRICT]);
  assert.equal(
    gateway.client.getInstructions(),
    "The tools of these servers: a.\n\n# a (the tools `a_*`)\n\nFor tests.",
  );
  const counts = async () => (await gateway.call("a_counts", {})).content[0].text;
  const controller = new AbortController();
  const call = gateway.call("a_work", { id: 1, milliseconds: 600_000, panics: null }, { signal: controller.signal });
  await eventually(async () => (await counts()) === "[1,0]");
  controller.abort();
  await assert.rejects(call);
  await eventually(async () => (await counts()) === "[1,1]");
});

for (const [mode, version] of Object.entries({ auto: NEW, legacy: OLD })) {
  test(`the Python client uses every server, in mode ${mode}`, async (t) => {
    const { config, folder } = await realServers(t);
    const line = [join(import.meta.dirname, "gateway_client.py"), mode, folder, CLI, "--config", config, ...STRICT];
    assert.equal((await promisify(execFile)(process.env.PYTHON, line)).stdout.trim(), version);
  });
}

function breaches(tools, target) {
  const judge = join(import.meta.dirname, "judge_list.py");
  const { status, stdout, stderr } = run(process.env.PYTHON, [judge, ...target], { input: JSON.stringify(tools) });
  assert.equal(status, 0, stderr);
  return stdout;
}

test("a served list passes the providers' rules as it is", { skip: process.env.NO_JUDGE }, async (t) => {
  // The real servers, and one more that has every tool of the corpus.
  const { config } = await realServers(t);
  const corpus = join(process.env.STANDARD_TOOL_CORPUS, "tools");
  const files = readdirSync(corpus).filter((name) => name.endsWith(".json"));
  const many = files.flatMap((name) => JSON.parse(readFileSync(join(corpus, name))).tools);
  const list = saved(t, JSON.stringify(many.map((tool, index) => ({ ...tool, name: `${index}.${tool.name}` }))));
  const { mcpServers } = JSON.parse(readFileSync(config));
  mcpServers.corpus = { command: CLI, args: ["--from", list, "serve"] };
  writeFileSync(config, JSON.stringify({ mcpServers }));

  const served = async (...flags) => {
    const gateway = await connect(t, ["--config", config, "serve", ...flags]);
    const tools = await wholeList(gateway, 5);
    await gateway.client.close();
    return tools;
  };
  const plain = await served();
  assert.notEqual(breaches(plain, ["openai-responses", "--strict"]), "");
  for (const target of [["openai-responses", "--strict"], ["anthropic", "--strict"], ["gemini"]]) {
    const tools = await served("--to", ...target);
    assert.equal(tools.length, plain.length);
    // A tool that only a view calls keeps its name and schema, and goes to no provider.
    const forModel = tools.filter((tool) => tool._meta?.ui?.visibility?.includes("model") ?? true);
    assert.equal(breaches(forModel, target), "");
  }
  t.diagnostic(`${plain.length} tools`);
});

test("serve --to says which tools can't be strict, and when there are too many", (t) => {
  const tools = Array.from({ length: 129 }, (_, n) => ({ name: `t${n}`, inputSchema: { type: "object" } }));
  const line = ["--from", saved(t, JSON.stringify(tools)), "serve"];
  assert.match(run(CLI, [...line, "--to", "openai-chat"]).stderr, /at most 128 tools.*there are 129/);
  assert.match(run(CLI, [...line, "--to", "gemini", "--strict"]).stderr, /can't be strict.*`t0`/);
  assert.equal(run(CLI, [...line, "--strict"]).status, 2);
  assert.match(run(CLI, ["serve", "--help"]).stdout, /the client's own switch/);
});

const blocks = (page, language) => {
  const text = readFileSync(join(process.env.ROOT, page), "utf8");
  return [...text.matchAll(/^```(\S+)\n(.*?)^```/gms)]
    .filter((block) => block[1] === language)
    .map((block) => block[2]);
};

test("the samples of docs/gateway.md work", (t) => {
  const [[servers], [keys]] = [blocks("docs/gateway.md", "json"), blocks("docs/configuration.md", "json")];
  // In this folder, npx finds the pinned server.
  const { mcpServers } = JSON.parse(servers);
  Object.assign(mcpServers.files, { cwd: import.meta.dirname, env: { npm_config_offline: "true" } });
  const env = { ...process.env, PATH: `${process.env.BIN}:${process.env.PATH}` };
  const [script] = blocks("docs/gateway.md", "sh");
  const { status, stdout, stderr } = run("bash", ["-ec", script], { cwd: dirname(saved(t, mcpServers)), env });
  assert.deepEqual([status, stderr], [0, ""]);
  assert.match(stdout, /files_read_file.*shop_get_order.*Cedar Cycles/s);
  assert.match(
    cli(saved(t, keys), ["servers"], { LIBRARY_KEY: "1" }).stdout,
    /^github .*enabled\nlibrary .*enabled\n$/,
  );
});

test("the manual's line for one server works", async (t) => {
  const [, ...args] = blocks("docs/gateway.md", "console")[0].trim().split(" ").slice(1);
  const line = `cd '${import.meta.dirname}' && npm_config_offline=true exec '${CLI}' ${args.join(" ")}`;
  const gateway = await connect(t, ["-c", line], "bash");
  assert.equal((await gateway.call("echo", { message: "hi" })).content[0].text, "Echo: hi");
});
