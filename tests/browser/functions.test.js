// The function view and the table.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  AFTER,
  BEFORE,
  drawPicture,
  getFrameWidth,
  launchChromium,
  listFrames,
  listTableRows,
  locateFrame,
  runFlamediff,
  visitPage,
  writeFile,
  writePair,
  writeStacks,
} from "./support.js";

const browser = await launchChromium();
const checkPage = (name, path, check) => test(name, () => visitPage(browser, path, {}, check));
const example = drawPicture("html", BEFORE, AFTER);
const { functions } = JSON.parse(runFlamediff(BEFORE, AFTER, "--format", "json"));

const spreadCause = writePair(
  Array.from({ length: 300 }, (_, i) => [
    [`main;node${i};append`, 41, 41],
    [`main;node${i};append;whitespace`, 1, 4],
    ...(i < 2 ? [[`main;node${i};whitespace;is_blank`, 5, 5]] : []),
  ]).flat(),
);

await checkPage(
  "a cause on many paths opens with its callers summed",
  drawPicture("svg", ...spreadCause),
  async (page) => {
    await page.click(".findings button");
    assert.equal(await page.textContent(".function-view h2"), "whitespace");
    assert.deepEqual(await listTableRows(page, ".callers"), [
      ["append", "300", "1,200", "+900"],
      ["node0", "5", "5", "0"],
      ["node1", "5", "5", "0"],
    ]);
    assert.deepEqual(await listTableRows(page, ".callees"), [["is_blank", "10", "10", "0"]]);
    assert.equal(await getFrameWidth(page, "main"), await getFrameWidth(page, "all"));
    await page.click(".callers >> text=append");
    assert.equal(await page.textContent(".function-view h2"), "append");
    await page.click("text=Show all 300");
    assert.equal((await listTableRows(page, ".callers")).length, 300);
  },
);

await checkPage("every row opens a function view with the JSON report's figures", example, async (page) => {
  const actual = await page.evaluate(async () => {
    const figures = [];
    for (let row = document.querySelector(".functions tbody tr"); row; row = row.nextElementSibling) {
      row.click();
      const cells = [...document.querySelectorAll(".own td:not(:last-child)")];
      figures.push([row.querySelector("button").title, ...cells.map((cell) => cell.textContent)].join(" "));
      if (!row.nextElementSibling) await new Promise((resolve) => setTimeout(resolve, 500));
    }
    return figures;
  });
  const expected = functions.map(({ name, total, self }) =>
    [name, total.before, total.after, self.before, self.after]
      .map((value) => value.toLocaleString("en"))
      .join(" "),
  );
  assert.deepEqual(actual.sort(), expected.sort());
});

const renamed = writePair([
  ["main;parse", 4001, 4001],
  ["main;render", 3001, 3001],
  ["main;checksum", 2001, 0],
  ["main;compute_digest", 0, 2001],
]);
await test("a renamed function is one frame, and is listed as a cost shift", async () => {
  const path = drawPicture("svg", ...renamed);
  for (const javaScriptEnabled of [false, true]) {
    await visitPage(browser, path, { javaScriptEnabled }, async (page) => {
      const frames = await listFrames(page);
      assert.ok(frames.every(({ rects }) => rects.length === 1));
      assert.ok(frames.some(({ label }) => label === "checksum → compute_digest ↔"));
      const finding = page.locator(".finding text, .findings button");
      assert.equal(await finding.textContent(), "↔ checksum → compute_digest renamed");
      if (!javaScriptEnabled) return;
      await finding.click();
      assert.match(await page.textContent(".description"), /checksum was renamed to compute_digest/);
    });
  }
});

