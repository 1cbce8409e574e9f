// Usage: node bench/browser.js OURS.svg [PEER.svg...]
// Times how soon each picture is ready for a click, and how soon ours answers a zoom, a search
// and a function view.

import { statSync } from "node:fs";
import { resolve } from "node:path";
import { launchChromium } from "../tests/browser/support.js";

const ROUNDS = 7;
const PAUSE_MS = 1000; // As a person would, before each action.

/** @type {(values: number[]) => string} */
const median = (values) => values.sort((a, b) => a - b)[values.length >> 1].toFixed(0);

/**
 * Runs in the page: the time from an action, or from the start of loading, to the next picture.
 * @type {(action: string) => Promise<number>}
 */
const timeToPaint = async (action) => {
  const start = action === "load" ? 0 : performance.now();
  if (action === "zoom") {
    // A frame in the third row, so that nearly all of the graph is drawn again.
    const rect = [...document.querySelectorAll(".frames > g")][2].querySelector(".frame rect");
    const { x, y } = rect.getBoundingClientRect();
    rect.dispatchEvent(new MouseEvent("click", { bubbles: true, clientX: x + 2, clientY: y + 2 }));
  } else if (action === "search") {
    Object.assign(document.querySelector(".search"), { value: "check|emit" }).dispatchEvent(
      new Event("input"),
    );
  } else if (action === "function") {
    document.querySelector(".findings button").click();
  }
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return performance.now() - start;
};

const browser = await launchChromium();
const paths = process.argv.slice(2);
const times = paths.map((_, index) =>
  index === 0 ? { load: [], zoom: [], search: [], function: [] } : { load: [] },
);
for (let round = 0; round < ROUNDS; round++) {
  for (const [index, path] of paths.entries()) {
    const page = await browser.newPage({ viewport: { width: 1200, height: 900 } });
    await page.goto(`file://${resolve(path)}`, { timeout: 0 });
    for (const [action, own] of Object.entries(times[index])) {
      if (action !== "load") await page.waitForTimeout(PAUSE_MS);
      own.push(await page.evaluate(timeToPaint, action));
    }
    await page.close();
  }
}
await browser.close();
paths.forEach((path, index) => {
  const figures = Object.entries(times[index]).map(([action, own]) => `${action} ${median(own)} ms`);
  console.log(`${path}: ${(statSync(path).size / 1e6).toFixed(2)} MB, ${figures.join(", ")}`);
});
