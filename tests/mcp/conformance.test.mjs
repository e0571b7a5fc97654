import assert from "node:assert/strict";
import { join } from "node:path";
import test from "node:test";
import { directory, installed, NEW, OLD, run, serve } from "./support.mjs";

for (const version of [OLD, NEW]) {
  test(`the official conformance suite, protocol ${version}`, async (t) => {
    const { url } = await serve(t);
    // The suite fails on a failure that the file doesn't list, and on a listed one that passes.
    const expected = join(import.meta.dirname, `expected-failures-${version}.yml`);
    const args = ["server", "--url", url, "--suite", "all", "--spec-version", version, "--expected-failures", expected];
    const { status, stdout, stderr } = run(installed("conformance"), args, { cwd: directory(t) });
    assert.equal(status, 0, stdout + stderr);
    assert.match(stdout, /tools-call-with-progress: [1-9]\d* passed, 0 failed/);
    t.diagnostic(stdout.match(/Total: .*/)[0]);
  });
}
