// What the tests of the console share: a signed-in tab, the steps of daily work, and the check of a page.

import assert from "node:assert/strict";
import type { TestContext } from "node:test";
import axe from "axe-core";
import type { BrowserContextOptions, Locator, Page } from "playwright-core";
import { inTab, press } from "./browser.ts";
import { type Docent, serve } from "./docent.ts";

const DESKTOP = { viewport: { width: 1280, height: 800 }, locale: "en-US", timezoneId: "UTC" };

interface Setting {
  serving?: string[];
  environment?: object;
  browser?: BrowserContextOptions;
}

/** Signs in with the link that the server has printed. */
export function inConsole(
  test: TestContext,
  use: (page: Page, docent: Docent) => Promise<void>,
  setting: Setting = {},
) {
  const signedIn = async (page: Page) => {
    const docent = await serve(test, setting.serving, setting.environment);
    await page.goto(docent.link);
    await use(page, docent);
  };
  return inTab(test, signedIn, { ...DESKTOP, ...setting.browser });
}

export const open = (page: Page, path: string) => page.goto(new URL(path, page.url()).href);

/** Waits until the page, and all that it embeds, has arrived. */
export const settled = (page: Page) =>
  page.locator("body.loading, [aria-busy=true]:not(details:not([open]) *)").first().waitFor({ state: "detached" });

export async function follow(page: Page, name: string | RegExp, within: Page | Locator = page): Promise<void> {
  await within.getByRole("link", { name, exact: true }).first().click();
  await settled(page);
}

export const sees = (within: Page | Locator, text: string | RegExp) =>
  within.getByText(text).filter({ visible: true }).first().waitFor();

export const field = (within: Page | Locator, name: string) =>
  within.locator(`.field[data-name="${name}"] :is(input, select, textarea)`).first();

export async function pick(page: Page, input: Locator, typed: string, option: string): Promise<void> {
  await input.fill(typed);
  await page.getByRole("option", { name: option }).click();
}

/** Checks the preview that is open, and saves it. */
export async function confirm(page: Page, ...texts: RegExp[]): Promise<void> {
  await page.getByRole("button", { name: "Confirm" }).waitFor();
  for (const text of texts) assert.match(await page.locator("#dialog").innerText(), text);
  await saving(page, "Confirm");
}

/** Presses the button, and waits to be told that it has worked. */
export async function saving(page: Page, button: string): Promise<void> {
  await page.evaluate("document.querySelector('#toasts').replaceChildren()");
  await press(page, button);
  await page.locator(".toast").waitFor();
  await settled(page);
}

export async function column(page: Page, title: string): Promise<string[]> {
  const index = (await page.locator("main thead th").allInnerTexts()).indexOf(title);
  return page.locator(`main tbody td:nth-child(${index + 1})`).allInnerTexts();
}

// biome-ignore lint/suspicious/noExplicitAny: it is whatever JSON the tool gives.
export const call = ({ run }: Docent, tool: string, given: object): any =>
  JSON.parse(run("call", tool, JSON.stringify(given), "--json")).result;

export const record = (docent: Docent, object: string, id: string, app = "shop") =>
  call(docent, "get_record", { app, object, id }).record;

/** No serious finding by axe-core, and no sideways scrolling. */
export async function expectAccessible(page: Page): Promise<void> {
  await settled(page);
  if (!(await page.evaluate("'axe' in window"))) await page.evaluate(axe.source);
  const { violations }: axe.AxeResults = await page.evaluate("axe.run({ resultTypes: ['violations'] })");
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  assert.deepEqual(
    serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${page.url()} ${id}: ${html}`)),
    [],
  );
  assert.equal(await page.evaluate("document.documentElement.scrollWidth - innerWidth"), 0, page.url());
}
