// The scrolling graph: draws a layout with the dimensions of src/svg/picture.cpp, and maps
// pointer positions to frames. Only rows near the viewport have elements, which keeps a zoom fast.

import { html, setAttributes, svg } from "../common/dom.js";
import { findLabelSpan, placeCallouts } from "./callouts.js";
import { LABEL_PADDING, buildLabel, computeLabelColumns, fitLabel, fitName, isChain } from "./labels.js";
import { computeLayout } from "./layout.js";
import { computeOmittedAmount, getSize, sumPairs } from "./model.js";

/** @typedef {import("./callouts.js").Callout} Callout */
/** @typedef {import("./layout.js").Frame} Frame */
/** @typedef {import("./layout.js").Span} Span */
/** @typedef {import("./model.js").ProfileFunction} ProfileFunction */

const ROW_HEIGHT = 19;
const TOUCH_ROW_HEIGHT = 28;
const TOP_PADDING = 4;
const OVERSCAN_ROW_COUNT = 6;
/** Narrower frames have no gap between them, and share one path for each row and colour. */
const MIN_ELEMENT_WIDTH = 4;
const MIN_BAND_WIDTH = 1;
const MIN_MATCH_WIDTH = 2;
const MIN_PLACEHOLDER_WIDTH = 24;
const MATCH_BAND_HEIGHT = 4;

/** @type {(name: string) => string} */
export const getThemeColor = (name) => `var(--${name})`;

export class Graph {
  /**
   * @param {import("./model.js").Model} model
   * @param {import("./amounts.js").AmountFormatter} formatter
   * @param {import("./layout.js").View} view
   */
  constructor(model, formatter, view) {
    this.model = model;
    this.formatter = formatter;
    this.view = view;
    this.rowHeight = matchMedia("(pointer: coarse)").matches ? TOUCH_ROW_HEIGHT : ROW_HEIGHT;
    this.rowCount = 0;
    this.width = 0;
    /** @type {import("./layout.js").Layout} */
    this.layout = { rows: [], frameByBox: new Map(), scale: 0 };
    /** @type {Callout[]} */
    this.callouts = [];
    /** @type {Set<ProfileFunction>} */
    this.highlighted = new Set();
    this.fillsMatches = false;
    /** @type {Set<number>} */
    this.paintedRows = new Set();
    this.frameGroup = svg("g", { class: "frames" });
    this.calloutGroup = svg("g", { class: "callouts" });
    this.outlines = {
      hover: svg("path", { class: "hover" }),
      selection: svg("path", { class: "selection" }),
    };
    this.canvas = svg("svg", {}, this.frameGroup, ...Object.values(this.outlines), this.calloutGroup);
    this.element = html(
      "div",
      { class: "viewport", tabindex: 0, role: "group", "aria-label": "Flame graph. Press ? for keys." },
      this.canvas,
    );
    this.element.addEventListener("scroll", () => this.paintVisibleRows());
  }

  /**
   * Computes the layout, and discards the elements. `paintVisibleRows` must follow.
   * @param {import("./search.js").Highlight | undefined} matches The frames to highlight.
   * @param {boolean} fillsMatches Otherwise wide ones keep their colours, and get an outline.
   */
  updateLayout(matches, fillsMatches) {
    const { model, view } = this;
    this.frameGroup.replaceChildren();
    this.paintedRows.clear();
    this.width = this.element.clientWidth;
    const padding = parseFloat(getComputedStyle(this.element).getPropertyValue("--gutter")) || 0;
    const bounds = { x: padding, width: Math.max(1, this.width - 2 * padding) };
    this.highlighted = matches?.functions ?? new Set();
    this.fillsMatches = fillsMatches;
    this.layout = computeLayout(model, view, bounds, matches?.boxes ?? []);
    this.callouts = placeCallouts(model, this.layout, bounds, view.colorBy, this.formatter).filter(
      ({ finding }) => !matches || matches.functions.has(finding.func),
    );
    this.rowCount = Math.max(this.layout.rows.length, ...this.callouts.map(({ row }) => row)) + 1;
    setAttributes(this.canvas, {
      width: this.width,
      height: this.rowCount * this.rowHeight + 2 * TOP_PADDING,
    });
    this.calloutGroup.replaceChildren(...this.callouts.map((callout) => this.createCallout(callout)));
    this.outline("hover", []);
  }

  /**
   * Converts a row to its position from the top, or back.
   * @param {number} row
   */
  orientRow(row) {
    return this.model.data.isRootOnTop ? row : this.rowCount - 1 - row;
  }

  /** @param {number} row */
  getRowY(row) {
    return TOP_PADDING + this.rowHeight * this.orientRow(row);
  }

  /**
   * @param {Span} span
   * @param {number} row
   */
  formatRectanglePath({ x, width }, row) {
    return `M${x.toFixed(2)} ${this.getRowY(row)}h${width.toFixed(2)}v${this.rowHeight - 1}h${(-width).toFixed(2)}z`;
  }

