// Setting Docent up and looking after it, in Chromium.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { test } from "node:test";
import type { Page } from "playwright-core";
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
  record,
  saving,
  sees,
  settled,
} from "./console.ts";
import { folder, standIn } from "./docent.ts";

async function fill(page: Page, within: string, values: Record<string, string>): Promise<void> {
  for (const [name, value] of Object.entries(values)) await field(page.locator(within), name).fill(value);
}

async function attach(page: Page, system: string, values: Record<string, string>): Promise<void> {
  await open(page, "/console/sources");
  await page.getByRole("heading", { name: system }).click();
  await fill(page, "details[name=system][open]", values);
  await page.getByLabel("Let records be written").filter({ visible: true }).check();
  await saving(page, `Attach ${system}`);
}

test("on the first run, a spreadsheet is dropped and queried, and the demo installed", (context) =>
  inConsole(
    context,
    async (page) => {
      await expectPage(page, "Welcome to Docent", /claude mcp add --transport http docent http/);
      await expectAccessible(page);
      await follow(page, /^A spreadsheet/);
      const rows = JSON.stringify("Name,City,Height\nAda,London,165\nÉmile,Paris,180\nKim,Paris,172\n");
      const dataTransfer = await page.evaluateHandle(
        `(() => { const data = new DataTransfer(); data.items.add(new File([${rows}], "members.csv")); return data })()`,
      );
      await page.locator(".drop").dispatchEvent("drop", { dataTransfer });
      await press(page, "Show the plan");
      await confirm(page, /3 new/, /height/i);
      await open(page, "/ui/members/Member?filter=city eq 'Paris'&sort=-height");
      assert.deepEqual(await column(page, "Name"), ["Émile", "Kim"]);

      await open(page, "/ui");
      await page.getByRole("button", { name: "The demo" }).click();
      await expectPage(page, "Shop", /Catalog/);
    },
    { serving: [] },
  ));

test("an app is built, given a file, and reshaped with a preview of what its data loses", (context) =>
  inConsole(
    context,
    async (page, docent) => {
      await follow(page, /^A new app/);
      await field(page, "title").fill("Tool hire");
      await saving(page, "Create");
      await follow(page, "New object");
      await field(page, "name").fill("machine");
      await press(page, "Preview");
      await confirm(page);
      for (const [name, type] of [
        ["name", "text"],
        ["manual", "file"],
        ["serviced", "datetime"],
      ]) {
        await follow(page, "Add property");
        await field(page, "name").fill(name);
        await field(page, "type").selectOption(type);
        await press(page, "Preview");
        await confirm(page, new RegExp(name));
      }
      await follow(page, "Machines");
      await follow(page, "New machine");
      await fill(page, "main", { name: "Digger", serviced: "2026-03-01T09:30" });
      await field(page, "manual").setInputFiles({
        name: "manual.html",
        mimeType: "text/html",
        buffer: Buffer.from("<h1>Dig</h1>"),
      });
      await saving(page, "Save");
      const [download] = await Promise.all([page.waitForEvent("download"), follow(page, "manual.html")]);
      assert.equal(readFileSync(await download.path(), "utf8"), "<h1>Dig</h1>");
      assert.match((await page.request.get(download.url())).headers()["content-disposition"], /^attachment/);

      await follow(page, "Design");
      await follow(page, "serviced");
      await field(page, "name").fill("checked");
      await press(page, "Preview");
      await confirm(page);
      assert.equal(record(docent, "machine", "Digger", "tool_hire").checked, "2026-03-01T15:30:00Z");
      await press(page, "Delete checked");
      await sees(page.locator("#dialog .notice.bad"), "machine.checked");
      await expectAccessible(page);
    },
    { browser: { timezoneId: "America/Chicago" } },
  ));

