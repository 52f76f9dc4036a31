// Daily work in the console, by hand, in Chromium.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { expectPage, press } from "./browser.ts";
import {
  call,
  column,
  confirm,
  expectAccessible,
  field,
  follow,
  inConsole,
  open,
  pick,
  record,
  saving,
  sees,
  settled,
} from "./console.ts";

for (const [locale, shown, unclear] of [
  ["en-US", "29.99", "1,234"],
  ["de-DE", "29,99", "1.234"],
]) {
  test(`a number is saved as it was meant, in ${locale}`, (context) =>
    inConsole(
      context,
      async (page, docent) => {
        const type = async (typed: string) => {
          await open(page, "/ui/shop/Catalog/Product/EditPrices?productId=PROD-001");
          await follow(page, /^Set a product's price/);
          const before = await field(page, "price").inputValue();
          await field(page, "price").fill(typed);
          return before;
        };
        assert.equal(await type(unclear), shown);
        await press(page, "Save");
        await sees(page, "more than one way");
        const meant = {
          "35,99": "35.99",
          "7.5": "7.50",
          "1,234.50": "1234.50",
          "2.345,6": "2345.60",
          "3 000": "3000.00",
        };
        for (const [typed, price] of Object.entries(meant)) {
          await type(typed);
          await saving(page, "Save");
          assert.equal(record(docent, "product", "PROD-001").price, price);
        }
      },
      { browser: { locale } },
    ));
}

test("the six shop tasks, by hand", (context) =>
  inConsole(context, async (page, docent) => {
    const find = async (screen: string, name: string, value: string) => {
      await follow(page, screen);
      await field(page, name).fill(value);
      await press(page, "Find");
      await settled(page);
    };
    await follow(page, /^Shop/, page.locator("main"));
    await find("Find products", "productName", "blue");
    assert.equal((await column(page, "Name")).filter((name) => name.includes("Blue")).length, 6);
    await sees(page, "1–6 of 6");

    await follow(page, "Edit prices");
    await follow(page, "Set a product's price: PROD-002");
    assert.equal(await field(page, "price").inputValue(), "24.50");
    await field(page, "price").fill("35.99");
    await saving(page, "Save");
    assert.equal(record(docent, "product", "PROD-002").price, "35.99");

    await find("Find customers", "name", "muller");
    await follow(page, "CUST-003");
    await expectPage(page, "Müller Werkzeugbau", /orders@muller-werkzeugbau.example/, /ORD-\d+/);

    const { available } = record(docent, "product", "PROD-002");
    await follow(page, "Orders");
    await follow(page, "New order");
    await pick(page, field(page, "customer"), "alder", "Alder Joinery");
    await pick(page, field(page, "product"), "red wid", "Red Widget");
    await field(page, "quantity").fill("5");
    await saving(page, "Save");
    await expectPage(page, "Order ORD-00201", /179\.95/, /Ship the order\s+It needs status approved, not draft/);
    await press(page, "Place the order");
    await confirm(page, /draft\s+placed/);
    assert.equal(record(docent, "product", "PROD-002").available, available - 5);

    await follow(page, "Find orders");
    await pick(page, field(page, "orderId"), "ORD-00190", "ORD-00190");
    await press(page, "Find");
    await sees(page, "1–1 of 1");
    assert.deepEqual(
      [await column(page, "Customer"), await column(page, "Status")],
      [["Redwood Cycle Works"], ["placed"]],
    );

    await follow(page, "Overview");
    await follow(page, /^Catalog/, page.locator("main"));
    await follow(page, "Edit prices", page.locator("main"));
    await follow(page, "Set a product's price: PROD-001");
    await field(page, "price").fill("31");
    await press(page, "Preview");
    await confirm(page, /29\.99\s+31\.00/);
    assert.equal((await column(page, "Price"))[0], "31.00");
  }));

test("a list's search, filter, sort, columns and page are in its address, and can be saved and exported", (context) =>
  inConsole(context, async (page) => {
    await open(page, "/ui/shop/Catalog/Product");
    await sees(page, "1–20 of 60");
    for (const [link, range] of [
      ["Next", "21–40"],
      ["Next", "41–60"],
      ["Previous", "21–40"],
    ]) {
      await follow(page, link);
      await sees(page, `${range} of 60`);
    }
    await page.getByLabel("Search products").pressSequentially("widget");
    await sees(page, "1–5 of 5");
    await page.getByText("Filter", { exact: true }).click();
    await page.getByLabel("Field").selectOption("Price");
    await page.getByLabel("Comparison").selectOption("is over");
    await page.getByLabel("Value").fill("25");
    await expectAccessible(page);
    await press(page, "Apply");
    await sees(page, "1–2 of 2");
    for (const _ of ["up", "down"]) await follow(page, "Price");
    await page.getByText("Columns").click();
    await page.getByLabel("Category").uncheck();
    await page.getByLabel("Available").uncheck();
    await press(page, "Show");
    await page.waitForURL(/fields=/);

    await page.reload();
    assert.deepEqual(await column(page, "Name"), ["Heavy-Duty Widget", "Blue Widget"]);
    assert.equal(await page.getByLabel("Value").inputValue(), "25", "the filter is read back into the builder");
    await page.getByText("Export").click();
    const [download] = await Promise.all([page.waitForEvent("download"), follow(page, "CSV")]);
    const rows = readFileSync(await download.path(), "utf8")
      .trim()
      .split(/\r?\n/);
    assert.deepEqual(rows, ["id,name,price", "PROD-004,Heavy-Duty Widget,54.00", "PROD-001,Blue Widget,29.99"]);

    await page.getByText("Views").click();
    await page.getByLabel("Save this view as").fill("Dear widgets");
    await saving(page, "Save the view");
    await open(page, "/ui/shop/Catalog/Product?filter=prise+gt+1");
    await sees(page.getByRole("alert"), /price/);
    assert.equal(await page.getByLabel("As text").inputValue(), "prise gt 1");
    await page.getByText("Views").click();
    await follow(page, "Dear widgets");
    assert.deepEqual(await column(page, "Price"), ["54.00", "29.99"]);
  }));

test("several records are changed at once, a card is dragged, and the palette finds things", (context) =>
  inConsole(context, async (page, docent) => {
    await open(page, "/ui/shop/Catalog/Product");
    for (const id of ["PROD-001", "PROD-003"]) await page.getByLabel(`Select ${id}`).check();
    await press(page, "Edit");
    await field(page, "reorder_point").fill("10");
    await field(page, "active").selectOption("false");
    await press(page, "Preview");
    await confirm(page, /PROD-001/, /PROD-003/);
    const active = () => ["1", "2", "3"].map((number) => record(docent, "product", `PROD-00${number}`).active);
    assert.deepEqual(active(), [false, true, false]);
    await press(page, "Undo");
    await confirm(page);
    assert.deepEqual(active(), [true, true, true]);

    await page.keyboard.press("Control+k");
    await page.keyboard.type("lumiere");
    await page.getByRole("option", { name: "Café Lumière", selected: true }).waitFor();
    await expectAccessible(page);
    await page.keyboard.press("Enter");
    await expectPage(page, "Café Lumière");

    docent.run("app", "install", join(import.meta.dirname, "../../examples/crm"));
    const create = (object: string, data: object) =>
      call(docent, "create_record", { app: "crm", object, data, dryRun: false }).effects[0].id;
    const lead = create("lead", { name: "Roof repair", company: create("company", { name: "Acme" }), value: 900 });
    await open(page, "/ui/crm/Pipeline");
    await expectAccessible(page);
    await page
      .locator(".lane .card", { hasText: "Roof repair" })
      .dragTo(page.locator(".lane", { hasText: "qualified" }));
    await confirm(page, /new\s+qualified/);
    assert.equal(record(docent, "lead", lead, "crm").status, "qualified");
  }));

test("a form keeps what was typed, edits lines, and overwrites nobody unawares", (context) =>
  inConsole(context, async (page, docent) => {
    const write = (tool: string, given: object) => call(docent, tool, { app: "shop", dryRun: false, ...given });
    const lines = ["PROD-001", "PROD-002", "PROD-003"].map((product) => ({ product, quantity: 1 }));
    const { id } = write("create_record", { object: "order", data: { customer: "CUST-001", lines } }).effects[0];
    await open(page, `/ui/shop/Order/${id}/update`);
    const line = (index: number) => page.locator(".line").nth(index);
    assert.equal(await field(line(1), "product").inputValue(), "Red Widget");
    await field(page, "note").fill("<b>Mine</b>");
    await field(line(1), "quantity").fill("0");
    await line(2).getByLabel("Remove this line").click();
    await press(page, "Add a line");
    await pick(page, field(line(3), "product"), "hacksaw", "Hacksaw");
    await field(line(3), "quantity").fill("4");
    await press(page, "Save");
    await sees(line(1), "below the minimum");
    await expectAccessible(page);

    await field(line(1), "quantity").fill("2");
    write("update_record", { object: "order", id, data: { note: "Theirs", customer: "CUST-002" } });
    await press(page, "Save");
    await sees(page.locator("[data-name=note]"), "Someone else has made this Theirs");
    assert.equal(record(docent, "order", id).note, "Theirs");
    await saving(page, "Save");
    await expectPage(page, `Order ${id}`, /<b>Mine<\/b>/);
    const saved = record(docent, "order", id);
    assert.equal(saved.customer, "CUST-002", "what the form did not change stays theirs");
    const kept = saved.lines.map((line: Record<string, string>) => `${line.quantity} ${line.product}`);
    assert.deepEqual(kept, ["1 PROD-001", "2 PROD-002", "4 PROD-019"]);
  }));

test("an MCP client's change appears in the inbox, and is approved and undone on a phone", (context) =>
  inConsole(
    context,
    async (page, docent) => {
      await open(page, "/approvals");
      await sees(page, "Nothing waits");
      const headers = {
        authorization: `Bearer ${docent.run("token", "create", "--writes", "ask", "--label", "Pricer")}`,
      };
      const client = new Client({ name: "test", version: "1" });
      context.after(() => client.close());
      await client.connect(new StreamableHTTPClientTransport(docent.url, { requestInit: { headers } }));
      const change = { object: "product", id: "PROD-001", data: { price: "1234.50" }, dryRun: false };
      await client.callTool({ name: "update_record", arguments: change });

      await follow(page, /29\.99 → 1234\.50/);
      await expectPage(page, "Approve this change?", /over MCP, through Pricer/);
      await expectAccessible(page);
      await press(page, "Approve and save");
      await expectPage(page, "Saved change");
      await follow(page, "Open");
      await expectPage(page, "Blue Widget", /1\.234,50/, /\d\d\.\d\d\.20\d\d, \d\d:\d\d/);
      await page
        .getByRole("button", { name: /^Undo chg_/ })
        .first()
        .click();
      await confirm(page, /1234\.50\s+29\.99/);
      assert.equal(record(docent, "product", "PROD-001").price, "29.99");
    },
    { browser: { viewport: { width: 390, height: 800 }, locale: "de-DE" } },
  ));
