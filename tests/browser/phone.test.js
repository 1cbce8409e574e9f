import assert from "node:assert/strict";
import { test } from "node:test";
import {
  BEFORE,
  SWAP,
  drawPicture,
  getFrameWidth,
  isInView,
  launchChromium,
  locateFrame,
  visitPage,
} from "./support.js";

const browser = await launchChromium();
const PHONE = { viewport: { width: 390, height: 750 }, isMobile: true, hasTouch: true };

for (const format of ["svg", "html"]) {
  const path = drawPicture(format, BEFORE, SWAP);
  const checkPage = (name, check) => test(`${format}: ${name}`, () => visitPage(browser, path, PHONE, check));

  await checkPage("fits at full scale, and the graph has most of the screen", async (page) => {
    await page.waitForFunction(() => document.querySelector(".viewport > svg").getAttribute("width") <= 390);
    assert.deepEqual(await page.evaluate(() => [innerWidth, visualViewport.scale]), [390, 1]);
    assert.ok((await page.locator(".viewport").boundingBox()).height > 0.7 * PHONE.viewport.height);
    assert.ok(await isInView(page.locator("h1")));
  });

  await checkPage("a tap shows figures, and a second tap zooms", async (page) => {
    await locateFrame(page, "format_str").tap();
    assert.match(await page.textContent(".selection-bar p"), /^format_str [\d,]+ → [\d,]+ samples/);
    assert.ok(await isInView(page.locator(".selection-bar")));
    assert.notEqual(await getFrameWidth(page, "assert_stable"), 0);
    await locateFrame(page, "format_str").tap();
    assert.equal(await getFrameWidth(page, "assert_stable"), 0);
    await page.tap("text=Callers and callees");
    assert.ok(await isInView(page.locator(".callers")));
  });

  await checkPage("the table has whole names and no horizontal overflow", async (page) => {
    await page.getByRole("button", { name: "Functions" }).tap();
    const overflows = await page.$$eval(".functions .rows, .functions td.function", (elements) =>
      elements.map((element) => element.scrollWidth > element.clientWidth),
    );
    assert.deepEqual(new Set(overflows), new Set([false]));
  });
}

await browser.close();