test("an owner manages users, permissions and tokens, views as a role, and verifies the trail", (context) =>
  inConsole(context, async (page, docent) => {
    await follow(page, "Users");
    await field(page, "name").fill("kim");
    await field(page, "role").selectOption("viewer");
    await saving(page, "Save the user");
    await press(page, "Invite kim");
    await sees(page, "/invitations/");

    await open(page, "/ui/shop/_access");
    await follow(page, "viewer on Products: read");
    await page.locator("[data-name=hidden]").getByLabel("price").check();
    await press(page, "Preview");
    await confirm(page, /price/);
    await press(page, "View as viewer");
    await sees(page, "You see Shop as viewer");
    await follow(page, "Products");
    assert.doesNotMatch(await page.locator("main").innerText(), /29\.99|New product/);
    await press(page, "Stop viewing as");
    await sees(page, "29.99");

    await press(page, "What the model sees");
    const told = docent.run("call", "render_screen", '{"path": "/shop/Catalog/Product"}');
    assert.equal(await page.locator("#model pre").innerText(), told);
    await sees(page, `${Buffer.byteLength(told)} bytes`);
    await field(page, "tool").selectOption("delete_record");
    await field(page, "arguments").fill('{"object": "promotion", "id": "PROMO-01", "dryRun": false}');
    await press(page, "Run");
    await sees(page, "Preview, not saved yet");

    await open(page, "/console/connect");
    await field(page, "label").fill("Reports");
    await press(page, "Create the token");
    const headers = { authorization: `Bearer ${await page.locator("#dialog pre").innerText()}` };
    assert.equal((await fetch(new URL("/api/app", docent.url), { headers })).status, 200);

    await open(page, "/console/audit?outcome=committed");
    assert.deepEqual((await column(page, "Tool")).slice(0, 3), ["create_token", "commit_change", "invite"]);
    await press(page, "Verify the trail");
    await sees(page, "The audit trail is whole");
  }));

test("a database and the ERPs are attached, read and written", (context) =>
  inConsole(context, async (page, docent) => {
    const file = join(folder(context), "library.db");
    using database = new DatabaseSync(file);
    database.exec("CREATE TABLE book (id INTEGER PRIMARY KEY, title TEXT); INSERT INTO book VALUES (1, 'Emma')");
    await attach(page, "SQLite", { name: "library", file });
    await open(page, "/ui/library/Book/1/update");
    await field(page, "title").fill("Persuasion");
    await saving(page, "Save");
    assert.equal(database.prepare("SELECT title FROM book").get()?.title, "Persuasion");

    await attach(page, "Moqui", {
      name: "pop",
      url: await standIn(context, "moqui"),
      user: "john.doe",
      password: "moqui",
    });
    await open(page, "/ui/pop/Order/FindOrder");
    await page.getByLabel("Placed by Customer").uncheck();
    await press(page, "Find");
    await expectAccessible(page);
    assert.deepEqual(await column(page, "Status"), ["Approved", "Held"]);
    await page.locator("main .opener").first().click();
    await expectPage(page, "Order Detail", /Grand total/);
    await expectAccessible(page);
    await open(page, "/ui/pop/Catalog/Product/EditPrices?productId=DEMO_1_1");
    await follow(page, /^Update/);
    await sees(page, "Which one is it for?");
    await page.locator("main .opener").first().click();
    await field(page, "price").fill("77.25");
    await press(page, "Preview");
    await confirm(page, /77\.25/);
    await sees(page.locator("main"), "77.25");

    if (!process.env.DOCENT_TEST_DATA) return context.diagnostic("iDempiere is left out, for want of DOCENT_TEST_DATA");
    const url = await standIn(context, "idempiere", "--data", `${process.env.DOCENT_TEST_DATA}/idempiere`);
    await attach(page, "iDempiere", {
      name: "erp",
      url,
      user: "GardenAdmin",
      password: "GardenAdmin",
      role: "102",
      organization: "HQ",
    });
    await open(page, "/ui/erp/C_BPartner");
    await page.locator("main .opener").first().click();
    await settled(page);
    await expectAccessible(page);
    const id = page.url().split("/").at(-1);
    await follow(page, /^Edit /);
    await field(page, "Name").fill("Renamed partner");
    await press(page, "Save");
    await confirm(page, /may still refuse it/, /Renamed partner/);
    assert.equal(call(docent, "get_record", { app: "erp", object: "C_BPartner", id }).record.Name, "Renamed partner");
  }));

test("a notification is sent and done, and a job is enabled, run and edited", (context) =>
  inConsole(context, async (page) => {
    await open(page, "/ui/shop");
    await follow(page, "Notifications");
    await follow(page, "Send a notification");
    await field(page, "text").fill("Count the hard hats");
    await field(page, "user").fill("owner");
    await press(page, "Preview");
    await confirm(page);
    await expectPage(page, "Notifications", /Count the hard hats/);
    await expectAccessible(page);
    await saving(page, "Done");
    await sees(page, "You have no notifications");

    await follow(page, "Jobs");
    await expectAccessible(page);
    await press(page, "Enable Cancel old drafts");
    await confirm(page);
    await follow(page, "Cancel old drafts");
    await press(page, "Run Cancel old drafts");
    await confirm(page);
    await sees(page.getByRole("region", { name: "Runs" }), /^run_\d+/);
    await expectAccessible(page);
    await follow(page, "Edit");
    await field(page, "schedule").fill("0 4 * * MON");
    await press(page, "Preview");
    await confirm(page, /0 3 \* \* MON\s+0 4 \* \* MON/);
  }));
