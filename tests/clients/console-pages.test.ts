// Every kind of page is free of errors and of serious findings by axe-core: wide and light, and narrow and dark.

import assert from "node:assert/strict";
import { test } from "node:test";
import { press } from "./browser.ts";
import { expectAccessible, inConsole, open } from "./console.ts";

const PAGES = [
  "/ui/shop",
  "/ui/shop/Order/FindOrder?limit=3",
  "/ui/shop/Order?search=nothing",
  "/ui/shop/Order/ORD-00190",
  "/ui/shop/Order/create",
  "/ui/shop/Nowhere",
  "/ui/shop/_design",
  "/ui/shop/_access",
  "/console/insights/shop/order",
  "/console/import",
  "/console/sources",
  "/console/users",
  "/console/connect",
  "/console/audit?limit=3",
  "/account",
];

for (const [colorScheme, width] of [
  ["light", 1280],
  ["dark", 390],
] as const) {
  test(`every kind of page, ${colorScheme} at ${width} px`, (context) =>
    inConsole(
      context,
      async (page) => {
        for (const path of PAGES) {
          await open(page, path);
          await expectAccessible(page);
        }
        await press(page, "What the model sees");
        await page.locator("#model pre").waitFor();
        await expectAccessible(page);
        await page.context().clearCookies();
        await open(page, "/ui");
        await expectAccessible(page);
      },
      { browser: { colorScheme, viewport: { width, height: 800 } } },
    ));
}

test("a first load is small and all from the server itself, and a chosen theme stays", (context) =>
  inConsole(context, async (page, docent) => {
    const bodies: Promise<Buffer>[] = [];
    await page.route("**", (route) => route.continue()); // This turns the cache off.
    page.on("response", (response) => {
      assert.equal(new URL(response.url()).origin, docent.url.origin);
      bodies.push(response.body());
    });
    await open(page, "/ui/shop/Order");
    await page.getByText("of 200").waitFor();
    const bytes = Buffer.concat(await Promise.all(bodies)).length;
    assert.ok(bytes > 50_000 && bytes < 150_000, `${bytes} bytes`);
    page.removeAllListeners("response");

    await press(page, "Dark");
    await page.getByRole("button", { name: "Dark", pressed: true }).waitFor();
    await page.reload();
    assert.equal(await page.evaluate("getComputedStyle(document.documentElement).colorScheme"), "dark");
  }));