await test("the header has the headline, the inputs and the warnings", async () => {
  const path = drawPicture("html", writeFile("main;a 900\nmain;b\nmain;c 800\n"), renamed[1]);
  for (const javaScriptEnabled of [false, true]) {
    await visitPage(browser, path, { javaScriptEnabled }, async (page) => {
      assert.match(await page.textContent(".headline"), /^Slower: \+[\d.]+% \(95% interval /);
      assert.match(await page.textContent(".inputs"), /^\d+\.folded → \d+\.folded · 1,700 → 9,003 samples$/);
      assert.match(await page.textContent(".warning"), /^Warning: .*folded/);
    });
  }
});

const inputsWithLines = writePair([
  ["main (src/app.py:3);idle_loop (src/app.py:9)", 2001, 2001],
  ["main (src/app.py:4);load (src/app.py:12)", 1501, 1501],
  ["main (src/app.py:5);parse (src/a&b.py:20)", 101, 0],
  ["main (src/app.py:5);parse (src/a&b.py:21)", 0, 600],
  ["main (src/app.py:5);parse (src/a&b.py:30)", 0, 200],
]);
await test("source lines link to --source-url, with and without script", async () => {
  const path = drawPicture("svg", ...inputsWithLines, "--source-url", "https://example.org/{file}#L{line}");
  for (const javaScriptEnabled of [false, true]) {
    await visitPage(browser, path, { javaScriptEnabled }, async (page) => {
      if (javaScriptEnabled) await page.click(".findings button");
      const lines = page.locator(javaScriptEnabled ? ".lines >> nth=1" : ".details");
      assert.match(await lines.textContent(), /21 \(75\.0%\).*30 \(25\.0%\)/);
      assert.equal(
        await lines.locator("a").last().getAttribute("href"),
        "https://example.org/src/a%26b.py#L30",
      );
    });
  }
});

await checkPage("sorting and filtering return to the first rows", example, async (page) => {
  const scroller = page.locator(".functions .rows");
  const getFirstName = () => page.textContent(".functions tbody td");
  assert.equal(await getFirstName(), "_stringify_ast");
  for (const action of [() => page.click("text=Self before"), () => page.fill(".filter", "e ")]) {
    await scroller.evaluate((element) => (element.scrollTop = 400));
    await action();
    assert.equal(await scroller.evaluate((element) => element.scrollTop), 0);
  }
  const matching = functions.filter(({ name }) => name.includes("e"));
  assert.equal(await getFirstName(), matching.sort((a, b) => b.self.before - a.self.before)[0].name);
});

await checkPage("a frame marks its row, and keeps a filter that excludes it", example, async (page) => {
  await locateFrame(page, "format_file_contents").click();
  assert.equal(await page.textContent(".functions tr[aria-current] td"), "format_file_contents");
  await page.fill(".filter", "assert_eq");
  await locateFrame(page, "format_str").click();
  assert.equal(await page.inputValue(".filter"), "assert_eq");
  await page.click(".functions tbody tr");
  assert.equal(await getFrameWidth(page, "assert_equivalent"), await getFrameWidth(page, "all"));
});

await checkPage("arrow keys stay in the table", example, async (page) => {
  await page.focus(".functions tbody button");
  for (const key of ["ArrowDown", "ArrowDown", "ArrowLeft", "ArrowUp", "Enter"])
    await page.keyboard.press(key);
  assert.equal(
    await page.textContent(".function-view h2"),
    await page.textContent(".functions tbody button >> nth=1"),
  );
});

const longNames = ["Order", "Customer"].flatMap((key) =>
  ["insert", "erase"].flatMap((method) =>
    ["int", "long"].map(
      (value) =>
        `std::_Hashtable<std::basic_string<char, std::char_traits<char>>, ${key}, ${value}>::${method}(Key const&) const`,
    ),
  ),
);
await checkPage(
  "long names show the parts that distinguish them",
  drawPicture("html", writeStacks(longNames.map((name) => [name, 7]))),
  async (page) => {
    const labels = (await listTableRows(page, ".functions tbody")).map(([label]) => label);
    assert.equal(new Set(labels).size, longNames.length);
    assert.ok(labels.includes("std::_Hashtable<…>::erase(…) const ‹Order long›"), String(labels));
  },
);

await browser.close();
