// The copilot, with a scripted model, and its memory.

import assert from "node:assert/strict";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { press } from "./browser.ts";
import {
  call,
  column,
  expectAccessible,
  field,
  follow,
  inConsole,
  open,
  record,
  saving,
  sees,
  settled,
} from "./console.ts";
import { standIn } from "./docent.ts";

async function ask(page: Page, message: string): Promise<void> {
  await page.getByLabel("Ask the copilot").fill(message);
  await page.keyboard.press("Enter");
}

test("the copilot filters the list, charts a total, and proposes a write that waits to be confirmed", async (context) => {
  const model = await standIn(context, "model");
  const environment = {
    DOCENT_MODEL: "openai:scripted",
    DOCENT_MODEL_URL: `${model}/v1`,
    DOCENT_MODEL_KEY: "standin-key",
  };
  const script = (name: string, given: object, text: string) =>
    fetch(`${model}/_standin/script`, {
      method: "POST",
      body: JSON.stringify([{ calls: [{ name, arguments: given }] }, { text }]),
    });
  await inConsole(
    context,
    async (page, docent) => {
      const panel = page.locator("#copilot");
      await open(page, "/ui/shop/Catalog/Product?sort=-price");
      await press(page, "Copilot");
      await script(
        "ui_apply_filters",
        { filter: "contains(name,'blue') and price gt 20" },
        "Here are the <b>blue</b> ones.",
      );
      await ask(page, "Show the dearer blue ones");
      await sees(panel, "Here are the <b>blue</b> ones.");
      assert.deepEqual((await column(page, "Name")).sort(), ["Blue Gadget", "Blue Widget"]);
      const told = JSON.stringify(await (await fetch(`${model}/_standin/requests`)).json());
      assert.match(told, /\/shop\/Catalog\/Product.*-price/, "the model knows the view");

      await script(
        "aggregate_records",
        { object: "order", metrics: ["count"], groupBy: ["status"] },
        "Most are shipped.",
      );
      await ask(page, "Count orders");
      await sees(panel.locator(".chart"), "162");
      await settled(page);

      await script("update_record", { object: "product", id: "PROD-001", data: { price: "35.99" } }, "Shall I?");
      await ask(page, "Make the widget 35.99");
      await sees(panel.locator("ins"), "35.99");
      await expectAccessible(page);
      assert.equal(record(docent, "product", "PROD-001").price, "29.99");
      await press(page, "Confirm");
      await sees(page.locator("main"), "35.99");
      await sees(panel, "Saved.");
      assert.deepEqual(await panel.getByRole("alert").allInnerTexts(), []);

      await follow(page, "Users");
      assert.doesNotMatch(await panel.innerText(), /Shall I/, "a conversation belongs to its app");
      await page.goBack();
      await sees(panel, "Shall I?");
    },
    { environment },
  );
});

test("with no model, the copilot says how to set one; memory works all the same", (context) =>
  inConsole(context, async (page, docent) => {
    await open(page, "/ui/shop");
    await press(page, "Copilot");
    await ask(page, "Hello");
    await sees(page.getByRole("alert"), "DOCENT_MODEL");
    assert.equal(await page.getByLabel("Ask the copilot").inputValue(), "Hello");
    await press(page, "Close Copilot");

    await follow(page, "Memory");
    await field(page, "text").fill("Prices are in euros");
    await saving(page, "Remember");
    assert.equal(call(docent, "recall", { app: "shop" }).records[0].text, "Prices are in euros");
    await expectAccessible(page);
    await saving(page, "Forget");
    await sees(page, "Nothing is remembered");
  }));
