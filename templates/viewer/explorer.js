// The viewer of one graph: owns the state, and updates the components when it changes.

import { html } from "../common/dom.js";
import { AmountFormatter } from "./amounts.js";
import { FunctionView } from "./function_view.js";
import { Graph } from "./graph.js";
import { Footer, Header } from "./header.js";
import { ViewHistory, parseState } from "./history.js";
import { Keyboard } from "./keyboard.js";
import { findFocusBox } from "./layout.js";
import { getSize } from "./model.js";
import { createNameAbbreviator } from "./names.js";
import { findMatches, highlightFunction } from "./search.js";
import { FunctionTable } from "./table.js";
import { Toolbar } from "./toolbar.js";
import { SelectionBar, Tooltip } from "./tooltip.js";

/** @typedef {import("./history.js").State} State */
/** @typedef {import("./layout.js").Frame} Frame */
/** @typedef {import("./model.js").Box} Box */
/** @typedef {import("./model.js").ProfileFunction} ProfileFunction */

const CALLEE_ROW_COUNT = 12;
const MOUSE_TOLERANCE = 1;
const TOUCH_TOLERANCE = 16;
/** Expanding a narrower frame would show nothing legible, so a click also zooms to it. */
const MIN_EXPANDED_WIDTH = 120;

/** @type {(index: number, step: number, count: number) => number} */
const stepIndex = (index, step, count) =>
  index < 0 && step < 0 ? count - 1 : (index + step + count) % count;

export class Explorer {
  /**
   * @param {import("./model.js").Model} model
   * @param {boolean} ownsDocument Otherwise the URL and keys outside `element` belong to a host page.
   */
  constructor(model, ownsDocument) {
    this.model = model;
    this.formatter = new AmountFormatter(model.data);
    this.abbreviateName = createNameAbbreviator(model.functions);
    /** Mutated in place, since components hold it. */
    this.state = parseState(model, new URLSearchParams());
    /** @type {import("./search.js").Matches | undefined} */
    this.matches = undefined;
    this.matchIndex = -1;
    this.isEditingQuery = false;
    /** @type {Box | undefined} */
    this.selectedBox = undefined;
    /** @type {FunctionTable | undefined} */
    this.table = undefined;

    this.element = html("div", { class: "flamediff-app", tabindex: -1 });
    this.graph = new Graph(model, this.formatter, this.state);
    this.header = new Header(this);
    this.toolbar = new Toolbar(this);
    this.functionView = new FunctionView(this);
    this.tooltip = new Tooltip(this);
    this.selectionBar = new SelectionBar(this);
    this.footer = new Footer(model.data);
    this.keyboard = new Keyboard(this, ownsDocument ? window : this.element);
    this.element.append(
      this.header.element,
      this.toolbar.element,
      html(
        "div",
        { class: "workspace" },
        html("div", { class: "graph" }, this.graph.element, this.selectionBar.element),
        this.functionView.element,
      ),
      this.footer.element,
      this.tooltip.element,
      this.keyboard.helpDialog,
    );
    this.history = ownsDocument
      ? new ViewHistory(model, (state, scrollTop) => this.restore(state, scrollTop))
      : undefined;
  }

  /**
   * Draws the first view. `element` must be in the document.
   * @param {boolean} showsTable
   */
  start(showsTable) {
    this.listenToPointer();
    if (showsTable) this.footer.element.before((this.table = new FunctionTable(this)).element);
    if (this.history) this.history.restore();
    else this.restore(this.state, undefined);
    const { graph } = this;
    new ResizeObserver(() =>
      graph.element.clientWidth === graph.width ? graph.paintVisibleRows() : this.render(),
    ).observe(graph.element);
  }

