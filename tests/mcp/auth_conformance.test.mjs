import assert from "node:assert/strict";
import { join } from "node:path";
import test from "node:test";
import { directory, installed, NEW, run } from "./support.mjs";

const SCENARIOS = `metadata-default metadata-var1 metadata-var2 metadata-var3 resource-mismatch metadata-issuer-mismatch
  basic-cimd pre-registration token-endpoint-auth-basic token-endpoint-auth-post token-endpoint-auth-none
  authorization-server-migration scope-from-www-authenticate scope-from-scopes-supported scope-omitted-when-undefined
  scope-step-up scope-retry-limit offline-access-scope offline-access-not-supported iss-supported iss-not-advertised
  iss-supported-missing iss-wrong-issuer iss-unexpected iss-normalized client-credentials-basic client-credentials-jwt`;

for (const scenario of SCENARIOS.split(/\s+/)) {
  test(`the official conformance suite: auth/${scenario}`, (t) => {
    const command = `${process.execPath} ${join(import.meta.dirname, "auth_client.mjs")}`;
    const version = scenario.startsWith("client-credentials") ? [] : ["--spec-version", NEW];
    const suite = ["-r", join(import.meta.dirname, "loopback.cjs"), installed("conformance"), "client"];
    const args = [...suite, "--command", command, "--scenario", `auth/${scenario}`, ...version];
    const { status, stdout, stderr } = run(process.execPath, args, { cwd: directory(t) });
    assert.equal(status, 0, (stdout + stderr).replace(/^.*(INFO|SUCCESS).*\n+/gm, ""));
    assert.match(stdout + stderr, /Passed: [1-9]\d*\/\d+, 0 failed, 0 warnings/);
  });
}
