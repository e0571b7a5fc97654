// `serve` and `ui` follow their source.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:net";
import test from "node:test";
import { connect, saved, stub } from "./gateway_support.mjs";
import { CLI, eventually, ORDERS, post, run, serve } from "./support.mjs";

const isRunning = (pid) => /^[^Z]/.test(run("ps", ["-o", "stat=", "-p", `${pid}`]).stdout.trim());
const offers = (gateway, names) => eventually(async () => (await gateway.names()) === names);
const says = (gateway, pattern) => eventually(() => pattern.test(gateway.stderr));

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return `${port}`;
}

const sources = {
  "--config": (t, server) => ["--config", saved(t, { a: server.entry })],
  "--mcp-command": (_, server) => ["--mcp-command", server.line, "--prefix", "a_"],
};

for (const [flag, source] of Object.entries(sources)) {
  test(`${flag}: a new list is pinned, closed, selected and fitted again, and the client is told`, async (t) => {
    const server = stub(t, { open: ["owner"], drop: [] });
    const line = ["--pin", "owner=ours", "--closed", "--exclude", "*drop*", "serve", "--to", "openai-chat", "--strict"];
    const gateway = await connect(t, [...source(t, server), ...line]);
    assert.equal(await gateway.names(), "a_open");

    server.change({ open: ["login"], fresh: ["owner", "n"], drop_all: [] });
    await eventually(() => gateway.changes > 0);
    await offers(gateway, "a_fresh");
    assert.deepEqual((await gateway.client.listTools()).tools[0].inputSchema.required, ["n"]);
    await says(gateway, /skipped `a_open`: cannot pin `owner`/);
    await assert.rejects(gateway.call("a_open", { login: "theirs" }), /unknown tool/);
    assert.deepEqual((await gateway.call("a_fresh", { n: 1 })).structuredContent.input, { n: 1, owner: "ours" });
    assert.equal((await gateway.call("a_fresh", { n: null, stray: 1 })).isError, true);

    server.change({ open: ["owner"] });
    await offers(gateway, "a_open");
  });

  test(`${flag}: a server that was down joins, under the line's rules`, async (t) => {
    const server = stub(t);
    const gateway = await connect(t, [...source(t, server), "--pin", "owner=ours", "--exclude", "*drop", "serve"]);
    assert.equal(await gateway.names(), "");
    await says(gateway, /warning: .*process ended/);
    server.offer({ open: ["owner"], drop: [] });
    await offers(gateway, "a_open");
    assert.deepEqual((await gateway.call("a_open", {})).structuredContent.input, { owner: "ours" });
  });

  test(`${flag}: a child that is killed under load gives no wrong or repeated call, and leaves nothing`, async (t) => {
    const server = stub(t, { work: ["id", "wait"] });
    const gateway = await connect(t, [...source(t, server), "serve"]);
    const [answered, failed] = [new Map(), new Map()];
    let next = 0;
    const call = async (wait) => {
      const id = next++;
      const result = await gateway.call("a_work", { id, wait });
      if (result.isError) return failed.set(id, result.content[0].text);
      assert.equal(result.structuredContent.input.id, id);
      answered.set(id, result.structuredContent.pid);
    };
    let isDone = false;
    const workers = Array.from({ length: 16 }, async (_, wait) => {
      while (!isDone) await call(wait);
    });
    const answersOf = (pid) => [...answered.values()].filter((other) => other === pid).length;
    try {
      for (let kills = 0; kills < 2; kills++) {
        const pid = server.pid();
        await eventually(() => answersOf(pid) >= 100);
        const [id, endless] = [next, call(600_000)];
        await eventually(() => server.log().some((entry) => entry.input?.id === id));
        process.kill(pid, "SIGKILL");
        await endless;
        await eventually(() => server.pid() !== pid && answersOf(server.pid()) >= 100);
      }
    } finally {
      isDone = true;
    }
    await Promise.all(workers);

    const ran = server.log().flatMap((entry) => entry.input?.id ?? []);
    assert.equal(new Set(ran).size, ran.length);
    const lost = ran.filter((id) => !answered.has(id));
    assert.ok(lost.length >= 2);
    for (const id of lost) assert.match(failed.get(id), /may have taken effect/);
    t.diagnostic(`${answered.size} answered, ${lost.length} lost in flight, ${failed.size - lost.length} never ran`);

    const processes = run("ps", ["-A", "-o", "pid=,ppid="]).stdout.trim().split("\n");
    const family = processes.map((line) => line.trim().split(/\s+/).map(Number));
    const children = family.filter(([, parent]) => parent === gateway.pid()).map(([pid]) => pid);
    // The server and its watchdog.
    assert.equal(children.length, 2);
    await gateway.client.close();
    await eventually(() => !children.some(isRunning));
  });
}