  listenToPointer() {
    const { graph, tooltip } = this;
    let isTouch = false;
    graph.canvas.addEventListener("pointerdown", (event) => (isTouch = event.pointerType === "touch"));
    graph.canvas.addEventListener("click", (event) => {
      const { callout, frame } = graph.hitTest(event, isTouch ? TOUCH_TOLERANCE : MOUSE_TOLERANCE);
      if (callout) this.openFinding(this.model.findings.indexOf(callout.finding));
      // A touch screen has no hover, so the first tap only selects.
      else if (isTouch && frame !== this.getSelectedFrame()) this.selectFrame(frame);
      else if (frame) this.activateFrame(frame);
    });
    /** @type {(event: PointerEvent) => void} */
    const onHover = (event) => {
      const isInside = event.type === "pointermove" && event.pointerType !== "touch";
      const { frame } = isInside ? graph.hitTest(event, MOUSE_TOLERANCE) : {};
      if (frame !== tooltip.frame || tooltip.element.hidden)
        graph.outline("hover", frame?.boxes[0].func.boxes ?? []);
      if (frame) tooltip.show(frame, event);
      else tooltip.hide();
    };
    graph.canvas.addEventListener("pointermove", onHover);
    graph.canvas.addEventListener("pointerleave", onHover);
    graph.element.addEventListener("wheel", () => tooltip.hide(), { passive: true });
  }

  /** @param {Partial<State>} changes */
  assignState(changes) {
    const { state } = this;
    const previousQuery = state.query;
    Object.assign(state, changes);
    // Removed code has no width after, and new code has none before.
    while (state.zoom.parent && getSize(state.zoom.total, state.sizeBy) === 0) state.zoom = state.zoom.parent;
    if (state.query !== previousQuery) {
      this.matches = state.query.trim() ? findMatches(this.model, state.query) : undefined;
      this.matchIndex = -1;
    }
  }

  /**
   * @param {(highlighted: Box[]) => void} [scroll] Runs after the layout and before painting.
   */
  render(scroll) {
    const { graph, state } = this;
    this.tooltip.hide();
    this.header.update(state.findingIndex);
    this.toolbar.update();
    this.footer.update(state.sizeBy);
    this.functionView.update(state.func);
    const highlight = this.matches ?? (state.func && highlightFunction(state.func));
    graph.updateLayout(highlight, highlight === this.matches);
    this.renderSelection();
    scroll?.(highlight?.boxes ?? []);
    graph.paintVisibleRows();
  }

  renderSelection() {
    const boxes = this.getSelectedFrame()?.boxes ?? [];
    this.graph.outline("selection", boxes);
    this.selectionBar.update(boxes);
    this.table?.selectRow(this.state.func ?? boxes[0]?.func);
  }

  /** @param {Box | undefined} box */
  scrollToBox(box) {
    const frame = box && this.graph.layout.frameByBox.get(box);
    if (frame) this.graph.scrollToRow(frame.row, CALLEE_ROW_COUNT);
  }

  /**
   * @param {State} state
   * @param {number | undefined} scrollTop
   */
  restore(state, scrollTop) {
    this.assignState(state);
    this.isEditingQuery = false;
    this.matchIndex = -1;
    this.selectedBox = state.zoom.parent && state.zoom;
    this.render(() => {
      if (scrollTop === undefined) this.scrollToBox(state.zoom);
      else this.graph.element.scrollTop = scrollTop;
    });
  }

  /**
   * Applies `changes` as one step of the history.
   * @param {Partial<State>} changes
   * @param {(highlighted: Box[]) => void} [scroll]
   * @param {boolean} isNewStep Otherwise they become part of the previous step.
   */
  update(changes, scroll, isNewStep = true) {
    const viewport = this.graph.element;
    if (isNewStep) this.history?.save(this.state, viewport.scrollTop, false);
    this.isEditingQuery = false;
    this.assignState(changes);
    this.render(scroll);
    this.history?.save(this.state, viewport.scrollTop, isNewStep);
  }

  /**
   * Consecutive edits are one step of the history. Scrolls to a match if none is in the viewport.
   * @param {string} query
   */
  editQuery(query) {
    const { graph } = this;
    /** @type {(matches: Box[]) => void} */
    const scroll = (matches) => {
      const frames = matches.flatMap((box) => graph.layout.frameByBox.get(box) ?? []);
      const isVisible = graph.createRowFilter(0);
      if (this.matches && !frames.some(({ row }) => isVisible(row))) this.scrollToBox(frames[0]?.boxes[0]);
    };
    this.update({ query }, scroll, !this.isEditingQuery);
    this.isEditingQuery = true;
  }

  getSelectedFrame() {
    return this.selectedBox && this.graph.layout.frameByBox.get(this.selectedBox);
  }

