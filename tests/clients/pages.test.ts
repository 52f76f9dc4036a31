// A person signs in and decides on changes, in Chromium.

import assert from "node:assert/strict";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { expectPage, inTab, press } from "./browser.ts";
import { type Docent, serve } from "./docent.ts";

const password = "twelve letters or more";
const product = "/api/v1/data/shop/product/PROD-001";

async function signIn(page: Page, given: string): Promise<void> {
  await page.getByLabel("Name").fill("buyer");
  await page.getByLabel("Password").fill(given);
  await press(page, "Sign in");
}

/** Gives the link at which the new price waits. */
async function proposeAPrice({ url, run }: Docent): Promise<string> {
  const token = run("token", "create", "--user", "buyer", "--role", "operator", "--writes", "ask", "--label", "Pricer");
  const headers = { authorization: `Bearer ${token}` };
  const reply = await fetch(new URL(product, url), { method: "PATCH", headers, body: '{"price": "35.99"}' });
  return (await reply.json()).approvalUrl;
}

async function price({ url, authorization }: Docent): Promise<string> {
  const reply = await fetch(new URL(product, url), { headers: { authorization } });
  return (await reply.json()).price;
}

test("an invited person sets a password, signs out and in, and approves a change", (context) =>
  inTab(context, async (page) => {
    const docent = await serve(context);
    const invitation = docent.run("user", "invite", "buyer", "--role", "operator");
    await page.goto(invitation);
    await page.getByLabel("New password").fill(password);
    await press(page, "Save and sign in");
    await expectPage(page, "Your apps", /Shop/);
    await page.getByRole("link", { name: "buyer" }).click();
    await press(page, "Sign out");
    await expectPage(page, "Sign in");
    await page.goto(invitation);
    await expectPage(page, "That did not work");

    await page.goto(await proposeAPrice(docent));
    await signIn(page, "not the password");
    await page.getByRole("alert").waitFor();
    await signIn(page, password);
    await expectPage(page, "Approve this change?", /buyer.*Pricer/, /because every write from this connection/);
    assert.deepEqual(await page.locator("del, ins").allInnerTexts(), ["29.99", "35.99"]);
    await page.getByLabel("Comment").fill("As agreed");
    await page.getByLabel("Comment").press("Enter");
    assert.equal(await price(docent), "29.99", "Enter decides nothing");
    await press(page, "Approve and save");
    await expectPage(page, "Saved change", /Approved by buyer/, /As agreed/);
    assert.equal(await price(docent), "35.99");
  }));

test("the owner finds a change in the list, and rejects it", (context) =>
  inTab(context, async (page) => {
    const docent = await serve(context);
    await proposeAPrice(docent);
    await page.goto(docent.run("login"));
    await page.getByRole("link", { name: "Approvals: 1 waiting" }).click();
    await page.getByRole("link", { name: "29.99 → 35.99" }).click();
    await press(page, "Reject");
    await expectPage(page, "Rejected change", /Rejected by owner/);
    await page.getByRole("link", { name: "Approvals" }).click();
    await expectPage(page, "Approvals", /Nothing waits/);
    assert.equal(await price(docent), "29.99");
  }));