test("a misspelt --exclude withholds the tools of a server that joins late, and no others", async (t) => {
  const late = stub(t);
  const config = saved(t, { a: stub(t, { get: [] }).entry, b: late.entry });
  const gateway = await connect(t, ["--config", config, "--exclude", "b_dorp", "serve"]);
  late.offer({ drop: [] });
  await says(gateway, /skipped `b_drop`: --exclude 'b_dorp' matches no tool/);
  assert.equal(await gateway.names(), "a_get");
});

test("a server that hangs holds up the others for a while only", async (t) => {
  const slow = { command: "sleep", args: ["600"], timeout: 600_000 };
  const gateway = await connect(t, ["--config", saved(t, { slow, a: stub(t, { get: [] }).entry }), "serve"]);
  await offers(gateway, "a_get");
  await says(gateway, /`slow`: it is still starting/);
});

test("--mcp-url: a server is waited for, lost and found again", async (t) => {
  const port = await freePort();
  const gateway = await connect(t, ["--mcp-url", `http://127.0.0.1:${port}/mcp`, "serve"]);
  const first = await serve(t, ORDERS, ["serve", "--http", port, "--only", "get_*"]);
  await offers(gateway, "get_order");
  first.child.kill("SIGKILL");
  await first.exited;
  assert.equal((await gateway.call("get_order", { id: 1003 })).isError, true);
  await serve(t, ORDERS, ["serve", "--http", port, "--read-only"]);
  await offers(gateway, "search_orders get_order");
  assert.equal((await gateway.call("get_order", { id: 1003 })).structuredContent.id, 1003);
});

test("serve fails in the end if it never reached a server", () => {
  assert.equal(run(CLI, ["--mcp-command", "false", "serve"]).status, 3);
});

test("a gateway does not follow its own URL", async (t) => {
  const port = await freePort();
  const config = saved(t, { a: stub(t, { get: [] }).entry, us: { url: `http://localhost:${port}/mcp` } });
  const { url } = await serve(t, CLI, ["--config", config, "serve", "--http", port]);
  // An entry that was tried would have been reported first, with its own URL.
  assert.equal(url, `http://127.0.0.1:${port}/mcp`);
  assert.equal(JSON.parse((await post(url, { method: "tools/list" })).body).result.tools.length, 1);
});

test("ui follows too", async (t) => {
  const server = stub(t, { get: [] });
  const { url } = await serve(t, CLI, ["--config", saved(t, { a: server.entry }), "ui", "--http", "0"]);
  const first = async () => (await (await fetch(`${url}api/tools`)).json()).tools[0].name;
  assert.equal(await first(), "a_get");
  server.offer({ put: [] });
  process.kill(server.pid(), "SIGKILL");
  await eventually(async () => (await first()) === "a_put");
  const request = { method: "POST", headers: { "content-type": "application/json" }, body: "{}" };
  assert.equal((await (await fetch(`${url}api/call?tool=a_put`, request)).json()).output.value.pid, server.pid());
});

test("--search: a hidden tool is found and called under the line's rules, as the list changes", async (t) => {
  const server = stub(t, { whoami: [], open_issue: ["owner", "n"], drop_all: [] });
  const rules = ["--pin", "owner=ours", "--exclude", "*drop*"];
  const serving = ["serve", "--search", "--keep", "*whoami", "--to", "openai-chat", "--strict"];
  const gateway = await connect(t, ["--config", saved(t, { a: server.entry }), ...rules, ...serving]);
  assert.equal(await gateway.names(), "a_whoami search_tools call_tool");
  const found = async (query) => (await gateway.call("search_tools", { query, limit: null })).content[0].text;
  assert.match(await found("issues"), /a_open_issue\(n/);

  // Strict mode has no free-form object, so the arguments are JSON text.
  const call = (name, input) => gateway.call("call_tool", { name, arguments: JSON.stringify(input) });
  assert.deepEqual((await call("a_open_issue", { n: 1 })).structuredContent.input, { n: 1, owner: "ours" });
  assert.equal((await call("a_open_issue", { n: 1, stray: 2 })).isError, true);
  assert.equal((await call("a_drop_all", {})).isError, true);

  server.change({ whoami: [], close_issue: ["owner"] });
  await eventually(async () => /a_close_issue\(\)/.test(await found("issues")));
  assert.equal((await call("a_open_issue", { n: 1 })).isError, true);
});
