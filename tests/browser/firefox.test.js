// The main paths in Firefox. Playwright drives only its own patched build, so this uses Puppeteer.

import assert from "node:assert/strict";
import { test } from "node:test";
import { launch } from "puppeteer-core";
import {
  AFTER,
  BEFORE,
  drawPicture,
  findProgram,
  getFrameWidth,
  listLabels,
  listTableRows,
} from "./support.js";

const browser = await launch({
  browser: "firefox",
  executablePath: process.env.FIREFOX ?? findProgram("firefox-esr"),
  defaultViewport: { width: 1200, height: 900 },
  timeout: 120_000,
});

for (const format of ["svg", "html"]) {
  await test(`${format}: hover, zoom, Back, chains, search and the function view`, async () => {
    const page = await browser.newPage();
    const errors = [];
    page.on("pageerror", (error) => errors.push(error.message));
    await page.goto(`file://${drawPicture(format, BEFORE, AFTER)}`);
    const getText = (selector) => page.$eval(selector, (element) => element.textContent);
    const getFrameSelector = (name) => `.frame[aria-label="${name}"]`;
    const size = await page.$eval(".flamediff-app", (app) => [app.clientWidth, app.clientHeight]);
    assert.deepEqual(size, [1200, 900]);

    await page.hover(getFrameSelector("assert_equivalent"));
    assert.deepEqual((await listTableRows(page, ".tooltip"))[1].slice(0, 3), ["Total", "99", "350"]);
    await page.click(getFrameSelector("assert_equivalent"));
    assert.equal(await getFrameWidth(page, "assert_stable"), 0);
    await page.evaluate(() => history.back());
    await page.waitForSelector(getFrameSelector("assert_stable"));

    await page.click(getFrameSelector("_run_module_as_main"));
    assert.ok((await listLabels(page)).includes("reformat_one ▲"));

    await page.keyboard.type("/^_stringify_ast$");
    assert.match(await getText(".matched"), /^Matched: 64 → 291 samples/);
    await page.keyboard.press("Escape");

    await page.click(".findings button");
    assert.deepEqual(await listTableRows(page, ".callers"), [["assert_equivalent", "64", "291", "+227"]]);
    assert.deepEqual(errors, []);
    await page.close();
  });
}

await browser.close();
