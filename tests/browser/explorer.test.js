// Zoom, chains, search, history and the keyboard.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  AFTER,
  BEFORE,
  SWAP,
  drawPicture,
  getFrameWidth,
  isInView,
  launchChromium,
  listFrames,
  listLabels,
  listTableRows,
  locateFrame,
  runFlamediff,
  visitPage,
  writePair,
  writeStacks,
} from "./support.js";

const browser = await launchChromium();
const checkPage = (name, path, check) => test(name, () => visitPage(browser, path, {}, check));
const pressKeys = async (page, ...keys) => {
  for (const key of keys) await page.keyboard.press(key);
};
const getScrollTop = (page) => page.$eval(".viewport", (element) => element.scrollTop);

const regression = drawPicture("svg", BEFORE, AFTER);
const swap = drawPicture("html", BEFORE, SWAP);
const manyCauses = drawPicture(
  "svg",
  ...writePair([
    ...Array.from({ length: 60 }, (_, i) => [`main;unchanged${i}`, 5000 + i, 5000 + i]),
    ...Array.from({ length: 16 }, (_, i) => [`main;a_function_with_a_long_name_${i}`, 501, 3001 - 50 * i]),
  ]),
);

await checkPage("a tooltip has the figures and verdicts of the JSON report", regression, async (page) => {
  const { functions } = JSON.parse(runFlamediff(BEFORE, AFTER, "--format", "json"));
  for (const name of ["assert_equivalent", "_format_str_once"]) {
    const { total, self } = functions.find((func) => func.name === name);
    await locateFrame(page, name).hover();
    assert.deepEqual(
      (await listTableRows(page, ".tooltip")).slice(-2).map((row) => [row[1], row[2], row[6]]),
      [total, self].map(({ before, after, verdict }) => [
        before.toLocaleString("en"),
        after.toLocaleString("en"),
        verdict,
      ]),
    );
    assert.match(await page.textContent(".tooltip"), /__init__\.py/);
  }
  assert.equal((await page.getAttribute(".hover", "d")).match(/M/g).length, 2);
});

await checkPage("a tooltip has figures once, and no verdict for a call path", regression, async (page) => {
  await locateFrame(page, "format_file_contents").hover();
  assert.deepEqual(
    (await listTableRows(page, ".tooltip")).slice(1).map(([heading]) => heading),
    ["Total", "Self"],
  );
  await locateFrame(page, "_format_str_once").hover();
  const pathRows = (await listTableRows(page, ".tooltip")).filter(([heading]) =>
    heading.startsWith("This path"),
  );
  assert.deepEqual(
    pathRows.map((row) => row[6]),
    ["", ""],
  );
});

await checkPage("a click zooms and refits labels, and Back undoes it", regression, async (page) => {
  const initialFrames = await listFrames(page);
  await locateFrame(page, "assert_equivalent").click();
  assert.equal(await getFrameWidth(page, "assert_equivalent"), await getFrameWidth(page, "all"));
  assert.ok((await listLabels(page)).some((label) => /^assert_equivalent \+\d+%$/.test(label)));
  assert.equal(await getFrameWidth(page, "assert_stable"), 0);
  await page.goBack();
  assert.deepEqual(await listFrames(page), initialFrames);
});

const chainStacks = writeStacks([
  ["a;b;c;fork;walk;walk;walk;leaf", 60],
  ["a;b;c;fork;other", 40],
]);
const EXPANDED_LABELS = ["all", "a", "b", "c", "fork", "other", "walk", "walk", "walk", "leaf"];

await checkPage("a click expands a chain or a recursion", drawPicture("svg", chainStacks), async (page) => {
  const collapsedLabels = ["all", "⋯ 3 frames: a … c", "fork", "other", "walk ×3", "leaf"];
  assert.deepEqual(await listLabels(page), collapsedLabels);
  await locateFrame(page, "a").click();
  await locateFrame(page, "walk").click();
  assert.deepEqual(await listLabels(page), EXPANDED_LABELS);
  await page.keyboard.press("e");
  assert.deepEqual(await listLabels(page), collapsedLabels);
  await page.fill(".search", "^b$");
  assert.equal(await page.textContent(".frame.match"), collapsedLabels[1]);
  await page.keyboard.press("Enter");
  assert.ok((await listLabels(page)).includes("b"));
});

await checkPage(
  "--expand-chains starts expanded",
  drawPicture("svg", chainStacks, "--expand-chains"),
  async (page) => {
    assert.deepEqual(await listLabels(page), EXPANDED_LABELS);
    await page.click("text=Collapse chains");
    assert.ok((await listLabels(page)).includes("walk ×3"));
  },
);

await checkPage("search counts nested matches once, and steps through them", regression, async (page) => {
  await page.keyboard.press("/");
  await page.keyboard.type("^_stringify_ast$ ");
  assert.match(
    await page.textContent(".matched"),
    /^Matched: 64 → 291 samples \(\+227, \+355%\) in 1 function/,
  );
  await page.fill(".search", "_format_str_once");
  assert.equal(await page.locator(".frame.match").count(), 2);
  await page.keyboard.press("Enter");
  assert.match(await page.textContent(".matched"), /1 of 2 frames/);
  assert.equal(await getFrameWidth(page, "assert_stable"), 0);
  await page.keyboard.press("Enter");
  assert.ok((await getFrameWidth(page, "assert_stable")) > 1000);
  await page.fill(".search", "(*");
  assert.equal(await page.textContent(".matched"), "No match");
});

