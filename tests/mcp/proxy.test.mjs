// `serve` in front of one server, for each pairing of the protocol's eras.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { ANSWERS, KEY, rich, speak } from "./raw_client.mjs";
import { CLI, directory, eventually, NEW, OLD, post, run, serve } from "./support.mjs";

const ASKS = "test_input_required_result_";
const through = (t, client, server, flags = [], options = {}) =>
  speak(t, client, ["serve", ...flags, "--", ...rich(server)], options);

for (const [client, server] of [
  ["old", "old"],
  ["old", "new"],
  ["new", "old"],
  ["new", "new"],
]) {
  const pairing = `${client} client, ${server} server`;

  test(`${pairing}: the server's name, prompts, resources and unknown methods pass`, async (t) => {
    const it = await through(t, client, server);
    assert.deepEqual(it.hello.serverInfo ?? it.hello._meta[`${KEY}serverInfo`], { name: "rich", version: "7" });
    assert.equal(it.hello.instructions, "Ask rich.");
    const read = (await it.ask("resources/read", { uri: "own://rich" })).result;
    assert.equal(read.contents[0].text, "rich own://rich");
    assert.deepEqual([read.resultType, read.ttlMs], client === "new" ? ["complete", 0] : [undefined, undefined]);
    const missing = (await it.ask("resources/read", { uri: "no://such" })).error.code;
    assert.equal(missing, client === "old" && server === "old" ? -32002 : -32602);
    assert.equal(
      (await it.ask("prompts/get", { name: "test_simple_prompt" })).result.messages[0].content.text,
      "From rich.",
    );
    assert.equal((await it.ask("acme/custom", { a: 1 })).result.got.a, 1);
    assert.equal((await it.ask("Tools/Call", { name: "quit" })).error.code, -32601);

    const { result } = await it.call("echo", { n: 1 }, { _meta: { "acme/branch": "east" } });
    const seen = JSON.parse(result.content[0].text);
    assert.deepEqual([result.unknown, seen.params._meta["acme/branch"]], [1, "east"]);
    assert.deepEqual(Object.keys(seen.capabilities), ["elicitation", "sampling", "roots"]);
    assert.equal(`${KEY}protocolVersion` in seen.params._meta, server === "new");
    assert.deepEqual(it.heard, []);
  });

  test(`${pairing}: logs, updates and list changes pass, also after a restart`, async (t) => {
    const it = await through(t, client, server);
    await it.names();
    await it.call("test_tool_with_logging", {}, { _meta: client === "new" ? { [`${KEY}logLevel`]: "info" } : {} });
    assert.deepEqual(
      it.notifications("message").map((log) => log.params.data),
      ["one", "two", "three"],
    );

    const uri = "own://rich";
    if (client === "old") assert.deepEqual((await it.ask("resources/subscribe", { uri })).result, {});
    else {
      const notifications = { resourceSubscriptions: [uri], promptsListChanged: true, toolsListChanged: true };
      it.ask("subscriptions/listen", { notifications });
      await eventually(() => it.notifications("subscriptions/acknowledged").length === 1);
    }
    await it.call("test_trigger_prompt_change");
    await it.call("test_trigger_tool_change");
    assert.match((await it.names()).at(-1), /^added_/);
    await it.call("touch", { uri: "other://one" });
    await it.call("touch", { uri });
    const counts = () =>
      ["resources/updated", "prompts/list_changed", "tools/list_changed"].map((m) => it.notifications(m).length);
    await eventually(() => `${counts()}` === "1,1,1");

    assert.match(await it.text("quit"), /may have taken effect/);
    await eventually(async () => (await it.text("touch", { uri })) === "touched" && counts()[0] > 1);
  });

  test(`${pairing}: questions, sampling and roots`, async (t) => {
    const it = await through(t, client, server);
    let { result } = await it.call(`${ASKS}multiple_inputs`);
    if (client === "new" && server === "old") {
      assert.equal(result.isError, true);
      return assert.match(result.content.at(-1).text, /before 2026-07-28 can't ask a client that did not begin with/);
    }
    if (client === "new") {
      assert.equal(result.requestState, "all");
      const answers = Object.entries(result.inputRequests).map(([key, { method }]) => [key, ANSWERS[method]]);
      const retry = { inputResponses: Object.fromEntries(answers), requestState: result.requestState };
      ({ result } = await it.call(`${ASKS}multiple_inputs`, {}, retry));
    }
    assert.deepEqual(Object.values(JSON.parse(result.content[0].text)), Object.values(ANSWERS));
  });
}

for (const server of ["old", "new"]) {
  test(`the timeout pauses while a person answers a ${server} server`, async (t) => {
    const it = await through(t, "old", server, ["--timeout", "3"], { answer: () => sleep(3500) });
    const [answered, hung] = [it.text(`${ASKS}elicitation`), () => it.text("hang")];
    assert.equal(await answered, "Hello, Ada!");
    assert.match(await hung(), /no answer or progress within 3s/);
  });

  test(`over HTTP, an older client is told why a ${server} server can't ask it`, async (t) => {
    const { url } = await serve(t, CLI, ["serve", "--http", "0", "--", ...rich(server)]);
    const { body } = await post(url, { version: OLD, params: { name: `${ASKS}elicitation` } });
    assert.match(body, /before 2026-07-28 can't (be asked over HTTP|ask the clients of a gateway on HTTP)/);
  });
}

test("an older client is asked for approval, and one that can't be asked is denied", async (t) => {
  const actions = ["decline", "accept"];
  const it = await through(t, "old", "old", ["--confirm", "ech*"], { answer: () => ({ action: actions.shift() }) });
  assert.match(await it.text("echo", { n: 1 }), /not approved, so it did not run/);
  assert.equal(JSON.parse(await it.text("echo", { n: 2 })).params.arguments.n, 2);
  assert.equal(await it.text("test_simple_text"), "Some text.");
  assert.equal(it.heard.length, 2);
  assert.match(it.heard[1].params.message, /Run `echo`.*"n": 2/s);
  assert.deepEqual(it.heard[1].params.requestedSchema.properties, {});

  const mute = await through(t, "old", "old", ["--confirm-destructive"], { capabilities: {} });
  assert.match(await mute.text("echo"), /did not run.*has not declared/);
  assert.equal(run(CLI, ["serve", "--confirm", "ehco", "--", ...rich("old")]).status, 2);
});

test("a newer client's approval is bound to the caller and the arguments, and works once", async (t) => {
  const { url } = await serve(t, CLI, ["serve", "--http", "0", "--confirm", "echo", "--", ...rich("new")]);
  const call = async (input, more, cookie = "who=ada") => {
    const params = { name: "echo", arguments: input, ...more };
    const capabilities = { elicitation: {} };
    return JSON.parse((await post(url, { version: NEW, params, capabilities, headers: { cookie } })).body);
  };
  const { requestState, inputRequests } = (await call({ n: 1 })).result;
  const inputResponses = { [Object.keys(inputRequests)[0]]: { action: "accept" } };
  assert.equal((await call({ n: 1 }, { inputResponses })).result.resultType, "input_required");
  assert.equal((await call({ n: 2 }, { requestState, inputResponses })).error.code, -32602);
  assert.equal((await call({ n: 1 }, { requestState, inputResponses }, "who=eve")).error.code, -32602);
  assert.equal((await call({ n: 1 }, { requestState: `${requestState}x`, inputResponses })).error.code, -32602);
  const { result } = await call({ n: 1 }, { requestState, inputResponses });
  assert.deepEqual(Object.keys(JSON.parse(result.content[0].text).params), ["name", "arguments", "_meta"]);
  assert.equal((await call({ n: 1 }, { requestState, inputResponses })).error.code, -32602);
});

test("behind a second gateway, a tool's approval is asked for once", async (t) => {
  const it = await speak(t, "old", ["serve", "--", CLI, "serve", "--confirm", "echo", "--", ...rich("old")]);
  const { tools } = (await it.ask("tools/list")).result;
  assert.equal(tools.find((tool) => tool.name === "echo")._meta.needsApproval, true);
  assert.deepEqual([JSON.parse(await it.text("echo")).params.name, it.heard.length], ["echo", 1]);
});

test("tasks pass between the same era, and otherwise their tools are not listed", async (t) => {
  const it = await through(t, "old", "old");
  assert.equal((await it.call("as_task", {}, { task: {} })).result.task.taskId, "t1");
  assert.equal((await it.ask("tasks/result", { taskId: "t1" })).result.content[0].text, "the result of t1");
  const other = await through(t, "new", "old");
  assert.ok(!(await other.names()).includes("as_task") && !other.hello.capabilities.tasks);
});

test("a round that needs no user is taken, and a log fragment costs no reply", () => {
  const call = (tool) =>
    run(CLI, [
      "--mcp-command",
      rich("new")
        .map((word) => `'${word}'`)
        .join(" "),
      "call",
      tool,
    ]);
  assert.equal(call("again").stdout.trim(), '"second time"');
  assert.equal(call("mumble").stdout.trim(), '"heard"');
  assert.match(call(`${ASKS}elicitation`).stderr, /asks for input, and there is no MCP client/);
});

test("a list that changed in silence is read again, after its ttlMs or a failed call", async (t) => {
  const timed = await through(t, "old", "new", [], { env: { TTL: 300 } });
  await timed.names();
  await timed.call("rename_quietly");
  await eventually(() => timed.notifications("tools/list_changed").length === 1);

  const it = await through(t, "old", "old");
  await it.call("rename_quietly");
  assert.equal(await it.text("link"), "what?");
  assert.ok((await it.names()).includes("renamed"));
});

test("an inherited secret is hidden in errors, and --log has no arguments", async (t) => {
  const file = join(directory(t), "calls.log");
  const it = await through(t, "old", "old", ["--log", file], { env: { TOKEN: "s3cr3t-value" } });
  assert.equal(await it.text("test_error_handling"), "it failed for [hidden]");
  assert.equal((await it.ask("prompts/get", { name: "x" })).error.message, "no such prompt for [hidden]");
  await it.call("echo", { n: "private" });
  await it.call("test_simple_text");
  const lines = readFileSync(file, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  assert.deepEqual(
    lines.map((line) => `${line.tool} ${line.outcome}`),
    ["test_error_handling failed", "echo invalid_input", "test_simple_text ok"],
  );
  assert.deepEqual(Object.keys(lines[2]), ["time", "server", "tool", "outcome", "milliseconds", "bytes"]);
  assert.deepEqual([lines[2].server, lines[2].bytes, Date.parse(lines[2].time) > 0], ["node", 12, true]);
});

test("a result that breaks its output schema is the client's to judge", async (t) => {
  const it = await through(t, "old", "old", ["--to", "portable"], { env: { EXTRA: "unkept" } });
  assert.deepEqual((await it.call("unkept")).result, { content: [{ type: "text", text: "extra" }] });
});
