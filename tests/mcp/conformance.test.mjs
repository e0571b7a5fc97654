import assert from "node:assert/strict";
import { join } from "node:path";
import test from "node:test";
import { rich } from "./raw_client.mjs";
import { CLI, directory, installed, NEW, OLD, run, serve } from "./support.mjs";

function judge(t, url, version, args) {
  const all = ["server", "--url", url, "--spec-version", version, ...args];
  const { status, stdout, stderr } = run(installed("conformance"), all, { cwd: directory(t) });
  assert.equal(status, 0, stdout + stderr);
  return stdout;
}

for (const [version, era] of [
  [OLD, "old"],
  [NEW, "new"],
]) {
  test(`the official conformance suite, protocol ${version}, with a gateway in front of a fixture`, async (t) => {
    const { url } = await serve(t, CLI, ["serve", "--http", "0", "--", ...rich(era)]);
    // The suite fails on a failure that the file doesn't list, and on a listed one that passes.
    const expected = join(import.meta.dirname, `expected-failures-${version}.yml`);
    const report = judge(t, url, version, ["--suite", "all", "--expected-failures", expected]);
    assert.match(report, /tools-call-with-progress: [1-9]\d* passed, 0 failed/);
    t.diagnostic(report.match(/Total: .*/)[0]);
  });

  test(`its scenarios for tools, protocol ${version}, with a server of our own tools`, async (t) => {
    const { url } = await serve(t);
    const calls = ["simple-text", "image", "audio", "embedded-resource", "mixed-content", "error", "with-progress"];
    const others = version === NEW ? ["http-custom-header-server-validation"] : ["server-initialize"];
    for (const scenario of ["tools-list", "json-schema-2020-12", ...others, ...calls.map((it) => `tools-call-${it}`)]) {
      assert.match(judge(t, url, version, ["--scenario", scenario]), /Passed: [1-9]/);
    }
  });
}