  /**
   * @param {Span} span
   * @param {number} row
   * @param {string} text
   */
  createText({ x }, row, text) {
    return svg("text", { x: x + LABEL_PADDING, y: this.getRowY(row) + (this.rowHeight + 7) / 2 }, text);
  }

  /** @param {Callout} callout */
  createCallout(callout) {
    const { frame, row } = callout;
    const leaderTop = Math.min(this.getRowY(row), this.getRowY(frame.row)) + this.rowHeight - 1;
    const leaderLength = (row - frame.row - 1) * this.rowHeight + 1;
    const leader = row > frame.row ? `M${frame.x + frame.width / 2} ${leaderTop}v${leaderLength}` : "";
    return svg(
      "g",
      { class: `callout ${callout.finding.kind}` },
      svg("path", { class: "outline", d: this.formatRectanglePath(frame, frame.row) + leader }),
      svg("rect", {
        x: callout.x,
        y: this.getRowY(row),
        width: callout.width,
        height: this.rowHeight - 1,
        rx: 4,
      }),
      this.createText(callout, row, callout.text),
    );
  }

  /** @param {Frame} frame */
  isHighlighted(frame) {
    return frame.boxes.some((box) => this.highlighted.has(box.func));
  }

  /** @param {Frame} frame */
  getFillName(frame) {
    const [{ func, shades }] = frame.boxes;
    const tint = frame.isAncestor ? 0 : shades[this.view.colorBy].tint;
    if (this.fillsMatches && this.isHighlighted(frame)) return "match";
    if (tint !== 0) return `${tint > 0 ? "increase" : "decrease"}-${Math.abs(tint)}`;
    if (isChain(frame.boxes)) return "chain";
    if (func.isShift) return "shift";
    return this.model.data.hasTwoSides || func.index === 0 ? "neutral" : `warm-${func.colorIndex}`;
  }

  /**
   * The frame's visible bands, each with the name of its colour.
   * @param {Frame} frame
   */
  listBands(frame) {
    return /** @type {const} */ (["decrease", "increase"]).flatMap((name) => {
      const band = frame[name];
      if (band.width <= 0 || band.width < 0.1 * Math.min(1, frame.width)) return [];
      const width = Math.min(Math.max(band.width, MIN_BAND_WIDTH), frame.width);
      return [{ name, x: Math.min(band.x, frame.x + frame.width - width), width }];
    });
  }

  /** @param {Frame} frame */
  createFrame(frame) {
    const { x, row, boxes } = frame;
    const isMatch = this.fillsMatches && this.isHighlighted(frame);
    const [y, height] = [this.getRowY(row), this.rowHeight - 1];
    const right = x + frame.width - 1;
    const element = svg(
      "g",
      { class: isMatch ? "frame match" : "frame", "aria-label": boxes[0].func.name },
      svg("rect", { x, y, width: right - x, height, fill: getThemeColor(this.getFillName(frame)) }),
    );
    // On a match the bands shrink to a strip, so that both remain visible.
    const bandExtent = isMatch
      ? { y: y + height - MATCH_BAND_HEIGHT, height: MATCH_BAND_HEIGHT }
      : { y, height };
    for (const band of this.listBands(frame)) {
      const width = Math.min(band.width, right - x);
      const fill = getThemeColor(band.name);
      element.append(svg("rect", { x: Math.min(band.x, right - width), width, ...bandExtent, fill }));
    }
    if (!isMatch && this.isHighlighted(frame))
      element.append(
        svg("rect", { class: "current", x: x + 1, y: y + 1, width: right - x - 2, height: height - 2 }),
      );
    const span = findLabelSpan(frame, this.callouts);
    const columnCount = computeLabelColumns(span.width);
    const text =
      columnCount > 0 && fitLabel(buildLabel(boxes, this.view.colorBy, this.formatter), columnCount);
    if (text) element.append(this.createText(span, row, text));
    return element;
  }

  /**
   * A dashed outline under `frame` for the callees that are not in the file.
   * @param {Frame} frame
   */
  createPlaceholder({ boxes, x, row, isAncestor }) {
    const [box] = boxes;
    if (!box.hasOmittedCallees || boxes.length > 1 || isAncestor || this.view.zoom.id === 0) return [];
    /** @type {(amounts: import("./amounts.js").ValuePair) => number} */
    const getWidth = (amounts) => getSize(amounts, this.view.sizeBy) * this.layout.scale;
    const width = getWidth(computeOmittedAmount(box, this.model.data)) - 2;
    if (width < MIN_PLACEHOLDER_WIDTH) return [];
    const leftChildren = box.children.filter((child) => !child.isRightAligned);
    const span = { x: x + getWidth(sumPairs(leftChildren.map((child) => child.total))) + 0.5, width };
    const labelSpan = findLabelSpan({ ...span, row: row + 1 }, this.callouts);
    const names = ["smaller frames, not in this file", "smaller frames", "…"];
    const text = fitName(names, Math.max(1, computeLabelColumns(labelSpan.width)));
    const outline = svg("path", { d: this.formatRectanglePath(span, row + 1) });
    return [svg("g", { class: "placeholder" }, outline, this.createText(labelSpan, row + 1, text))];
  }

