// A frame's figures: a tooltip for the pointer and the keyboard, and a bar for the selected frame.

import { button, html } from "../common/dom.js";
import { computeDelta, formatShare } from "./amounts.js";
import { isChain } from "./labels.js";
import { computeOmittedAmount, getSize } from "./model.js";

/** @typedef {import("./amounts.js").ValuePair} ValuePair */
/** @typedef {import("./explorer.js").Explorer} Explorer */
/** @typedef {import("./layout.js").Frame} Frame */

const POINTER_MARGIN = 14;
const MAX_LISTED_NAMES = 12;

/** @type {(a: ValuePair, b: ValuePair) => boolean} */
const arePairsEqual = (a, b) =>
  computeDelta({ before: a.before, after: b.before }) === 0 &&
  computeDelta({ before: a.after, after: b.after }) === 0;

export class Tooltip {
  /** @param {Explorer} explorer */
  constructor(explorer) {
    this.explorer = explorer;
    this.data = explorer.model.data;
    this.element = html("div", {
      class: "tooltip popup",
      role: "tooltip",
      "aria-live": "polite",
      hidden: true,
    });
  }

  /**
   * @param {string} heading
   * @param {ValuePair} amounts
   * @param {string} verdict
   */
  createRow(heading, amounts, verdict = "") {
    const { formatter } = this.explorer;
    const { total, hasTwoSides } = this.data;
    const shares = [formatShare(amounts.before, total[0]), formatShare(amounts.after, total[1])];
    const cells = hasTwoSides
      ? [...formatter.listFigures(amounts), shares.join(" → ")]
      : [formatter.formatAmount(amounts.after), shares[1]];
    return html(
      "tr",
      {},
      html("th", { scope: "row" }, heading),
      ...cells.map((text) => html("td", {}, text)),
      ...(hasTwoSides ? [html("td", { class: `text ${verdict}` }, verdict)] : []),
    );
  }

  /**
   * Functions are tested and call paths are not, so only a function's rows have a verdict.
   * @param {Frame} frame
   */
  createRows({ boxes }) {
    const [box] = boxes;
    const { func } = box;
    if (box.id === 0 || isChain(boxes)) return [this.createRow("Total", box.total)];
    const isOnlyPath = arePairsEqual(box.total, func.total);
    const functionRows = [
      this.createRow(isOnlyPath ? "Total" : "All paths, total", func.total, func.verdicts.total),
      this.createRow(isOnlyPath ? "Self" : "All paths, self", func.self, func.verdicts.self),
    ];
    if (isOnlyPath) return functionRows;
    const selfRows = boxes.length > 1 ? [] : [this.createRow("This path, self", box.self)];
    return [this.createRow("This path, total", box.total), ...selfRows, ...functionRows];
  }

  /** @param {Frame} frame */
  listNotes({ boxes }) {
    const { formatter } = this.explorer;
    const [box] = boxes;
    const { increase, decrease } = box.shades.total;
    const bands = [increase, -decrease].filter(Boolean).map((delta) => formatter.formatDelta(delta));
    const omitted = box.hasOmittedCallees && formatter.formatTotal(computeOmittedAmount(box, this.data));
    return [
      bands.length > 0 && !this.data.isExact && `Causes in and under this frame: ${bands.join(" and ")}.`,
      box.func.isShift && "Part of a cost shift: the cost changed its name or position, not its size.",
      omitted && `Smaller frames under it, not in this file: ${omitted}.`,
      boxes.length > 1 && `Click to expand ${boxes.length} frames.`,
    ].filter((note) => note !== false);
  }

  /** @param {Frame} frame */
  createHeading({ boxes }) {
    const [{ func }] = boxes;
    if (!isChain(boxes))
      return [
        html("p", { class: "name" }, html("b", {}, func.name)),
        html("p", { class: "muted" }, func.location),
      ];
    const names = boxes.map((box) => this.explorer.abbreviateName(box.func));
    const omittedCount = names.length - MAX_LISTED_NAMES;
    if (omittedCount > 1) names.splice(MAX_LISTED_NAMES / 2, omittedCount, `⋯ ${omittedCount} more`);
    return names.map((name) => html("p", { class: "name" }, name));
  }

  /** @param {Frame} frame */
  render(frame) {
    const headings = this.data.hasTwoSides
      ? ["Before", "After", "Delta", "Change", "Share", ""]
      : ["Amount", "Share"];
    const headingRow = html(
      "tr",
      {},
      ...[this.data.unit.noun.trim(), ...headings].map((text) => html("th", {}, text)),
    );
    this.element.replaceChildren(
      ...this.createHeading(frame),
      html("table", {}, headingRow, ...this.createRows(frame)),
      ...this.listNotes(frame).map((note) => html("p", { class: "muted" }, note)),
    );
  }

  /**
   * Shows the tooltip near `position`, and inside the window.
   * @param {Frame} frame
   * @param {{ clientX: number, clientY: number }} position
   */
  show(frame, { clientX, clientY }) {
    if (frame !== this.frame) this.render(frame);
    /** @type {Frame | undefined} */
    this.frame = frame;
    const { style } = this.element;
    this.element.hidden = false;
    style.left = "0";
    const { width, height } = this.element.getBoundingClientRect();
    const fitsBelow = clientY + POINTER_MARGIN + height < innerHeight;
    style.left = `${Math.max(0, Math.min(clientX + POINTER_MARGIN, innerWidth - width - POINTER_MARGIN))}px`;
    style.top = `${fitsBelow ? clientY + POINTER_MARGIN : Math.max(0, clientY - POINTER_MARGIN - height)}px`;
  }

  hide() {
    this.element.hidden = true;
  }
}

/** The selected frame's figures and actions. On a touch screen it replaces the tooltip. */
export class SelectionBar {
  /** @param {Explorer} explorer */
  constructor(explorer) {
    this.explorer = explorer;
    this.description = html("p", { "aria-live": "polite" });
    this.zoomButton = button({}, () => explorer.activateSelection());
    this.functionButton = button({}, () => explorer.openSelectedFunction(), "Callers and callees");
    this.element = html(
      "div",
      { class: "selection-bar bar", hidden: true },
      this.description,
      html("span", { class: "group" }, this.zoomButton, this.functionButton),
    );
  }

  /** @param {import("./model.js").Box[]} boxes Those of the selected frame. */
  update(boxes) {
    const { formatter, state } = this.explorer;
    this.element.hidden = boxes.length === 0;
    if (boxes.length === 0) return;
    const [box] = boxes;
    const names = [box, ...(isChain(boxes) ? boxes.slice(-1) : [])].map(({ func }) =>
      this.explorer.abbreviateName(func),
    );
    const self =
      boxes.length === 1 && getSize(box.self) > 0 ? `; self ${formatter.formatTotal(box.self)}` : "";
    this.description.replaceChildren(
      html("b", { class: "name" }, names.join(" … ")),
      " ",
      html("span", {}, formatter.describeAmounts(box.total) + self),
    );
    this.zoomButton.textContent = boxes.length > 1 ? `Expand ${boxes.length} frames` : "Zoom";
    this.zoomButton.hidden = boxes.length === 1 && box === state.zoom;
    this.functionButton.hidden = box.id === 0 || isChain(boxes) || box.func === state.func;
  }
}
