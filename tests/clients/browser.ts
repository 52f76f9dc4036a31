// Gives a test a tab in Chromium, and fails it if any page logs an error.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { after, type TestContext } from "node:test";
import { type BrowserContextOptions, chromium, type Page } from "playwright-core";

const name = process.env.DOCENT_TEST_CHROMIUM ?? "chromium";
const browser = await chromium.launch({
  executablePath: execFileSync("which", [name], { encoding: "utf8" }).trim(),
  args: ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"],
});
after(() => browser.close());

/** It is as narrow as a phone, unless the options say otherwise. */
export async function inTab(
  test: TestContext,
  use: (page: Page) => Promise<void>,
  options: BrowserContextOptions = {},
): Promise<void> {
  const page = await browser.newPage({ viewport: { width: 390, height: 800 }, ...options });
  test.after(() => page.close());
  page.setDefaultTimeout(15_000);
  const errors: string[] = [];
  const visited = new Set<string>();
  page.on("request", (request) => request.isNavigationRequest() && visited.add(request.url()));
  page.on("console", (message) => {
    // Chromium logs the status of a page that tells of a refusal.
    const isRefusal = /status of 4/.test(message.text()) && visited.has(message.location().url);
    if (["error", "warning"].includes(message.type()) && !isRefusal) errors.push(message.text());
  });
  page.on("pageerror", (error) => errors.push(error.stack ?? error.message));
  await use(page);
  assert.deepEqual(errors, []);
}

export async function press(page: Page, name: string): Promise<void> {
  await page.getByRole("button", { name, exact: true }).click();
}

/** Checks the heading and the text of the page, and that it needs no sideways scrolling. */
export async function expectPage(page: Page, heading: string, ...texts: RegExp[]): Promise<void> {
  await page.getByRole("heading", { level: 1, name: heading, exact: true }).waitFor();
  await page.waitForLoadState();
  for (const text of texts) assert.match(await page.locator("body").innerText(), text);
  assert.equal(await page.evaluate("document.documentElement.scrollWidth - innerWidth"), 0);
}
