// The picture without script, its agreement with the viewer, both themes, and embedding.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { test } from "node:test";
import {
  AFTER,
  BEFORE,
  SWAP,
  drawPicture,
  getFrameWidth,
  launchChromium,
  listFrames,
  locateFrame,
  visitPage,
  writeFile,
  writePair,
} from "./support.js";

const browser = await launchChromium();
const JENKINS_POLICY = "sandbox allow-same-origin; default-src 'none'; img-src 'self'; style-src 'self';";
const WITHOUT_SCRIPT = { javaScriptEnabled: false, viewport: { width: 1280, height: 800 } };

/** Runs in the page: the lowest contrast of any label on any fill, and of other text on its background. */
const measureContrast = () => {
  const getLuminance = (color) => {
    const [r, g, b] = color
      .match(/[\d.]+/g)
      .map((c) => (c / 255 <= 0.04045 ? c / 255 / 12.92 : ((c / 255 + 0.055) / 1.055) ** 2.4));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const getRatio = (a, b) => Math.max(getLuminance(a) / getLuminance(b), getLuminance(b) / getLuminance(a));
  const ratios = [...document.querySelectorAll("g > text")].flatMap((text) =>
    [
      ...text.parentNode.querySelectorAll(
        ":scope:not(.match) > rect:not(.current), :scope > rect:first-child",
      ),
    ].map((rect) => getRatio(getComputedStyle(text).fill, getComputedStyle(rect).fill)),
  );
  for (const element of document.querySelectorAll(".flamediff-app :is(h1, p, b, td, th, span, label)")) {
    let backdrop = element;
    while (getComputedStyle(backdrop).backgroundColor === "rgba(0, 0, 0, 0)")
      backdrop = backdrop.parentElement;
    if (element.textContent)
      ratios.push(getRatio(getComputedStyle(element).color, getComputedStyle(backdrop).backgroundColor));
  }
  const isDark = getLuminance(getComputedStyle(document.querySelector(".frames text")).fill) > 0.5;
  return { minRatio: Math.min(...ratios), count: ratios.length, isDark };
};

/** Runs in the page: the texts that overlap another, or that extend past the picture. */
const findOverlappingTexts = () => {
  const { right } = document.querySelector(".flamediff").getBoundingClientRect();
  const texts = [...document.querySelectorAll("text")].map((text) => [
    text.textContent,
    text.getBoundingClientRect(),
  ]);
  const intersects = (a, b) =>
    a.left < b.right - 1 && b.left < a.right - 1 && a.top < b.bottom - 3 && b.top < a.bottom - 3;
  return texts
    .filter(([, a]) => a.right > right || texts.some(([, b]) => a !== b && intersects(a, b)))
    .map(([text]) => text);
};

await test("the viewer's first layout equals the static one", async () => {
  const modes = [
    [SWAP],
    [AFTER],
    [AFTER, "--exact", "--reverse", "-n"],
    [AFTER, "--self", "--root=bottom", "--size-by=after"],
  ];
  const listLayout = async (page) => {
    const frames = (await listFrames(page)).filter(({ rects }) => rects[0].width >= 4);
    const rootY = frames.find(({ label }) => /^all\b/.test(label)).rects[0].y;
    return {
      texts: [
        ...frames.map(({ label }) => label),
        ...(await page.locator(".callout text").allTextContents()),
      ],
      numbers: frames.flatMap(({ rects }) => rects.flatMap(({ x, y, width }) => [x, y - rootY, width])),
    };
  };
  for (const options of modes) {
    const path = drawPicture("svg", BEFORE, ...options);
    const expected = await visitPage(browser, path, WITHOUT_SCRIPT, listLayout);
    const actual = await visitPage(browser, path, { viewport: { width: 1200, height: 4000 } }, listLayout);
    assert.deepEqual(actual.texts, expected.texts);
    assert.equal(actual.numbers.length, expected.numbers.length);
    assert.ok(
      actual.numbers.every((value, i) => Math.abs(value - expected.numbers[i]) < 0.03),
      String(options),
    );
  }
});

await test("the first 700 px name a deep cause, though its path forks at every level", async () => {
  const path = Array.from({ length: 70 }, (_, i) => `level${i}`);
  const rows = path.map((_, i) => [
    [...path.slice(0, i + 1), `side${i}`].join(";"),
    ...Array(2).fill(Math.round(9001 * 0.93 ** i)),
  ]);
  const picture = drawPicture("svg", ...writePair([...rows, [[...path, "culprit"].join(";"), 11, 501]]));
  await visitPage(browser, picture, WITHOUT_SCRIPT, async (page) => {
    for (const element of [
      locateFrame(page, "culprit ("),
      page.locator(".callout", { hasText: "culprit" }),
    ]) {
      const { y, height } = await element.boundingBox();
      assert.ok(y + height <= 700, String(y));
    }
  });
});

await test("adjacent narrow causes at an edge each get a callout, and no text overlaps", async () => {
  const causes = ["removed_first", "removed_second", "removed_third"];
  const inputs = writePair([
    ...Array.from({ length: 9 }, (_, i) => [`main;unchanged${i};leaf${i}`, 9001 + i, 9001 + i]),
    ...causes.map((name, i) => [`main;${name}`, 901 - 100 * i, 0]),
  ]);
  for (const width of [390, 1200]) {
    const options = [
      "--width",
      width,
      "--title",
      "W".repeat(150),
      "--subtitle",
      "Mean of many runs ".repeat(12),
    ];
    await visitPage(
      browser,
      drawPicture("svg", ...inputs, "--sample-weight=1", ...options),
      WITHOUT_SCRIPT,
      async (page) => {
        const callouts = await page.locator(".callout text").allTextContents();
        assert.deepEqual(
          callouts.map((text) => text.match(/removed_\w+/)[0]),
          causes,
        );
        assert.deepEqual(await page.evaluate(findOverlappingTexts), []);
      },
    );
  }
});

await test("text has AA contrast in both themes, with and without script", async () => {
  for (const path of [drawPicture("html", BEFORE, SWAP, "--exact"), drawPicture("svg", BEFORE)]) {
    for (const colorScheme of ["light", "dark"]) {
      for (const javaScriptEnabled of [true, false]) {
        await visitPage(browser, path, { colorScheme, javaScriptEnabled }, async (page) => {
          if (javaScriptEnabled) await page.keyboard.type("n/visit");
          const { minRatio, count, isDark } = await page.evaluate(measureContrast);
          assert.ok(count > 10 && minRatio >= 4.5, `${colorScheme}: ${minRatio} of ${count}`);
          assert.equal(isDark, colorScheme === "dark");
        });
      }
    }
  }
});

for (const [format, type] of [
  ["svg", "image/svg+xml"],
  ["html", "text/html"],
]) {
  const path = drawPicture(format, BEFORE, SWAP);

  await test(`${format}: the viewer follows the width of the window`, () =>
    visitPage(browser, path, {}, async (page) => {
      await page.setViewportSize({ width: 1900, height: 900 });
      await page.waitForFunction(() => document.querySelector(".frame rect").getAttribute("width") > 1850);
    }));

  await test(`${format}: under Jenkins's policy there are no controls, and labels show the change`, async (context) => {
    const headers = { "Content-Type": type, "Content-Security-Policy": JENKINS_POLICY };
    const server = createServer((_, response) => response.writeHead(200, headers).end(readFileSync(path)));
    context.after(() => server.close());
    await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
    const page = await browser.newPage();
    await page.goto(`http://127.0.0.1:${server.address().port}/`);
    assert.ok(await page.isVisible(".headline"));
    assert.match(await page.textContent(".conclusion"), /assert_stable/);
    assert.equal(await page.locator("input, button, select").count(), 0);
    const banded = (await listFrames(page)).filter(({ rects, label }) => rects.length > 1 && label);
    assert.ok(banded.length > 10);
    for (const { label } of banded) assert.match(label, /▲|▼|%|new|removed/);
    await page.close();
  });
}

await test("the picture keeps its size in an img and in an object", () => {
  const url = `file://${drawPicture("svg", BEFORE, AFTER)}`;
  return visitPage(
    browser,
    writeFile(`<img src="${url}"><object data="${url}"></object>`, "html"),
    { loadsImage: true },
    async (page) => {
      const [image, object] = await Promise.all(
        ["img", "object"].map((tag) => page.locator(tag).boundingBox()),
      );
      assert.deepEqual([image.width, object.width, object.height], [1200, 1200, image.height]);
    },
  );
});

await test("two pictures in one page are independent, and leave the host page alone", () => {
  const pictures = [AFTER, SWAP].map(
    (after) => `<section>${readFileSync(drawPicture("svg", BEFORE, after))}</section>`,
  );
  const path = writeFile(
    `<!DOCTYPE html><meta charset="utf-8"><h1 class="title">Host</h1>${pictures.join("")}`,
    "html",
  );
  return visitPage(browser, path, { viewport: { width: 1300, height: 5000 } }, async (page) => {
    const second = page.locator("section >> nth=1");
    await second.locator(".findings button").first().click();
    await page.keyboard.press("n");
    assert.equal(await second.locator(".function-view h2").textContent(), "verify_tokens");
    assert.equal(await page.locator(".function-view:visible").count(), 1);
    assert.notEqual(await getFrameWidth(page, "assert_equivalent"), 0);
    assert.equal(new URL(page.url()).hash, "");
    assert.equal(await page.$eval("h1", (heading) => getComputedStyle(heading).fontSize), "32px");
  });
});

await browser.close();
