import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { Agent } from "node:http";
import { createServer } from "node:net";
import { join } from "node:path";
import test from "node:test";
import { directory, eventually, NEW, OLD, post, serve } from "./support.mjs";

/** Runs `work` for each id below `calls`, over this many connections at once, in both protocols. */
async function load(url, connections, calls, work) {
  let next = 0;
  const worker = async (_, index) => {
    const agent = new Agent({ keepAlive: true, maxSockets: 1 });
    while (next < calls) {
      const id = next++;
      await work(id, async (name, args) => {
        const params = { name, arguments: args };
        const { status, body, port } = await post(url, { id, version: index % 2 ? NEW : OLD, params, agent });
        assert.equal(status, 200, `call ${id}: ${body}`);
        const reply = JSON.parse(body);
        assert.equal(reply.id, id);
        return { ...reply.result, port };
      });
    }
    agent.destroy();
  };
  await Promise.all(Array.from({ length: connections }, worker));
}

test("10,000 calls over 64 connections each get their own reply", async (t) => {
  const { url } = await serve(t);
  const outcomes = { ok: 0, invalid_input: 0, internal: 0 };
  const ports = new Set();
  await load(url, 64, 10_000, async (id, call) => {
    const expected = { 0: "invalid_input", 10: "internal" }[id % 20] ?? "ok";
    const args = { id: expected === "invalid_input" ? `bad-${id}-` : id, panics: expected === "internal" };
    const result = await call("work", { ...args, milliseconds: id % 3 });
    const { text } = result.content[0];
    assert.equal(result.isError ? result._meta["standard-tool/error"].kind : "ok", expected, text);
    if (expected === "ok") assert.equal(JSON.parse(text).id, id);
    if (expected === "invalid_input") assert.match(text, new RegExp(`id: .*bad-${id}-`));
    assert.doesNotMatch(text, /secret/);
    outcomes[expected]++;
    ports.add(result.port);
  });
  assert.deepEqual(outcomes, { ok: 9000, invalid_input: 500, internal: 500 });
  assert.equal(ports.size, 64);
});

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** nginx as it comes: it passes a POST to the next server only if it never reached the first. */
async function balance(t, replicas) {
  const [prefix, port] = [directory(t), await freePort()];
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((name) => `${name}_temp_path ${name};`);
  const config = `
    daemon off; master_process off; pid nginx.pid; events {}
    http {
      access_log off; ${temporary.join(" ")}
      upstream tools { ${replicas.map(({ url }) => `server ${new URL(url).host};`).join(" ")} keepalive 64; }
      server {
        listen 127.0.0.1:${port};
        location /mcp {
          proxy_pass http://tools;
          proxy_http_version 1.1;
          proxy_set_header Connection "";
          proxy_set_header Host $http_host;
        }
      }
    }`;
  writeFileSync(join(prefix, "nginx.conf"), config);
  const nginx = spawn("nginx", ["-p", prefix, "-c", "nginx.conf", "-e", "error.log"], { stdio: "inherit" });
  t.after(() => nginx.kill("SIGKILL"));
  const url = `http://127.0.0.1:${port}/mcp`;
  await eventually(() => post(url, { method: "tools/list" }).catch(() => false));
  return url;
}

test("one of two replicas behind nginx stops under load, and no call is lost", {
  skip: process.env.NO_NGINX,
}, async (t) => {
  const [leaving, staying] = [await serve(t), await serve(t)];
  const url = await balance(t, [leaving, staying]);
  const answered = { [leaving.child.pid]: 0, [staying.child.pid]: 0 };
  let afterSignal = 0;
  await load(url, 32, 3000, async (id, call) => {
    if (id === 1000) leaving.child.kill("SIGTERM");
    // Some calls outlast the second for which a stopping server keeps idle connections.
    const result = await call("work", { id, milliseconds: id > 990 && id < 1000 ? 1500 : 10 });
    const reply = JSON.parse(result.content[0].text);
    assert.equal(reply.id, id);
    answered[reply.process]++;
    if (leaving.child.killed && reply.process === leaving.child.pid) afterSignal++;
  });
  assert.deepEqual(await leaving.exited, [0, null]);
  assert.ok(answered[leaving.child.pid] > 100 && afterSignal > 0, JSON.stringify({ answered, afterSignal }));

  // The replica that stayed ran exactly the calls that it answered, so none ran twice there.
  const counts = JSON.parse((await post(url, { params: { name: "counts" } })).body).result.structuredContent;
  assert.deepEqual(counts, [answered[staying.child.pid], answered[staying.child.pid]]);
  t.diagnostic(`the stopped replica answered ${answered[leaving.child.pid]} calls, ${afterSignal} after its signal`);
});
