// Entry point: replaces each static diff picture in the document with a viewer.

import { html, setAttributes, svg } from "../common/dom.js";
import { Explorer } from "./explorer.js";
import { decodeModel } from "./model.js";

const MIN_TABLE_WINDOW_WIDTH = 760;

/** @type {(picture: SVGSVGElement) => void} */
const startViewer = (picture) => {
  const isStandalone = picture.parentNode === document;
  const isPage = picture.closest(".flamediff-page") !== null;
  const data = JSON.parse(picture.querySelector(".flamediff-data")?.textContent ?? "");
  const explorer = new Explorer(decodeModel(data), isStandalone || isPage);
  for (const element of picture.querySelectorAll(":scope > :not(style, script)")) element.remove();
  if (isStandalone) {
    // Without this, a phone lays the document out at desktop width and scales it down.
    const viewport = html("meta", { name: "viewport", content: "width=device-width, initial-scale=1" });
    picture.append(svg("foreignObject", { width: "100%", height: "100%" }, viewport, explorer.element));
    setAttributes(picture, { viewBox: undefined, role: undefined });
  } else {
    picture.before(explorer.element);
  }
  picture.classList.add("has-viewer");
  explorer.start(isPage && innerWidth >= MIN_TABLE_WINDOW_WIDTH);
};

/**
 * A page may hold many pictures, and each costs time to decode.
 * @type {(picture: SVGSVGElement) => void}
 */
const startViewerWhenVisible = (picture) => {
  const observer = new IntersectionObserver((entries) => {
    if (!entries.some((entry) => entry.isIntersecting)) return;
    observer.disconnect();
    startViewer(picture);
  });
  observer.observe(picture);
};

// Each inlined SVG has a copy of this script.
for (const picture of document.querySelectorAll("svg.flamediff:not([data-claimed])")) {
  if (!(picture instanceof SVGSVGElement)) continue;
  // A content security policy may block the style sheet, without which the viewer is unusable.
  if (!getComputedStyle(picture).getPropertyValue("--background")) continue;
  picture.dataset.claimed = "";
  if (picture.matches(":root, .flamediff-page *")) startViewer(picture);
  else startViewerWhenVisible(picture);
}