await checkPage(
  "search in a single profile gives the share",
  drawPicture("svg", chainStacks),
  async (page) => {
    await page.fill(".search", "walk");
    assert.match(await page.textContent(".matched"), /^Matched: 60 samples \(60\.0%\)/);
  },
);

await checkPage("a band does not cover the highlight of a match", swap, async (page) => {
  await page.fill(".search", "verify_tokens");
  const topFill = await locateFrame(page, "verify_tokens").evaluate((frame) => {
    const { left, top, width } = frame.firstElementChild.getBoundingClientRect();
    const stack = document.elementsFromPoint(left + width / 4, top + 2);
    return stack.find((element) => element.localName === "rect").getAttribute("fill");
  });
  assert.equal(topFill, "var(--match)");
});

const manyStacks = Array.from({ length: 40000 }, (_, i) => [
  `main;part${i % 20};leaf${i}`,
  1,
  i % 20 ? 1 : 2,
]);
await checkPage(
  "the viewer says what the file omits",
  drawPicture("svg", ...writePair(manyStacks)),
  async (page) => {
    await page.fill(".search", "leaf1|part7");
    assert.match(await page.textContent(".matched"), /\d–\d.* a range/);
    await locateFrame(page, "part9").click();
    assert.match(await page.textContent(".placeholder"), /not in this file/);
  },
);

await checkPage("the view options apply, and the URL keeps them", swap, async (page) => {
  await page.getByLabel("Width").selectOption("before");
  assert.equal(await getFrameWidth(page, "verify_tokens"), 0);
  assert.notEqual(await getFrameWidth(page, "lib2to3_parse"), 0);
  await page.getByLabel("Hide unchanged").check();
  assert.ok((await listFrames(page)).every(({ title }) => title !== "format_str"));
  await page.getByLabel("Colour").selectOption("self");
  assert.equal((await listFrames(page))[0].rects.length, 1);
  await locateFrame(page, "assert_stable").click();
  await page.fill(".search", "visit");
  const expected = await listFrames(page);
  await page.reload();
  assert.deepEqual(await listFrames(page), expected);
});

await checkPage(
  "Back undoes only the last step",
  drawPicture("html", BEFORE, AFTER, "--expand-chains"),
  async (page) => {
    await page.keyboard.press("w");
    await locateFrame(page, "format_str").click();
    await page.$eval(".viewport", (element) => (element.scrollTop = 333));
    await page.keyboard.press("/");
    await page.keyboard.type("@@@");
    await page.keyboard.press("Tab");
    await page.click("text=Reset zoom");
    await page.goBack();
    assert.deepEqual([await page.inputValue(".search"), await getScrollTop(page)], ["@@@", 333]);
    await page.goBack();
    assert.deepEqual([await page.inputValue(".search"), await getScrollTop(page)], ["", 333]);
    assert.match(page.url(), /#zoom=\d+&width=before$/);
  },
);

await checkPage("n keeps the current cause in view, and continues after Back", manyCauses, async (page) => {
  const current = page.locator('.findings [aria-current="true"]');
  await pressKeys(page, ..."nnnn");
  await page.goBack();
  await page.keyboard.press("n");
  assert.match(await current.textContent(), /name_3 /);
  await pressKeys(page, ..."nnnnnnnnnnnp");
  assert.match(await current.textContent(), /name_13 /);
  assert.ok(await isInView(current));
  assert.equal(await page.textContent(".function-view h2"), "a_function_with_a_long_name_13");
});

await checkPage("a click on a callout opens its cause", manyCauses, async (page) => {
  const callouts = await page.locator(".callout text").allTextContents();
  assert.equal(callouts.length, 5);
  await page.click(".callout rect >> nth=2");
  assert.ok(callouts[2].includes(await page.textContent(".function-view h2")));
});

await checkPage("the keyboard selects, zooms and opens a function", regression, async (page) => {
  await page.keyboard.press("?");
  assert.ok(await page.isVisible(".help"));
  await pressKeys(page, "Escape", "ArrowDown", "ArrowDown", "ArrowDown");
  assert.ok(await page.isHidden(".help"));
  assert.equal(await page.textContent(".tooltip .name"), "format_file_contents");
  await pressKeys(page, "Enter", "f");
  assert.equal(await page.textContent(".function-view h2"), "format_file_contents");
  await page.keyboard.press("Escape");
  assert.ok((await page.isHidden(".function-view")) && (await page.isEnabled("text=Reset zoom")));
  await page.keyboard.press("Escape");
  assert.ok(await page.isDisabled("text=Reset zoom"));
});

const names = ["<img src=x onerror=alert(1)>", "\"'&amp", "]]>", "</script><!--", "${x}`"];
for (const format of ["svg", "html"]) {
  const inputs = writePair(names.map((name, i) => [`main;${name}`, 901, i ? 901 : 1901]));
  await checkPage(
    `markup in names stays text in ${format}`,
    drawPicture(format, ...inputs, "--title", names[3]),
    async (page) => {
      for (const name of names) {
        await locateFrame(page, name).hover();
        assert.equal(await page.textContent(".tooltip .name"), name);
      }
      assert.equal(await page.textContent(".title"), names[3]);
      await page.keyboard.press("n");
      assert.equal(await page.textContent(".function-view h2"), names[0]);
    },
  );
}

await browser.close();
