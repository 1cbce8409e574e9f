import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { chromium } from "playwright-core";

export const BEFORE = resolve("examples/before.folded.zst");
export const AFTER = resolve("examples/after.folded.zst");
export const SWAP = resolve("tests/data/swap.folded.zst");

const program = resolve(process.env.FLAMEDIFF_BUILD ?? "build/test", "bin/flamediff");
const directory = mkdtempSync(join(tmpdir(), "flamediff-"));
process.on("exit", () => rmSync(directory, { recursive: true }));
let fileCount = 0;

export const runFlamediff = (...options) =>
  execFileSync(program, options, { encoding: "utf8", maxBuffer: 1e9, stdio: "pipe" });

export const writeFile = (content, extension = "folded") => {
  const path = join(directory, `${fileCount++}.${extension}`);
  writeFileSync(path, content);
  return path;
};

/** A folded file from `[stack, count]` pairs. */
export const writeStacks = (stacks) => writeFile(stacks.map((line) => `${line.join(" ")}\n`).join(""));

/** A folded file for each side, from `[stack, before, after]` rows. */
export const writePair = (rows) =>
  [1, 2].map((side) => writeStacks(rows.filter((row) => row[side] > 0).map((row) => [row[0], row[side]])));

export const drawPicture = (format, ...options) =>
  writeFile(runFlamediff(...options, "--format", format), format);

export const findProgram = (name) =>
  execFileSync("sh", ["-c", `command -v ${name}`], { encoding: "utf8" }).trim();

export const launchChromium = () =>
  chromium.launch({ executablePath: process.env.CHROMIUM ?? findProgram("chromium") });

/** Runs `check` on the page, and fails on any console error or any request for another file. */
export const visitPage = async (browser, path, options, check) => {
  const context = await browser.newContext({ viewport: { width: 1200, height: 900 }, ...options });
  const page = await context.newPage();
  page.setDefaultTimeout(30000);
  const errors = [];
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  page.on("pageerror", (error) => errors.push(error.stack));
  page.on(
    "request",
    (request) => request.isNavigationRequest() || options.loadsImage || errors.push(request.url()),
  );
  try {
    await page.goto(`file://${path}`);
    return await check(page);
  } finally {
    await context.close();
    assert.deepEqual(errors, []);
  }
};

/** The frames of the classic picture, of the static diff picture, and of the diff viewer. */
const FRAME_SELECTOR = "#frames > :not(.hide), .graph > .frames > g, .frame";

/** The frames that have an element, row by row. In the diff viewer, `title` is the name alone. */
export const listFrames = async (page) => {
  const frames = await page.evaluate(
    (selector) =>
      [...document.querySelectorAll(selector)].map((group) => ({
        title: group.getAttribute("aria-label") ?? group.firstElementChild.textContent,
        label: group.querySelector("text")?.textContent ?? "",
        classes: [...group.classList],
        rects: [...group.querySelectorAll("rect")].map((rect) => ({
          x: Number(rect.getAttribute("x")),
          y: Number(rect.getAttribute("y")),
          width: Number(rect.getAttribute("width")),
          fill: rect.getAttribute("fill"),
        })),
      })),
    FRAME_SELECTOR,
  );
  return frames.sort(({ rects: [a] }, { rects: [b] }) => a.y - b.y || a.x - b.x);
};

export const listLabels = async (page) => (await listFrames(page)).map(({ label }) => label);

/** The first frame whose tooltip contains `name` or, in the diff viewer, that has this name. */
export const locateFrame = (page, name) =>
  page
    .locator(FRAME_SELECTOR)
    .filter({ has: page.locator("title", { hasText: name }) })
    .or(page.locator(".frame").and(page.getByLabel(name, { exact: true })))
    .first();

export const getFrameWidth = async (page, name) =>
  (await listFrames(page)).find(({ title }) => title.includes(name))?.rects[0].width ?? 0;

export const listTableRows = (page, selector) =>
  page.$$eval(`${selector} tr:not(.heading)`, (rows) =>
    rows.map((row) => [...row.children].map((cell) => cell.textContent)),
  );

/** Whether the whole element is inside the window and inside every ancestor that scrolls. */
export const isInView = (locator) =>
  locator.evaluate(
    (element) =>
      new Promise((resolve) =>
        new IntersectionObserver(([entry]) => resolve(entry.intersectionRatio > 0.95)).observe(element),
      ),
  );

export const readViewerData = (picture) =>
  JSON.parse(picture.match(/"application\/json"><!\[CDATA\[(.*?)\]\]><\//s)[1]);
