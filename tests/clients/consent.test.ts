// A person lets the official TypeScript client in, in Chromium, and later revokes it.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  Client,
  type OAuthClientProvider,
  StreamableHTTPClientTransport,
  UnauthorizedError,
} from "@modelcontextprotocol/client";
import type { Page } from "playwright-core";
import { expectPage, inTab, press } from "./browser.ts";
import { listen, serve } from "./docent.ts";

function signsInThrough(page: Page, redirectUrl: string): OAuthClientProvider {
  const kept = new Map();
  const save = (name: string) => (value: unknown) => void kept.set(name, value);
  return {
    redirectUrl,
    clientMetadata: { client_name: "Test client", redirect_uris: [redirectUrl] },
    redirectToAuthorization: async (url) => void (await page.goto(url.href)),
    clientInformation: () => kept.get("client"),
    saveClientInformation: save("client"),
    tokens: () => kept.get("tokens"),
    saveTokens: save("tokens"),
    codeVerifier: () => kept.get("verifier"),
    saveCodeVerifier: save("verifier"),
    discoveryState: () => kept.get("discovery"),
    saveDiscoveryState: save("discovery"),
    invalidateCredentials: (name) => void kept.delete(name),
  };
}

test("a client is let in to read, and then revoked", (context) =>
  inTab(context, async (page) => {
    const { url, run } = await serve(context);
    const back = `http://localhost:${await listen(context, (_, reply) => reply.end("Connected"))}/callback`;
    const authProvider = signsInThrough(page, back);
    const transport = () => new StreamableHTTPClientTransport(url, { authProvider });
    const client = new Client({ name: "test", version: "1" });
    context.after(() => client.close());

    const first = transport();
    await assert.rejects(client.connect(first), UnauthorizedError);
    await expectPage(page, "Sign in");
    await page.goto(run("login"));
    await expectPage(page, "Let this client in?", /Test client.* asks to act as owner/, /a program on this computer/);
    await page.getByLabel("It only reads").check();
    await press(page, "Allow");
    await page.waitForURL(`${back}?*`);
    await first.finishAuth(new URL(page.url()).searchParams);

    await client.connect(transport());
    const read = () => client.callTool({ name: "get_record", arguments: { object: "product", id: "PROD-001" } });
    assert.match(JSON.stringify(await read()), /Blue Widget/);
    assert.ok((await client.listTools()).tools.every((tool) => tool.name !== "commit_change"));

    await page.goto(new URL("/account", url).href);
    await press(page, "Revoke Test client");
    await page.getByText("Test client").waitFor({ state: "detached" });
    await assert.rejects(read(), UnauthorizedError);
    await expectPage(page, "Let this client in?");
  }));
