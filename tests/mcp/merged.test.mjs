// `serve --config`: what is routed, and how servers start.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";
import { saved } from "./gateway_support.mjs";
import { richEntry, speak } from "./raw_client.mjs";
import { directory, eventually } from "./support.mjs";

const gateway = (t, era, file, flags = [], env = {}) => speak(t, era, ["--config", file, "serve", ...flags], { env });

for (const era of ["old", "new"]) {
  test(`for an ${era} client, prompts are prefixed, URIs are routed, and a clash is reported`, async (t) => {
    const it = await gateway(t, era, saved(t, { a: richEntry("old", "a"), b: richEntry("new", "b"), c: { url: "x" } }));
    assert.equal(it.hello.instructions.split("\n")[0], "The tools of these servers: a, b, c (down).");
    const prompt = await it.ask("prompts/get", { name: "b_test_simple_prompt" });
    assert.equal(prompt.result.messages[0].content.text, "From b.");
    const prompts = (await it.ask("prompts/list")).result.prompts.map((prompt) => prompt.name);
    assert.deepEqual([prompts.length, prompts[0]], [10, "a_test_simple_prompt"]);

    const uris = (await it.ask("resources/list")).result.resources.map((resource) => resource.uri);
    assert.deepEqual(uris, ["own://a", "own://b"]);
    const read = async (uri) => {
      const { result, error } = await it.ask("resources/read", { uri });
      return result?.contents[0].text ?? error.message;
    };
    assert.equal(await read("own://b"), "b own://b");
    assert.equal(await read("rows://a/7"), "a rows://a/7");
    assert.match(await read("test://static-text"), /the servers `a` and `b` each have/);
    assert.match(it.stderr, /the servers `a` and `b` each have "test:..static-text"/);
    assert.match(await read("made://b/1"), /no server lists/);
    await it.call("b_link");
    assert.equal(await read("made://b/1"), "b made://b/1");

    const complete = async (ref) => (await it.ask("completion/complete", { ref })).result.completion.values[0];
    assert.equal(await complete({ type: "ref/prompt", name: "a_test_simple_prompt" }), "a test_simple_prompt");
    assert.equal(await complete({ type: "ref/resource", uri: "rows://b/{id}" }), "b rows://b/{id}");
    assert.ok(!(await it.names()).some((name) => name.endsWith("as_task")));
  });
}

test("each server learns the client's roots, and an entry's `confirm` asks", async (t) => {
  const it = await gateway(t, "old", saved(t, { a: richEntry("old", "a", {}, { confirm: ["link"] }) }));
  assert.match(await it.text("a_test_input_required_result_list_roots"), /file:...project/);
  await it.call("a_link");
  assert.deepEqual(
    it.heard.map((it) => it.method),
    ["roots/list", "elicitation/create"],
  );
});

test("the cache lists a server that has not started, and --lazy starts it at its first call", async (t) => {
  const [home, STARTS] = [directory(t), join(directory(t), "starts")];
  const file = saved(t, { a: richEntry("old", "a", { STARTS, TOKEN: "s3cr3t-value" }) });
  const starts = () => readFileSync(STARTS, "utf8").trim().split("\n").length;
  const first = await gateway(t, "old", file, ["--lazy"], { STANDARD_TOOL_HOME: home });
  const [names, prompts] = [await first.names(), (await first.ask("prompts/list")).result];
  const folder = join(home, "lists");
  const cache = () => join(folder, readdirSync(folder).find((name) => name.endsWith(".json")) ?? "none");
  await eventually(
    () => existsSync(folder) && existsSync(cache()) && readFileSync(cache(), "utf8").includes("test_simple_prompt"),
  );
  assert.deepEqual([JSON.parse(readFileSync(cache())).version, statSync(cache()).mode & 0o777], [1, 0o600]);
  assert.doesNotMatch(readFileSync(cache(), "utf8"), /s3cr3t/);

  const second = await gateway(t, "old", file, ["--lazy"], { STANDARD_TOOL_HOME: home });
  assert.deepEqual([await second.names(), (await second.ask("prompts/list")).result, starts()], [names, prompts, 1]);
  assert.match(second.hello.instructions, /Ask a\./);
  assert.deepEqual([await second.text("a_test_simple_text"), starts()], ["Some text.", 2]);

  // A misspelt guard must not let the cached tools through.
  const misspelt = await gateway(t, "old", file, ["--lazy", "--exclude", "a_qiut"], { STANDARD_TOOL_HOME: home });
  assert.deepEqual(await misspelt.names(), []);
});

test("a lazy server has the client's roots before its first call", async (t) => {
  const [env, root] = [{ STANDARD_TOOL_HOME: directory(t) }, directory(t)];
  const command = join(import.meta.dirname, "node_modules/.bin/mcp-server-filesystem");
  const line = ["--config", saved(t, { f: { command, args: [directory(t)] } }), "serve", "--lazy"];
  const answer = () => ({ roots: [{ uri: `file://${root}` }] });
  await (await speak(t, "old", line, { env, answer })).names();
  await eventually(() => existsSync(join(env.STANDARD_TOOL_HOME, "lists")));
  const second = await speak(t, "old", line, { env, answer });
  assert.equal(await second.text("f_list_allowed_directories"), `Allowed directories:\n${root}`);
});

test("a list that quotes a secret is not cached", async (t) => {
  const home = directory(t);
  const it = await gateway(t, "old", saved(t, { a: richEntry("old", "a", { EXTRA: "s3cr3t-value" }) }), [], {
    STANDARD_TOOL_HOME: home,
  });
  assert.ok((await it.names()).includes("a_s3cr3t-value"));
  const files = () => readdirSync(home, { recursive: true }).filter((name) => name.endsWith(".json"));
  await eventually(() => files().length === 1);
  assert.doesNotMatch(readFileSync(join(home, files()[0]), "utf8"), /s3cr3t/);
});

test("a server that never answers costs neither the handshake nor the others' tools", async (t) => {
  const it = await gateway(
    t,
    "old",
    saved(t, { slow: richEntry("old", "slow", { DELAY: 600_000 }), a: richEntry("new", "a") }),
  );
  assert.deepEqual(new Set((await it.names()).map((name) => name.split("_")[0])), new Set(["a"]));
  await eventually(() => /server `slow`: it is still starting/.test(it.stderr));
});

test("a server that hangs uses up only its own share of the calls", async (t) => {
  const it = await gateway(t, "old", saved(t, { a: richEntry("old", "a"), b: richEntry("old", "b") }));
  await it.names();
  const refused = await Promise.race(Array.from({ length: 1100 }, () => it.text("a_hang")));
  assert.equal(refused, "MCP server `a`: it has too many calls running; the call did not run");
  assert.equal(await it.text("b_test_simple_text"), "Some text.");
});
