// Starts Docent on a store of its own, and servers beside it, for as long as a test runs.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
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

export interface Docent {
  /** Of its MCP endpoint. */
  url: URL;
  /** The one to sign in with that it has printed. */
  link: string;
  authorization: string;
  /** Runs a command on its store. */
  run(...command: string[]): string;
}

export async function serve(test: TestContext, options = ["--demo"], environment = {}): Promise<Docent> {
  const data = ["--data", folder(test)];
  const env = { ...process.env, ...environment };
  const server = spawn(program, ["serve", "--listen", "127.0.0.1:0", ...options, ...data], { env });
  test.after(() => server.kill());
  const welcome: string[] = [];
  for await (const line of createInterface(server.stdout)) if (welcome.push(line) && line.includes("mcpServers")) break;
  const run = (...command: string[]) =>
    execFileSync(program, [...command, ...data], { encoding: "utf8", stdio: "pipe" }).trim();
  const url = new URL("/mcp", welcome[0].split(" ").at(-1));
  const link = welcome.find((line) => line.includes("/sign-in/link/"))?.trim() ?? "";
  return { url, link, authorization: `Bearer ${run("token", "create")}`, run };
}

/** Starts one of the servers in `tests/standins`, and gives its address. */
export async function standIn(test: TestContext, name: string, ...options: string[]): Promise<string> {
  const server = spawn("python3", ["-B", "-m", name, ...options], { cwd: join(import.meta.dirname, "../standins") });
  test.after(() => server.kill());
  return (await once(createInterface(server.stdout), "line"))[0];
}

/** Serves something of the test's own on loopback, and gives its port. */
export async function listen(test: TestContext, listener: RequestListener): Promise<number> {
  const server = createServer(listener);
  test.after(() => server.close().closeAllConnections());
  await once(server.listen(0, "127.0.0.1"), "listening");
  return (server.address() as AddressInfo).port;
}
