// The official TypeScript clients, old and new, change a price over each transport.

import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as OldClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as OldStdio } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport as OldHttp } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { folder, program, serve } from "./docent.ts";

const info = { name: "test", version: "1" };

async function changeAPrice(client: Client | OldClient): Promise<void> {
  const call = async (name: string, given: Record<string, unknown>): Promise<string> => {
    const result = await client.callTool({ name, arguments: given });
    const [{ text }] = result.content as [{ text: string }];
    assert.equal(result.isError, text.startsWith("Error"));
    return text;
  };
  const follow = (reply: string): Promise<string> => {
    const [, name, given] = /(\w+) (\{.*\})$/m.exec(reply) ?? assert.fail(reply);
    return call(name, JSON.parse(given));
  };
  try {
    assert.match(client.getInstructions() ?? "", /browse_screens/);
    assert.equal((await client.listTools()).tools[0].name, "browse_screens");
    const found = await call("browse_screens", { query: "change a price" });
    assert.match(await follow(await follow(found.replace("29.99", "35.99"))), /Saved.*29.99 → 35.99/s);
    assert.match(await call("get_record", { app: "shop", object: "prodcut", id: "x" }), /Did you mean product/);
    const { resources } = await client.listResources();
    assert.match(JSON.stringify(await client.readResource({ uri: resources[0].uri })), /Operating an app/);
    const { prompts } = await client.listPrompts();
    assert.match(JSON.stringify(await client.getPrompt({ name: prompts[0].name })), /Operating an app/);
  } finally {
    await client.close();
  }
}

function overStdio(context: TestContext): { command: string; args: string[] } {
  return { command: program, args: ["mcp", "--demo", "--data", folder(context)] };
}

async function overHttp(context: TestContext): Promise<[URL, { requestInit: RequestInit }]> {
  const { url, authorization } = await serve(context);
  return [url, { requestInit: { headers: { authorization } } }];
}

for (const isHttp of [true, false]) {
  const transport = isHttp ? "HTTP" : "stdio";

  test(`the version 1 SDK over ${transport}`, async (context) => {
    const client = new OldClient(info);
    await client.connect(isHttp ? new OldHttp(...(await overHttp(context))) : new OldStdio(overStdio(context)));
    await changeAPrice(client);
  });

  for (const [mode, version] of [
    ["legacy", "2025-11-25"],
    ["auto", "2026-07-28"],
  ] as const) {
    test(`the version 2 client on ${version} over ${transport}`, async (context) => {
      const client = new Client(info, { versionNegotiation: { mode } });
      await client.connect(
        isHttp
          ? new StreamableHTTPClientTransport(...(await overHttp(context)))
          : new StdioClientTransport(overStdio(context)),
      );
      const negotiated = client.getNegotiatedProtocolVersion();
      await changeAPrice(client);
      assert.equal(negotiated, version);
    });
  }
}
