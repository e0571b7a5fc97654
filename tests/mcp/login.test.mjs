// `login`, `logout` and the refreshing of tokens, against oidc-provider.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import test from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";
import { visit } from "./browser.mjs";
import { saved } from "./gateway_support.mjs";
import { protectedServer } from "./issuer.mjs";
import { speak } from "./raw_client.mjs";
import { CLI, directory, eventually } from "./support.mjs";

const BROWSER = `'${process.execPath}' '${join(import.meta.dirname, "browser.mjs")}'`;

async function setUp(t, options, source) {
  const [server, home] = [await protectedServer(t, options), directory(t)];
  const flags = source?.(server.url) ?? ["--mcp-url", server.url];
  const env = { HOME: home, STANDARD_TOOL_HOME: home, BROWSER, STANDARD_TOOL_LOG: "trace" };
  function start(...args) {
    const child = spawn(CLI, [...flags, ...args], { env: { ...process.env, ...env } });
    t.after(() => child.kill());
    const run = { child, stdout: "", stderr: "" };
    for (const stream of ["stdout", "stderr"]) {
      child[stream].on("data", (bytes) => {
        run[stream] += bytes;
      });
    }
    run.ended = once(child, "close").then(([status]) => {
      for (const token of server.tokens) assert.ok(!(run.stdout + run.stderr).includes(token), "a token was printed");
      return { status, stdout: run.stdout, stderr: run.stderr.replace(/^\S+Z .*\n/gm, "") };
    });
    return run;
  }
  const cli = (...args) => start(...args).ended;
  const login = async () => assert.partialDeepStrictEqual(await cli("login"), { status: 0 });
  const file = () =>
    join(
      home,
      "tokens",
      readdirSync(join(home, "tokens")).find((name) => name.endsWith(".json")),
    );
  const serve = () => speak(t, "old", [...flags, "serve"], { env: { ...env, STANDARD_TOOL_LOG: "" } });
  return { server, start, cli, login, file, serve };
}

test("a 401 gives the line to run, and a running `serve` notices the sign-in and the sign-out", async (t) => {
  const { server, cli, login, file, serve } = await setUp(t, { seconds: 600 });
  const line = `run \`standard-tool --mcp-url ${server.url} login\``;
  const refused = await cli("list");
  assert.ok(refused.status === 3 && refused.stderr.includes(line), refused.stderr);
  const gateway = await serve();
  assert.ok(gateway.hello.instructions.includes(line));
  assert.deepEqual([await gateway.names(), server.registrations], [[], 0]);

  await login();
  assert.deepEqual(await gateway.names(), ["read", "write", "blab"]);
  assert.equal(await gateway.text("blab"), "bad [hidden]");
  assert.match((await cli("servers")).stdout, /enabled +signed in/);
  assert.deepEqual([statSync(file()).mode & 0o777, statSync(join(file(), "..")).mode & 0o777], [0o600, 0o700]);
  await login();
  assert.equal(server.registrations, 1);

  assert.match(await gateway.text("write"), /needs the scope `write`; run .* the call did not run/);
  await login();
  await eventually(async () => /^(read write|write read)$/.test(await gateway.text("write")));

  assert.match((await cli("logout")).stderr, /the tokens are revoked/);
  assert.ok(server.revocations > 0 && server.tokens.every((token) => !readFileSync(file(), "utf8").includes(token)));
  await eventually(async () => (await gateway.text("read")).includes(line));
});

test("one sign-in goes through real Chromium", { skip: process.env.NO_CHROMIUM }, async (t) => {
  const { start, cli } = await setUp(t);
  const login = start("login", "--no-browser");
  await eventually(() => login.stdout.endsWith("\n"));
  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM,
    args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  });
  t.after(() => browser.close());
  const page = await browser.newPage();
  await page.goto(login.stdout.trim());
  await page.fill("[name=login]", "ada");
  await page.fill("[name=password]", "any");
  await page.click("button[type=submit]");
  await page.getByRole("button", { name: "Continue" }).click();
  await page.getByText("You are signed in").waitFor();
  assert.equal((await login.ended).status, 0);
  assert.equal((await cli("call", "read")).stdout, '"read"\n');
});

test("--no-browser takes a pasted address, and a stranger's callback ends nothing", async (t) => {
  const { start, cli } = await setUp(t);
  const login = start("login", "--no-browser");
  await eventually(() => login.stdout.endsWith("\n"));
  const redirect = new URL(login.stdout).searchParams.get("redirect_uri");
  assert.equal((await fetch(`${redirect}?code=x&state=y`)).status, 404);
  login.child.stdin.write(`nonsense\n${await visit(login.stdout.trim(), redirect)}\n`);
  assert.equal((await login.ended).status, 0);
  assert.equal((await cli("call", "read")).status, 0);
});

