// The official conformance scenarios that need no fixture tools.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { request } from "node:http";
import { join } from "node:path";
import { type TestContext, test } from "node:test";
import { promisify } from "node:util";
import { folder, listen, serve } from "./docent.ts";

const both = ["tools-list", "resources-list", "prompts-list", "completion-complete", "dns-rebinding-protection"];
const scenarios = {
  "2025-11-25": [...both, "server-initialize", "ping"],
  "2026-07-28": [...both, "server-stateless", "caching", "sep-2164-resource-not-found", "http-header-validation"],
};

/** The suite has no option for a token, so this proxy adds one and passes all else on unchanged. */
async function withToken(context: TestContext): Promise<string> {
  const { url, authorization } = await serve(context);
  const port = await listen(context, (incoming, outgoing) => {
    const options = { method: incoming.method, headers: { ...incoming.headers, authorization } };
    incoming.pipe(
      request(url, options, (reply) => reply.pipe(outgoing.writeHead(reply.statusCode ?? 502, reply.headers))),
    );
  });
  return `http://127.0.0.1:${port}/mcp`;
}

for (const [version, names] of Object.entries(scenarios)) {
  for (const name of names) {
    test(`${name} on ${version}`, async (context) => {
      const suite = join(import.meta.dirname, "node_modules/.bin/conformance");
      const options = ["--url", await withToken(context), "--scenario", name, "--spec-version", version];
      const excused = ["--expected-failures", join(import.meta.dirname, "needs-fixtures.yaml")];
      const run = promisify(execFile)(process.execPath, [suite, "server", ...options, ...excused], {
        cwd: folder(context),
      });
      const { stdout } = await run.catch((error) => assert.fail(error.stdout + error.stderr));
      assert.match(stdout, /Passed: [1-9]/);
    });
  }
}
