// The header, the footer and the search box, positioned so that they overlap at no width or font size.

import { html, setAttributes, svg } from "../common/dom.js";

const TITLE_FONT_INCREMENT = 5;
/** The largest share of the width that the three buttons may take. */
const MAX_BUTTON_SHARE = 0.55;

/** @type {(element: SVGTextElement, text: string) => number} */
const measureText = (element, text) => {
  const probe = /** @type {SVGTextElement} */ (element.cloneNode());
  probe.classList.remove("hide");
  probe.textContent = text;
  element.after(probe);
  const width = probe.getComputedTextLength();
  probe.remove();
  return width;
};

export class Controls {
  /**
   * @param {SVGSVGElement} root
   * @param {import("./model.js").Data} data
   */
  constructor(root, data) {
    this.root = root;
    this.data = data;
    /** @type {(id: string) => SVGTextElement} */
    const findText = (id) => /** @type {SVGTextElement} */ (root.querySelector(`:scope > #${id}`));
    this.title = findText("title");
    this.details = findText("details");
    this.matched = findText("matched");
    this.unzoom = findText("unzoom");
    this.search = findText("search");
    this.ignoreCase = findText("ignorecase");
    this.buttons = [this.unzoom, this.search, this.ignoreCase];
    this.input = html("input", { id: "search-box", "aria-label": "Search", placeholder: "Text or regex" });
    this.status = html("output");
    this.searchBox = svg("foreignObject", { class: "hide" }, html("div", {}, this.input, this.status));
    root.append(this.searchBox);
    for (const button of this.buttons)
      setAttributes(button, { visibility: undefined, role: "button", tabindex: 0 });
    setAttributes(this.matched, { x: data.width - data.margin, "text-anchor": "end" });
    /** The header's horizontal range between the buttons. */
    this.freeRange = { left: 0, right: 0 };
    this.layOutHeader();
  }

  get isSearchBoxOpen() {
    return !this.searchBox.classList.contains("hide");
  }

  /** Keeps flamegraph.pl's positions and font sizes wherever the texts fit. */
  layOutHeader() {
    const { width, margin, fontSize } = this.data;
    for (const button of this.buttons) setAttributes(button, { "font-size": fontSize });
    const lengths = ["Reset Zoom", "Reset Search", "ic"].map((text, index) =>
      measureText(this.buttons[index], text),
    );
    const scale = Math.min(1, (MAX_BUTTON_SHARE * width) / lengths.reduce((sum, length) => sum + length));
    const gap = (fontSize * scale) / 3;
    for (const button of this.buttons) setAttributes(button, { "font-size": fontSize * scale });
    let right = width - margin + gap;
    for (const index of [2, 1]) {
      right = Math.min(Number(this.buttons[index].getAttribute("x")), right - gap - lengths[index] * scale);
      setAttributes(this.buttons[index], { x: right });
    }
    this.freeRange = { left: margin + lengths[0] * scale + gap, right: right - gap };

    const titleSize = fontSize + TITLE_FONT_INCREMENT;
    const halfWidth = Math.min(width / 2 - this.freeRange.left, this.freeRange.right - width / 2);
    setAttributes(this.title, { "font-size": titleSize });
    const titleScale = Math.max(2 * halfWidth, 1) / this.title.getComputedTextLength();
    if (titleScale < 1) setAttributes(this.title, { "font-size": titleSize * titleScale });
  }

  openSearchBox() {
    this.layOutHeader(); // Texts have no length while an inline graph is not displayed.
    this.searchBox.classList.remove("hide");
    this.positionSearchBox(new DOMRect(0, 0, innerWidth, innerHeight));
    this.input.focus({ preventScroll: true });
    this.followViewport();
  }

  closeSearchBox() {
    if (this.root.ownerDocument.activeElement === this.input) this.root.focus({ preventScroll: true });
    this.searchBox.classList.add("hide");
    this.title.classList.remove("hide");
  }

  /** Only an IntersectionObserver reports which part of an embedded document its host displays. */
  followViewport() {
    if (!this.isSearchBoxOpen) return;
    new IntersectionObserver(([entry], observer) => {
      observer.disconnect();
      if (entry.isIntersecting && this.isSearchBoxOpen) this.positionSearchBox(entry.intersectionRect);
    }).observe(this.root);
  }

  /**
   * Puts the box inside `viewport`, since typing scrolls to it.
   * @param {DOMRectReadOnly} viewport In client coordinates.
   */
  positionSearchBox(viewport) {
    const { fontSize } = this.data;
    const toGraph = this.root.getScreenCTM()?.inverse();
    const topLeft = new DOMPoint(viewport.left, viewport.top).matrixTransform(toGraph);
    const bottomRight = new DOMPoint(viewport.right, viewport.bottom).matrixTransform(toGraph);
    const isFooterVisible = bottomRight.y >= Number(this.matched.getAttribute("y"));
    const width = Math.min(
      (isFooterVisible ? 18 : 28) * fontSize,
      this.freeRange.right - this.freeRange.left,
    );
    const x = Math.max(Math.min(this.freeRange.right, bottomRight.x) - width, topLeft.x);
    const y = Math.max(topLeft.y, 0) + 0.6 * fontSize;
    setAttributes(this.searchBox, { x, y, width, height: 2 * fontSize });
    this.status.classList.toggle("hide", isFooterVisible);
    this.title.classList.remove("hide");
    const title = this.title.getBBox();
    this.title.classList.toggle("hide", x < title.x + title.width && y < title.y + title.height);
  }

  /** @param {string} text */
  showMatched(text) {
    this.matched.textContent = text || " ";
    this.status.textContent = text;
  }

  /**
   * Elides the middle of `text` if it is too long, since its end has the figures.
   * @param {string} text
   */
  showDetails(text) {
    const { width, margin, fontSize } = this.data;
    const maxWidth = width - 2 * margin - this.matched.getComputedTextLength() - fontSize;
    this.details.textContent = text || " ";
    const characters = [...text];
    let keptCount = characters.length;
    for (let length; keptCount > 1 && (length = this.details.getComputedTextLength()) > maxWidth;) {
      keptCount = Math.max(1, Math.floor((keptCount * maxWidth) / length) - 1);
      const headCount = keptCount >> 1;
      this.details.textContent = `${characters.slice(0, headCount).join("")}…${characters.slice(headCount - keptCount).join("")}`;
    }
  }
}