  /** @param {Frame | undefined} frame */
  selectFrame(frame) {
    this.selectedBox = frame?.boxes[0];
    this.renderSelection();
    if (frame) this.graph.scrollToRow(frame.row, 1);
  }

  /**
   * The changes that zoom to `box`, and show both sides if it has no width on the current one.
   * @param {Box} box
   * @returns {Partial<State>}
   */
  getZoomChanges(box) {
    return getSize(box.total, this.state.sizeBy) > 0 ? { zoom: box } : { zoom: box, sizeBy: "both" };
  }

  /**
   * An open function view follows the zoom.
   * @param {Box} box
   * @param {Partial<State>} otherChanges
   */
  zoomToBox(box, otherChanges = {}) {
    this.selectedBox = box.parent && box;
    const func = this.state.func && box.parent ? box.func : this.state.func;
    const findingIndex = func === this.state.func ? this.state.findingIndex : -1;
    this.update({ ...this.getZoomChanges(box), func, findingIndex, ...otherChanges }, () =>
      this.scrollToBox(box),
    );
  }

  zoomOut() {
    const parent = this.graph.layout.frameByBox.get(this.state.zoom)?.parent;
    if (parent) this.zoomToBox(parent.boxes[0]);
  }

  /**
   * Expands a collapsed frame, and zooms to any other.
   * @param {Frame} frame
   */
  activateFrame({ boxes, width }) {
    const [box] = boxes;
    const expandedChains = [...this.state.expandedChains, box.chainHead ?? box];
    if (boxes.length === 1) this.zoomToBox(box);
    else if (width < MIN_EXPANDED_WIDTH) this.zoomToBox(box, { expandedChains });
    else this.update({ expandedChains });
  }

  activateSelection() {
    const frame = this.getSelectedFrame();
    if (frame) this.activateFrame(frame);
  }

  /** Collapses every chain, or expands them all if they are collapsed already. */
  toggleChains() {
    const { collapsesChains, expandedChains } = this.state;
    this.update({ collapsesChains: !collapsesChains || expandedChains.length > 0, expandedChains: [] });
  }

  toggleTable() {
    this.table ??= new FunctionTable(this);
    if (this.table.element.isConnected) this.table.element.remove();
    else this.footer.element.before(this.table.element);
    this.toolbar.update();
  }

  /**
   * Opens the function view, and shows the part of the graph that holds most of `func`.
   * @param {ProfileFunction} func
   * @param {number} findingIndex
   */
  openFunction(func, findingIndex = this.model.findings.findIndex((finding) => finding.func === func)) {
    const zoom = findFocusBox(this.model, func);
    const sizeBy = getSize(func.total, this.state.sizeBy) > 0 ? this.state.sizeBy : "both";
    this.selectedBox = undefined;
    const scroll = () => {
      const frame = this.graph.layout.frameByBox.get(highlightFunction(func).boxes[0] ?? zoom);
      this.graph.scrollToRow(0, 0);
      if (frame) this.graph.scrollToRow(frame.row, zoom.func === func ? CALLEE_ROW_COUNT : 2);
    };
    this.update({ zoom, sizeBy, func, findingIndex }, scroll);
  }

  openSelectedFunction() {
    if (this.selectedBox?.parent) this.update({ func: this.selectedBox.func, findingIndex: -1 });
  }

  closeFunction() {
    this.update({ func: undefined });
  }

  /** @param {number} index */
  openFinding(index) {
    this.openFunction(this.model.findings[index].func, index);
  }

  /** @param {number} step */
  stepFindings(step) {
    const { length } = this.model.findings;
    if (length > 0) this.openFinding(stepIndex(this.state.findingIndex, step, length));
  }

  /** @param {number} step */
  stepMatches(step) {
    const boxes = this.matches?.boxes ?? [];
    if (boxes.length === 0) return;
    this.matchIndex = stepIndex(this.matchIndex, step, boxes.length);
    this.zoomToBox(boxes[this.matchIndex]);
  }

  /** Clears the search, or else closes the function view, or else resets the zoom. */
  dismiss() {
    if (this.state.query) this.update({ query: "" });
    else if (this.state.func) this.closeFunction();
    else this.zoomToBox(this.model.boxes[0]);
  }
}