test("a client's own keys are obeyed, and its secret lasts across runs", async (t) => {
  const free = createServer().listen(0, "127.0.0.1");
  await once(free, "listening");
  const { port } = free.address();
  free.close();
  const redirect_uris = [`http://localhost:${port}/callback`];
  const clients = [
    {
      client_id: "ours",
      client_secret: "s3cr3t-value",
      redirect_uris,
      grant_types: ["authorization_code", "refresh_token"],
    },
  ];
  const oauth = { clientId: "ours", clientSecret: "s3cr3t-value", callbackPort: port, scopes: "read write" };
  const { server, cli, login, serve } = await setUp(t, { clients }, (url) => [
    "--config",
    saved(t, { a: { url, oauth } }),
    "--server",
    "a",
  ]);
  assert.match((await cli("list")).stderr, /run `standard-tool --config \S+servers.json --server a login`/);
  assert.match((await serve()).hello.instructions, /a \(down\)\.\n\n.*needs a sign-in; run .* --server a login`/);
  await login();
  await sleep(1100);
  assert.equal((await cli("call", "a_write")).stdout, '"read write"\n');
  assert.ok(server.registrations === 0 && server.refreshes.length > 0);
});

test("an issuer without PKCE, or whose page is not HTTPS, is refused", async (t) => {
  const cases = [
    [{ code_challenge_methods_supported: undefined }, /does not declare PKCE/],
    [{ authorization_endpoint: "file:///bin/sh" }, /not an HTTPS URL|unusable|usable/],
    [{ registration_endpoint: undefined }, /only approved clients, it belongs in such a client's own file/],
  ];
  for (const [metadata, expected] of cases) {
    const { status, stdout, stderr } = await (await setUp(t, { metadata })).cli("login");
    assert.deepEqual([status, stdout], [3, ""]);
    assert.match(stderr, expected);
  }
});

test("neither a store that can't be used nor an issuer that is down costs the sign-in", async (t) => {
  const { server, cli, login, file } = await setUp(t);
  await login();
  const good = readFileSync(file(), "utf8");
  await sleep(2100);
  const cases = [
    [good.slice(0, 300), 0o600, /it is damaged/],
    [good.replace('"version":1', '"version":2'), 0o600, /a later standard-tool wrote it/],
    [good, 0o400, /it is read-only/],
  ];
  for (const [text, mode, expected] of cases) {
    writeFileSync(file(), text);
    chmodSync(file(), mode);
    for (const command of ["list", "login", "logout"]) {
      const { status, stderr } = await cli(command);
      assert.ok(status === 3 && stderr.includes(file()), stderr);
      assert.match(stderr, expected);
    }
    assert.equal(readFileSync(file(), "utf8"), text);
  }
  chmodSync(file(), 0o600);
  server.isDown = true;
  assert.doesNotMatch((await cli("list")).stderr, /needs a sign-in/);
  server.isDown = false;
  assert.deepEqual([server.refreshes.length, (await cli("call", "read")).status, server.calls], [0, 0, 1]);
});

test("eight processes share one sign-in for a minute, while some are killed", async (t) => {
  const { server, login, serve } = await setUp(t);
  await login();
  const [kills, end] = [[], Date.now() + 60_000];
  let [answered, logins, signingIn] = [0, 0, undefined];
  async function work(index) {
    while (Date.now() < end) {
      const gateway = await serve();
      const stop = index < 2 ? Math.min(end, Date.now() + 9_100 + index * 4_300) : end;
      while (Date.now() < stop) {
        const { result, error } = await gateway.call("read");
        if (result?.content[0].text === "read") answered++;
        // A process that is killed between the issuer's answer and saving it takes the only valid token with it.
        else if (error || /needs a sign-in/.test(result.content[0].text)) {
          signingIn ??= login()
            .then(() => sleep(1500))
            .then(() => {
              [logins, signingIn] = [logins + 1, undefined];
            });
          await signingIn;
        } else assert.fail(result.content[0].text);
        await sleep(50);
      }
      gateway.call("read");
      await sleep(3);
      kills.push(Date.now());
      gateway.child.kill("SIGKILL");
    }
  }
  await Promise.all(Array.from({ length: 8 }, (_, index) => work(index)));

  const uses = [...Map.groupBy(server.refreshes, (refresh) => refresh.token).values()];
  const repeated = uses.filter((all) => all.length > 1);
  const wasKilled = ([first, second]) => kills.some((time) => time > first.time - 100 && time < second.time);
  assert.deepEqual(
    repeated.filter((all) => !wasKilled(all)).map((all) => all.length),
    [],
  );
  assert.ok(logins <= repeated.length, `${logins} sign-ins`);
  assert.ok(uses.length >= 20 && server.calls <= answered + kills.length, `${server.calls} calls ran for ${answered}`);
  t.diagnostic(`${answered} calls, ${uses.length} refreshes, ${kills.length} kills, ${logins} further sign-ins`);
});
