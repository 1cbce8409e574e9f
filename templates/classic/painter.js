// Applies a zoom and search highlights to the elements in `#frames`.

import { setAttributes } from "../common/dom.js";
import { containsFrame } from "./model.js";

/** @typedef {import("./model.js").Frame} Frame */
/** @typedef {{ x: string, y: string, width: string, fill: string, labelX: string, label: string }} StaticAttributes */

const MATCH_FILL = "rgb(230,0,230)";
const LABEL_INDENT = 3;

/** @type {(name: string, columnCount: number) => string} */
const fitLabel = (name, columnCount) => {
  if (columnCount < 3) return "";
  const characters = [...name];
  return characters.length <= columnCount ? name : `${characters.slice(0, columnCount - 2).join("")}..`;
};

export class FramePainter {
  /**
   * @param {import("./model.js").Data} data
   * @param {Frame[]} frames
   */
  constructor(data, frames) {
    this.data = data;
    this.frames = frames;
    /** @type {StaticAttributes[]} */
    this.staticAttributes = [];
    /** @type {Set<Frame>} */
    this.matches = new Set();
  }

  /**
   * The frame's attributes as the file has them. They are saved before their first change.
   * @param {Frame} frame
   */
  getStaticAttributes({ element, index }) {
    if (this.staticAttributes[index]) return this.staticAttributes[index];
    const [, rect, text] = element.children;
    const [x, y, width, fill] = ["x", "y", "width", "fill"].map((name) => rect.getAttribute(name) ?? "");
    const [labelX, label] = [text.getAttribute("x") ?? "", text.textContent ?? ""];
    return (this.staticAttributes[index] = { x, y, width, fill, labelX, label });
  }

  /** @param {Frame} zoomFrame */
  paintZoom(zoomFrame) {
    const { margin, charWidth } = this.data;
    const fullWidth = this.data.width - 2 * margin;
    const scale = fullWidth / zoomFrame.value;
    for (const frame of this.frames) {
      const { classList, children } = frame.element;
      const isAncestor = frame !== zoomFrame && containsFrame(frame, zoomFrame);
      classList.toggle("parent", isAncestor);
      if (classList.toggle("hide", !isAncestor && !containsFrame(zoomFrame, frame))) continue;
      let { x, width, labelX, label } = this.getStaticAttributes(frame);
      if (zoomFrame.parent && frame.parent) {
        const left = margin + (isAncestor ? 0 : (frame.offset - zoomFrame.offset) * scale);
        const pixels = isAncestor ? fullWidth : frame.value * scale;
        [x, width, labelX] = [left, pixels, left + LABEL_INDENT].map((value) => value.toFixed(2));
        label = fitLabel(frame.name, Math.trunc(pixels / charWidth));
      }
      setAttributes(children[1], { x, width });
      setAttributes(children[2], { x: labelX });
      children[2].textContent = label;
    }
  }

  /** @param {Set<Frame>} matches */
  paintMatches(matches) {
    for (const frame of [...this.matches, ...matches]) {
      const { fill } = this.getStaticAttributes(frame);
      setAttributes(frame.element.children[1], { fill: matches.has(frame) ? MATCH_FILL : fill });
    }
    this.matches = matches;
  }
}
