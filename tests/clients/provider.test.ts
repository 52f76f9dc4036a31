// Single sign-on, in Chromium.

import { test } from "node:test";
import type { Page } from "playwright-core";
import { expectPage, inTab, press } from "./browser.ts";
import type { Docent } from "./docent.ts";
import { serveWithProvider } from "./provider.ts";

const email = "buyer@example.com";

async function signIn(page: Page, docent: Docent, account: string): Promise<void> {
  await page.context().clearCookies();
  await page.goto(new URL("/account", docent.url).href);
  await page.getByRole("link", { name: "Sign in through localhost" }).click();
  await page.locator("[name=account]").fill(account);
  await press(page, "Continue");
}

test("a user is found by their address, and from then on by their subject", (context) =>
  inTab(context, async (page) => {
    const accounts = { first: { email, email_verified: true }, second: { email, email_verified: true } };
    const docent = await serveWithProvider(context, accounts);
    docent.run("user", "set", "buyer", "--email", email, "--role", "operator");
    await signIn(page, docent, "first");
    await expectPage(page, "Your account", /buyer/);

    accounts.first.email = "moved@example.com";
    await signIn(page, docent, "first");
    await expectPage(page, "Your account", /buyer/);
    await signIn(page, docent, "second");
    await expectPage(page, "That did not work", /Ask an owner/);
  }));

test("an unknown address and an unverified one are refused", (context) =>
  inTab(context, async (page) => {
    const docent = await serveWithProvider(context, {
      unknown: { email: "other@example.com", email_verified: true },
      unverified: { email, email_verified: false },
    });
    docent.run("user", "set", "buyer", "--email", email, "--role", "operator");
    await signIn(page, docent, "unknown");
    await expectPage(page, "That did not work", /No user here has the address "other@example.com"/);
    await signIn(page, docent, "unverified");
    await expectPage(page, "That did not work", /no verified email address/);
    await page.getByRole("link", { name: "Back to Docent" }).click();
    await expectPage(page, "Sign in");
  }));
