// Starts Docent on a store of its own, for as long as a test runs.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { TestContext } from "node:test";

export const program = join(import.meta.dirname, "../../target/debug/docent");

export function folder(test: TestContext): string {
  const path = mkdtempSync(join(tmpdir(), "docent-"));
  test.after(() => rmSync(path, { recursive: true, force: true, maxRetries: 5 }));
  return path;
}

export async function serve(test: TestContext): Promise<{ url: URL; authorization: string }> {
  const data = ["--data", folder(test)];
  const server = spawn(program, ["serve", "--demo", "--listen", "127.0.0.1:0", ...data]);
  test.after(() => server.kill());
  const [first] = await once(createInterface(server.stdout), "line");
  const token = execFileSync(program, ["token", "create", ...data], { encoding: "utf8" }).trim();
  return { url: new URL("/mcp", first.split(" ").at(-1)), authorization: `Bearer ${token}` };
}
