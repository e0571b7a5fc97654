// Real servers, direct and through `serve`, as the official clients see them. Only the fitted schemas may differ.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { join } from "node:path";
import test from "node:test";
import { promisify } from "node:util";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { ANSWERS, EVERY_CAPABILITY } from "./raw_client.mjs";
import { CLI, installed, NEW, OLD } from "./support.mjs";

const call = (name, input = {}) => ["tools/call", { name, arguments: input }];
const LISTS = ["tools", "prompts", "resources", "resources/templates"].map((kind) => [`${kind}/list`, {}]);

const SERVERS = {
  everything: {
    command: [process.execPath, installed("mcp-server-everything")],
    eras: [OLD],
    steps: [
      call("echo", { message: "hi" }),
      call("get-sum", { a: 1.5, b: 2 }),
      ...LISTS,
      call("get-tiny-image"),
      call("get-annotated-message", { messageType: "error", includeImage: true }),
      call("get-resource-links", { count: 2 }),
      call("get-structured-content", { location: "Chicago" }),
      call("trigger-long-running-operation", { duration: 0.6, steps: 2 }),
      call("trigger-elicitation-request"),
      call("trigger-sampling-request", { prompt: "Think" }),
      call("get-roots-list"),
      ["prompts/get", { name: "args-prompt", arguments: { city: "Oslo" } }],
      ["prompts/get", { name: "none", arguments: {} }],
      ["resources/read", { uri: "demo://resource/static/document/features.md" }],
      ["resources/read", { uri: "demo://none" }],
      [
        "completion/complete",
        { ref: { type: "ref/prompt", name: "completable-prompt" }, argument: { name: "department", value: "E" } },
      ],
    ],
    expected: [/Echo: hi/, /Ada/, /file:...project/, /Engineering/],
  },
  FastMCP: {
    command: [process.env.PYTHON, join(import.meta.dirname, "fastmcp_server.py")],
    eras: [OLD, NEW],
    steps: [
      ...LISTS,
      call("describe", { part: { name: "bolt", size: [3, 4] }, counts: { a: 5 } }),
      ...["numbers", "refuse", "work", "greet"].map((name) => call(name)),
      ["prompts/get", { name: "order", arguments: { part: "bolts" } }],
      ...["ui://shed/shelf", "shed://parts/nut", "shed://none"].map((uri) => ["resources/read", { uri }]),
    ],
    expected: [/bolt 5/, /the shed is locked/, /Hello, .*Ada/, /The shelf/, /working/],
  },
};

const CLIENTS = {
  async TypeScript(era, steps, [command, ...args]) {
    const versionNegotiation = { mode: era === NEW ? { pin: NEW } : "legacy" };
    const client = new Client({ name: "test", version: "1" }, { capabilities: EVERY_CAPABILITY, versionNegotiation });
    const heard = [];
    for (const [method, answer] of Object.entries(ANSWERS)) {
      client.setRequestHandler(method, ({ params }) => heard.push({ ...params, _meta: 0 }) && answer);
    }
    client.setNotificationHandler("notifications/message", ({ params }) => heard.push(params.data));
    await client.connect(new StdioClientTransport({ command, args, stderr: "ignore" }));
    const seen = [
      client.getNegotiatedProtocolVersion(),
      client.getServerVersion(),
      client.getServerCapabilities(),
      client.getInstructions(),
    ];
    const _meta = era === NEW ? { "io.modelcontextprotocol/logLevel": "info" } : undefined;
    for (const [method, params] of steps) {
      const reply = client.request({ method, params: { ...params, _meta } }, { onprogress() {} });
      seen.push(await reply.catch((error) => [error.code, error.message]));
    }
    await client.close();
    return JSON.parse(JSON.stringify({ seen, heard }));
  },
  async Python(era, steps, command) {
    const args = [join(import.meta.dirname, "transcript.py"), era === NEW ? "auto" : "legacy", JSON.stringify(steps)];
    return JSON.parse((await promisify(execFile)(process.env.PYTHON, [...args, ...command])).stdout);
  },
};

/** The everything server asks for roots on a timer, so the order of what is heard is not its own. */
function comparable({ seen, heard }) {
  for (const tool of seen.flatMap((result) => (Array.isArray(result?.tools) ? result.tools : []))) {
    if (tool._meta?.ui?.visibility === undefined) delete tool.inputSchema;
  }
  return { seen, heard: [...new Set(heard.map((it) => JSON.stringify(it)))].sort() };
}

for (const [server, { command, eras, steps, expected }] of Object.entries(SERVERS)) {
  for (const [client, record] of Object.entries(CLIENTS)) {
    for (const era of eras) {
      test(`the ${client} client sees the same of ${server} through us, under ${era}`, async () => {
        const ours = [CLI, "serve", "--to", "portable", "--keep-names", "--", ...command];
        const [direct, through] = await Promise.all([record(era, steps, command), record(era, steps, ours)]);
        assert.equal(direct.seen[0], era);
        for (const pattern of expected) assert.match(JSON.stringify(direct), pattern);
        assert.deepEqual(comparable(through), comparable(direct));
      });
    }
  }
}
