import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import {
  writeFile,
  runFlamediff,
  locateFrame,
  listFrames,
  launchChromium,
  visitPage,
  getFrameWidth,
} from "./support.js";

const browser = await launchChromium();

const STACKS = "main;a;hit 20\nmain;a;miss 10\nmain;runtime.mallocgc 70\n";
const TALL_STACKS = `${Array.from({ length: 200 }, (_, index) => `f${index}`).join(";")} 100\n`;

const drawGraph = (stacks, ...options) =>
  writeFile(runFlamediff("flamegraph", ...options, writeFile(stacks)), "svg");
const writePage = (body) => writeFile(`<!DOCTYPE html><meta charset="utf-8">${body}`, "html");
const search = async (page, query) => {
  await page.keyboard.press("Control+f");
  await page.keyboard.type(query);
};
const waitForPaint = (page) =>
  page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve, 50))));

await test("zoom and search use flamegraph.pl's element ids and URL parameters", async () => {
  const path = writeFile(
    runFlamediff("flamegraph", writeFile("main;a;a 30\nmain;b;Leaf 50\nmain;b 20\n")),
    "svg",
  );
  await visitPage(browser, path, { javaScriptEnabled: false }, async (page) =>
    assert.ok(await page.isHidden("#search")),
  );
  await visitPage(browser, path, {}, async (page) => {
    const first = await listFrames(page);
    await locateFrame(page, "b (").click();
    assert.equal(await page.textContent("#details"), "Function: b (70 samples, 70.00%)");
    assert.match(page.url(), /\?x=364\.0&y=53$/);
    await page.reload();
    assert.deepEqual([await getFrameWidth(page, "b ("), await getFrameWidth(page, "a (")], [1180, 0]);
    await page.click("#unzoom");
    assert.deepEqual(await listFrames(page), first);
    await page.click("#search");
    await page.keyboard.type("^a$|leaf");
    assert.equal(await page.textContent("#matched"), "Matched: 30.0%");
    await page.click("#ignorecase");
    assert.equal(await page.textContent("#matched"), "Matched: 80.0%");
    assert.equal(new URL(page.url()).searchParams.get("s"), "^a$|leaf");
    assert.equal(await page.locator('#frames rect[fill="rgb(230,0,230)"]').count(), 3);
  });
});

await test("two inline graphs work, and leave the host's ids, styles, keys and URL alone", async () => {
  const graphs = [drawGraph(STACKS), drawGraph("top;x 30\ntop;y 70\n", "--bgcolors=blue")];
  const path = writePage(`<p id="details">host</p><p id="background" class="hide parent">visible</p>
    <input id="search">${graphs.map((graph) => `<div>${readFileSync(graph, "utf8")}</div>`).join("")}`);
  await visitPage(browser, path, {}, async (page) => {
    const [first, second] = await page.locator("svg").all();
    await locateFrame(page, "y (").click();
    assert.equal(await second.locator("#details").textContent(), "Function: y (70 samples, 70.00%)");
    await search(page, "y");
    assert.deepEqual(await page.locator("svg #matched").allTextContents(), [" ", "Matched: 100%"]);
    await locateFrame(page, "hit (").click();
    assert.ok(await first.locator("#unzoom").isVisible());
    assert.deepEqual([await getFrameWidth(page, "hit ("), await getFrameWidth(page, "y (")], [1180, 1180]);

    await page.focus("input#search");
    const host = await page.evaluate(() => ({
      details: document.getElementById("details").textContent,
      styles: ["background", "search"].map((id) => {
        const { display, opacity } = getComputedStyle(document.getElementById(id));
        return `${display} ${opacity}`;
      }),
      unhandledKeys: [{ key: "Escape" }, { key: "f", ctrlKey: true }].map((key) =>
        document.activeElement.dispatchEvent(
          new KeyboardEvent("keydown", { ...key, bubbles: true, cancelable: true }),
        ),
      ),
      query: location.search,
      gradients: [...document.querySelectorAll("svg > rect")].map((rect) =>
        document.querySelector(rect.getAttribute("fill").slice(4, -1)).lastChild.getAttribute("stop-color"),
      ),
    }));
    assert.deepEqual(host, {
      details: "host",
      styles: ["block 1", "inline-block 1"],
      unhandledKeys: [true, true],
      query: "",
      gradients: ["#eeeeb0", "#e0e0ff"],
    });
  });
});