  /** @param {number} row */
  paintRow(row) {
    const group = svg("g");
    /** In painting order, after the fills. @type {Record<string, string>} */
    const overlays = { decrease: "", increase: "", match: "" };
    /** @type {Record<string, string>} */
    const fills = {};
    for (const frame of this.layout.rows[row]) {
      if (frame.width >= MIN_ELEMENT_WIDTH) {
        group.append(this.createFrame(frame), ...this.createPlaceholder(frame));
      } else if (this.isHighlighted(frame)) {
        overlays.match += this.formatRectanglePath(
          { x: frame.x, width: Math.max(frame.width, MIN_MATCH_WIDTH) },
          row,
        );
      } else {
        const name = this.getFillName(frame);
        fills[name] = (fills[name] ?? "") + this.formatRectanglePath(frame, row);
        for (const band of this.listBands(frame)) overlays[band.name] += this.formatRectanglePath(band, row);
      }
    }
    for (const [name, d] of Object.entries({ ...fills, ...overlays }))
      if (d) group.append(svg("path", { class: name, d, fill: getThemeColor(name) }));
    this.frameGroup.append(group);
  }

  /**
   * Whether `row` is in the viewport, or at most `margin` rows outside it.
   * @param {number} margin
   */
  createRowFilter(margin) {
    const top = this.element.scrollTop - margin * this.rowHeight;
    const bottom = top + this.element.clientHeight + (2 * margin - 1) * this.rowHeight;
    return (/** @type {number} */ row) => this.getRowY(row) >= top && this.getRowY(row) <= bottom;
  }

  paintVisibleRows() {
    const isVisible = this.createRowFilter(OVERSCAN_ROW_COUNT);
    for (const row of this.layout.rows.keys()) {
      if (!isVisible(row) || this.paintedRows.has(row)) continue;
      this.paintedRows.add(row);
      this.paintRow(row);
    }
  }

  /**
   * @param {"hover" | "selection"} kind
   * @param {import("./model.js").Box[]} boxes
   */
  outline(kind, boxes) {
    const frames = new Set(boxes.flatMap((box) => this.layout.frameByBox.get(box) ?? []));
    const d = [...frames].map((frame) => this.formatRectanglePath(frame, frame.row)).join("");
    setAttributes(this.outlines[kind], { d: d || undefined });
  }

  /**
   * Scrolls by the minimum that shows `row`, two rows of callers and `calleeRowCount` of callees.
   * @param {number} row
   * @param {number} calleeRowCount
   */
  scrollToRow(row, calleeRowCount) {
    const { clientHeight, scrollTop } = this.element;
    const margins = [3 * this.rowHeight, Math.min(calleeRowCount * this.rowHeight, clientHeight * 0.6)];
    const [above, below] = this.model.data.isRootOnTop ? margins : margins.reverse();
    const top = this.getRowY(row) - scrollTop;
    this.element.scrollTop +=
      Math.max(0, top + this.rowHeight + below - clientHeight) - Math.max(0, above - top);
  }

  /**
   * The callout under the pointer, or else the nearest frame within `tolerance` pixels in its row.
   * @param {MouseEvent} event
   * @param {number} tolerance
   * @returns {{ callout?: Callout, frame?: Frame }}
   */
  hitTest({ clientX, clientY }, tolerance) {
    const { left, top } = this.canvas.getBoundingClientRect();
    const row = this.orientRow(Math.floor((clientY - top - TOP_PADDING) / this.rowHeight));
    /** @type {(span: Span) => number} */
    const getDistance = ({ x, width }) => Math.max(0, x - (clientX - left), clientX - left - x - width);
    const callout = this.callouts.find((candidate) => candidate.row === row && getDistance(candidate) === 0);
    if (callout) return { callout, frame: callout.frame };
    const nearby = (this.layout.rows[row] ?? []).filter((frame) => getDistance(frame) <= tolerance);
    return { frame: nearby.sort((a, b) => getDistance(a) - getDistance(b))[0] };
  }

  /**
   * The bottom left corner of `frame` in window coordinates.
   * @param {Frame} frame
   */
  getClientPosition(frame) {
    const { left, top } = this.canvas.getBoundingClientRect();
    return { clientX: left + frame.x, clientY: top + this.getRowY(frame.row) + this.rowHeight / 2 };
  }
}
