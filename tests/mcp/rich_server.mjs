// A stdio server that has all of MCP, for standing in front of: rich_server.mjs old|new [NAME]
// It speaks only that era. The conformance suite asks for the names that start with `test`.
import { appendFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

const [era, name = "rich"] = process.argv.slice(2);
const { STARTS, DELAY = 0, TOKEN, TTL = 0, EXTRA } = process.env;
const isNew = era === "new";
const KEY = "io.modelcontextprotocol/";
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const fail = (code, message, data) => Promise.reject({ code, message, data });
const text = (said) => ({ type: "text", text: said });
const say = (said) => ({ content: [text(typeof said === "string" ? said : JSON.stringify(said))] });
const image = { type: "image", data: "iVBORw0KGgo=", mimeType: "image/png" };
const embedded = (uri) => ({ type: "resource", resource: { uri, mimeType: "text/plain", text: "A note." } });
const cached = isNew ? { ttlMs: Number(TTL), cacheScope: "private" } : {};

let hello;
const waiting = new Map();
const listeners = new Map();
const subscribed = new Set();

const form = (field, type = "string") => ({
  method: "elicitation/create",
  params: { message: `Your ${field}?`, requestedSchema: { type: "object", properties: { [field]: { type } } } },
});
const sampling = {
  method: "sampling/createMessage",
  params: { messages: [{ role: "user", content: text("Say something") }], maxTokens: 9 },
};
const roots = { method: "roots/list", params: {} };

function request(question) {
  const id = `q${waiting.size}`;
  send({ id, ...question });
  return new Promise((resolve) => waiting.set(id, resolve));
}

/** A handler that needs these answers, in either era. */
const asking = (inputRequests, then, requestState) => async (params) => {
  const keys = Object.keys(inputRequests);
  if (!isNew) {
    const replies = await Promise.all(keys.map((key) => request(inputRequests[key])));
    if (replies.some((reply) => reply.error)) return { ...say("nobody answered"), isError: true };
    return then(Object.fromEntries(keys.map((key, index) => [key, replies[index].result])));
  }
  if (params.requestState && params.requestState !== requestState) return fail(-32602, "the state was changed");
  const isAnswered = (key) => typeof params.inputResponses?.[key] === "object";
  if (keys.every(isAnswered) && params.requestState === requestState) return then(params.inputResponses);
  return { resultType: "input_required", ...(keys.length > 0 && { inputRequests }), requestState };
};

function announce(method, key, params = {}) {
  if (!isNew) return (!params.uri || subscribed.has(params.uri)) && send({ method, params });
  for (const [id, filter] of listeners) {
    if (filter[key] === true || filter[key]?.includes(params.uri)) {
      send({ method, params: { ...params, _meta: { [`${KEY}subscriptionId`]: id } } });
    }
  }
}

async function log({ _meta }) {
  for (const data of ["one", "two", "three"]) {
    if (!isNew || _meta[`${KEY}logLevel`]) send({ method: "notifications/message", params: { level: "info", data } });
    await sleep(5);
  }
  return say("logged");
}

const capabilitiesOf = ({ _meta }) => (isNew ? _meta[`${KEY}clientCapabilities`] : hello.capabilities);
const secondRound = asking({ step2: form("color") }, () => say("done"), "2");
const mrtr = "test_input_required_result_";

const tools = {
  test_simple_text: () => say("Some text."),
  test_image_content: () => ({ content: [image] }),
  test_audio_content: () => ({ content: [{ type: "audio", data: "UklGRg==", mimeType: "audio/wav" }] }),
  test_embedded_resource: () => ({ content: [embedded("test://note")] }),
  test_multiple_content_types: () => ({ content: [text("Two things:"), image, embedded("test://note")] }),
  test_error_handling: () => ({ ...say(`it failed for ${TOKEN}`), isError: true }),
  test_streaming_elicitation: () => say("Nothing to ask."),
  test_tool_with_logging: log,
  test_logging_tool: log,
  async test_tool_with_progress({ _meta }) {
    for (const progress of [0, 50, 100]) {
      send({ method: "notifications/progress", params: { progressToken: _meta?.progressToken, progress, total: 100 } });
      await sleep(20);
    }
    return say("done");
  },
  test_missing_capability: (params) =>
    capabilitiesOf(params).sampling
      ? say("fine")
      : fail(-32021, "no sampling", { requiredCapabilities: { sampling: {} } }),
  test_trigger_tool_change() {
    tools[`added_${Object.keys(tools).length}`] = () => say("new");
    announce("notifications/tools/list_changed", "toolsListChanged");
    return say("changed");
  },
  test_trigger_prompt_change() {
    announce("notifications/prompts/list_changed", "promptsListChanged");
    return say("changed");
  },
  [`${mrtr}elicitation`]: asking({ user_name: form("name") }, (it) => say(`Hello, ${it.user_name.content?.name}!`)),
  [`${mrtr}sampling`]: asking({ capital_question: sampling }, say),
  [`${mrtr}list_roots`]: asking({ client_roots: roots }, say),
  [`${mrtr}request_state`]: asking({ confirm: form("ok", "boolean") }, () => say("state-ok"), "kept"),
  [`${mrtr}tampered_state`]: asking({ confirm: form("ok", "boolean") }, () => say("state-ok"), "kept"),
  [`${mrtr}multiple_inputs`]: asking({ user_name: form("name"), greeting: sampling, client_roots: roots }, say, "all"),
  [`${mrtr}multi_round`]: (params) =>
    params.requestState === "2"
      ? secondRound(params)
      : asking({ step1: form("name") }, () => secondRound({}), "1")(params),
  [`${mrtr}capabilities`]: (params) =>
    asking(capabilitiesOf(params).elicitation ? { it: form("name") } : { it: sampling }, say)(params),
  json_schema_2020_12_tool: () => say("fine"),
  again: asking({}, () => say("second time"), "once more"),
  echo: (params) => ({ ...say({ params, capabilities: capabilitiesOf(params) }), unknown: 1 }),
  link: () => ({ content: [{ type: "resource_link", uri: `made://${name}/1`, name: "made" }] }),
  touch({ arguments: { uri } }) {
    announce("notifications/resources/updated", "resourceSubscriptions", { uri });
    return say("touched");
  },
  rename_quietly() {
    tools.renamed = tools.link;
    delete tools.link;
    return say("renamed");
  },
  mumble() {
    process.stdout.write("loading {1 of 2}... ");
    return say("heard");
  },
  hang: () => new Promise(() => {}),
  quit: () => process.exit(),
  as_task: ({ task }) => (task ? { task: { taskId: "t1", status: "working" } } : fail(-32601, "only as a task")),
  ...(EXTRA && { [EXTRA]: () => say("extra") }),
};

const entries = {
  unkept: { outputSchema: { type: "object", required: ["n"] } },
  as_task: { execution: { taskSupport: "required" } },
  json_schema_2020_12_tool: {
    inputSchema: {
      $schema: "https://json-schema.org/draft/2020-12/schema",
      type: "object",
      $defs: { address: { $anchor: "addressDef", type: "object", properties: { city: { type: "string" } } } },
      properties: { name: { type: "string" }, address: { $ref: "#/$defs/address" } },
      allOf: [{ anyOf: [{ required: ["name"] }, { required: ["address"] }] }],
      if: { required: ["address"] },
      ...JSON.parse('{"then": {"required": ["name"]}, "else": {"required": []}}'),
      additionalProperties: false,
    },
  },
  echo: {
    inputSchema: {
      type: "object",
      properties: { region: { type: "string", "x-mcp-header": "Region" }, n: { type: "integer" } },
    },
  },
  touch: { inputSchema: { type: "object", properties: { uri: { type: "string" } } } },
};

const prompt = (...all) => ({ messages: all.map((content) => ({ role: "user", content })) });
const prompts = {
  test_simple_prompt: () => prompt(text(`From ${name}.`)),
  test_prompt_with_arguments: (params) => prompt(text(JSON.stringify(params.arguments))),
  test_prompt_with_embedded_resource: (params) => prompt(embedded(params.arguments.resourceUri), text("See above.")),
  test_prompt_with_image: () => prompt(image, text("See above.")),
  [`${mrtr}prompt`]: asking({ user_context: form("context") }, () => prompt(text("Thanks."))),
};

const uris = ["test://static-text", "test://static-binary", `own://${name}`];
const described = (key, id) => ({ name: id, description: "For tests.", [key]: id });
const about = { name, version: "7" };
const introduction = {
  capabilities: {
    tools: { listChanged: true },
    prompts: { listChanged: true },
    resources: { listChanged: true, subscribe: true },
    completions: {},
    logging: {},
    ...(!isNew && { tasks: { requests: { tools: { call: {} } } } }),
  },
  instructions: `Ask ${name}.`,
};

const methods = {
  "tools/list": () => ({
    tools: Object.keys(tools).map((id) => ({
      ...described("name", id),
      inputSchema: { type: "object" },
      ...entries[id],
    })),
    ...cached,
  }),
  "tools/call": (params) => tools[params.name]?.(params) ?? { ...say("what?"), isError: true },
  "prompts/list": () => ({ prompts: Object.keys(prompts).map((id) => described("name", id)), ...cached }),
  "prompts/get": (params) => prompts[params.name]?.(params) ?? fail(-32602, `no such prompt for ${TOKEN}`),
  "resources/list": () => ({ resources: uris.map((uri) => described("uri", uri)), ...cached }),
  "resources/templates/list": () => ({
    resourceTemplates: ["test://template/{id}/data", `rows://${name}/{id}`].map((id) => described("uriTemplate", id)),
    ...cached,
  }),
  "resources/read": ({ uri }) =>
    uris.includes(uri) || /^(test:..template|rows:|made:)/.test(uri)
      ? {
          contents: [
            {
              uri,
              mimeType: "text/plain",
              ...(uri.endsWith("binary") ? { blob: "AA==" } : { text: `${name} ${uri}` }),
            },
          ],
          ...cached,
        }
      : fail(isNew ? -32602 : -32002, "not found", { uri }),
  "completion/complete": ({ ref }) => ({ completion: { values: [`${name} ${ref.name ?? ref.uri}`] } }),
  "acme/custom": (params) => ({ got: params }),
  ...(isNew
    ? {
        "server/discover": () => ({
          ...introduction,
          ...cached,
          supportedVersions: ["2026-07-28"],
          _meta: { [`${KEY}serverInfo`]: about },
        }),
        "subscriptions/listen"({ notifications }, id) {
          listeners.set(id, notifications);
          const _meta = { [`${KEY}subscriptionId`]: id };
          send({ method: "notifications/subscriptions/acknowledged", params: { notifications, _meta } });
          return new Promise(() => {});
        },
      }
    : {
        initialize(params) {
          hello = params;
          return { ...introduction, protocolVersion: params.protocolVersion, serverInfo: about };
        },
        "logging/setLevel": () => ({}),
        "resources/subscribe": ({ uri }) => subscribed.add(uri) && {},
        "resources/unsubscribe": ({ uri }) => (subscribed.delete(uri) ? {} : fail(-32602, "not subscribed")),
        "tasks/result": ({ taskId }) => say(`the result of ${taskId}`),
      }),
};

if (STARTS) appendFileSync(STARTS, `${name}\n`);
await sleep(Number(DELAY));
for await (const line of createInterface({ input: process.stdin })) {
  const message = JSON.parse(line);
  const { id, method, params = {} } = message;
  if (method === "notifications/cancelled") listeners.delete(params.requestId);
  if (!method) waiting.get(id)(message);
  if (!method || id === undefined) continue;
  Promise.resolve(methods[method]?.(params, id) ?? fail(-32601, "no such method")).then(
    (result) => send({ id, result: { ...(isNew && { resultType: "complete" }), ...result } }),
    (error) => send({ id, error }),
  );
}
process.exit();