await test("the matched share is that of the zoomed frame", async () => {
  await visitPage(browser, drawGraph(STACKS), {}, async (page) => {
    await locateFrame(page, /^a \(/).click();
    await search(page, "hit");
    assert.equal(await page.textContent("#matched"), "Matched: 66.7%");
    await page.goBack();
    await search(page, "hit");
    assert.equal(await page.textContent("#matched"), "Matched: 20.0%");
    await locateFrame(page, "hit (").click();
    assert.equal(await page.textContent("#matched"), "Matched: 100%");
  });
});

await test("the matched share is a lower bound only if omitted frames can change it", async () => {
  for (const [stacks, options, expected] of [
    ["m;hit 10 30\nm;miss 100 130\nm;removed 50 0\n", [], "Matched: 18.8%"],
    ["m;hit 30\nm;miss 125\nm;narrow 5\n", ["--minwidth=5%"], "Matched: 18.8% or more"],
    ["m;hit 25\nm;hit;narrow 5\nm;miss 130\n", ["--minwidth=5%"], "Matched: 18.8%"],
  ]) {
    await visitPage(browser, drawGraph(stacks, ...options), {}, async (page) => {
      await search(page, "hit");
      assert.equal(await page.textContent("#matched"), expected);
    });
  }
});

await test("Ctrl-F keeps the scroll position, also in a tall frame and with Caps Lock", async () => {
  const graph = drawGraph(TALL_STACKS);
  for (const path of [graph, writePage(`<iframe src="${graph}" width="1200" height="3400"></iframe>`)]) {
    await visitPage(browser, path, {}, async (page) => {
      await page.evaluate(() => scrollTo(0, 1500));
      await page.mouse.click(15, 400);
      await page.keyboard.press("Control+F");
      await waitForPaint(page);
      await page.keyboard.type("f1");
      await waitForPaint(page);
      assert.equal(await page.evaluate(() => scrollY), 1500);
      const { y } = await page.frames().at(-1).locator("#search-box").boundingBox();
      assert.ok(y >= 0 && y < 100, `the search box is at y = ${y}`);
      assert.equal(await page.frames().at(-1).textContent("output"), "Matched: 100%");
    });
  }
});

await test("a search without matches says so, and the next one starts empty", async () => {
  await visitPage(browser, drawGraph(STACKS), {}, async (page) => {
    await search(page, "absent\n");
    assert.equal(await page.textContent("#matched"), "No matches");
    await search(page, "hit");
    assert.equal(await page.textContent("#matched"), "Matched: 20.0%");
  });
});

await test("a plus sign in the URL belongs to the regular expression", async () => {
  await visitPage(browser, `${drawGraph(STACKS)}?s=runtime.+gc`, {}, async (page) => {
    assert.equal(await page.textContent("#matched"), "Matched: 70.0%");
    await locateFrame(page, "main (").click();
    await page.reload();
    assert.equal(await page.textContent("#matched"), "Matched: 70.0%");
  });
});

await test("a nameattr title is searched, and Ctrl or Cmd zooms in on a link", async () => {
  const graph = drawGraph(STACKS, "--nameattr", writeFile("hit\ttitle=custom text\thref=#target\n", "txt"));
  for (const modifier of ["Control", "Meta"]) {
    await visitPage(browser, graph, {}, async (page) => {
      await search(page, "custom");
      assert.equal(await page.textContent("#matched"), "Matched: 20.0%");
      await locateFrame(page, "custom text").click({ modifiers: [modifier] });
      const { label, rects } = (await listFrames(page)).find(({ title }) => title === "custom text");
      assert.deepEqual([label, rects[0].width], ["hit", 1180]);
    });
  }
});

await test("a zoom in an embedded graph adds no history entry", async () => {
  const graph = drawGraph(STACKS);
  for (const element of [`<iframe src="${graph}"></iframe>`, `<object data="${graph}"></object>`]) {
    const path = writePage(`<style>iframe, object { width: 1200px; height: 200px }</style>${element}`);
    await visitPage(browser, path, {}, async (page) => {
      const expected = await page.evaluate(() => history.length);
      await locateFrame(page.frames()[1], "hit (").click();
      assert.equal(await getFrameWidth(page.frames()[1], "hit ("), 1180);
      assert.equal(await page.evaluate(() => history.length), expected);
    });
  }
});

await test("names survive a zoom, whatever they and the count name contain", async () => {
  await visitPage(
    browser,
    drawGraph("m;f (a.c) (1 x 5\nm;g 500\n", "--countname", "x (y)"),
    {},
    async (page) => {
      await locateFrame(page, "f (").click();
      assert.equal((await listFrames(page))[0].label, "f (a.c) (1 x");
    },
  );
});

await test("controls do not overlap at a small width or a large font size", async () => {
  const stacks = `main;${"long_name_".repeat(20)} 100\n`;
  for (const options of [[], ["--width=600"], ["--fontsize=24"], ["--width=400", "--fontsize=24"]]) {
    await visitPage(browser, drawGraph(stacks, ...options), {}, async (page) => {
      await locateFrame(page, "main (").click();
      await search(page, "long");
      await locateFrame(page, "long_name_").hover();
      const assertNoOverlap = async (expectedCount) => {
        const { width, boxes } = await page.evaluate(() => ({
          width: document.documentElement.width.baseVal.value,
          boxes: [...document.querySelectorAll("svg > :is(text, foreignObject):not(.hide)")].map(
            (element) => ({ id: element.id, ...element.getBoundingClientRect().toJSON() }),
          ),
        }));
        assert.ok(boxes.length >= expectedCount);
        for (const [index, a] of boxes.entries()) {
          assert.ok(a.left >= 0 && a.right <= width, `${options}: ${a.id} is clipped`);
          for (const b of boxes.slice(index + 1)) {
            const overlaps = a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
            assert.ok(!overlaps, `${options}: ${a.id} overlaps ${b.id}`);
          }
        }
      };
      await assertNoOverlap(6);
      await page.keyboard.press("Enter");
      assert.ok(await page.isVisible("#title"));
      await assertNoOverlap(6);
    });
  }
});

await browser.close();
