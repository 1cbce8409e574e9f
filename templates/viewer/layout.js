// Computes the frames of a view. For the initial view the result equals that of src/layout/.

import { filterOutermost, getSize } from "./model.js";

/** @typedef {import("./model.js").Box} Box */
/** @typedef {import("./model.js").Model} Model */

/**
 * @typedef {object} View
 * @property {Box} zoom
 * @property {import("./model.js").SizeBy} sizeBy
 * @property {import("./model.js").Scope} colorBy
 * @property {boolean} hidesUnchanged
 * @property {boolean} collapsesChains
 * @property {Box[]} expandedChains The first box of each.
 */

/** @typedef {{ x: number, width: number }} Span */

/**
 * One rectangle of the graph.
 * @typedef {object} Frame
 * @property {Box[]} boxes One box, or those of a collapsed chain.
 * @property {Frame | undefined} parent
 * @property {number} row
 * @property {number} x
 * @property {number} width
 * @property {boolean} isAncestor Of the zoomed frame.
 * @property {Span} increase
 * @property {Span} decrease
 */

/**
 * @typedef {object} Layout
 * @property {Frame[][]} rows Each from left to right.
 * @property {Map<Box, Frame>} frameByBox
 * @property {number} scale In pixels per amount.
 */

const MAX_BOX_COUNT = 2500;
const MAX_REQUIRED_BOX_COUNT = 300;
const MIN_BOX_WIDTH = 0.2;
const BAND_WEIGHT = 4;
const FOCUS_SHARE = 0.8;
const NO_SPAN = { x: 0, width: 0 };

/**
 * A predicate for the boxes to draw: initially those of the static picture, otherwise the widest.
 * @type {(model: Model, view: View, scale: number) => (box: Box) => boolean}
 */
const createBoxFilter = ({ data, boxes }, view, scale) => {
  if (view.zoom.id === 0 && view.sizeBy === data.sizeBy && !view.hidesUnchanged) return (box) => box.isDrawn;
  /** @type {(box: Box) => number} */
  const getWeight = (box) => {
    const size = view.hidesUnchanged && !box.hasChanged ? 0 : getSize(box.total, view.sizeBy);
    const { increase, decrease } = box.shades.total;
    return size > 0 && !data.isExact ? Math.max(size, BAND_WEIGHT * (increase + decrease)) : size;
  };
  const weights = Float64Array.from(boxes.slice(view.zoom.id, view.zoom.endId), getWeight).sort();
  const minWeight = Math.max(MIN_BOX_WIDTH / scale, weights.at(-MAX_BOX_COUNT) ?? 0);
  let remainingTies = MAX_BOX_COUNT;
  return (box) => getWeight(box) > minWeight || (getWeight(box) === minWeight && remainingTies-- > 0);
};

/**
 * The first of `boxes` inside the zoom that the view can draw, and their ancestors.
 * @type {(boxes: Box[], view: View) => Set<Box>}
 */
const collectPaths = (boxes, { zoom, sizeBy, hidesUnchanged }) => {
  const paths = new Set();
  const drawable = boxes.filter(
    (box) =>
      box.id > zoom.id &&
      box.id < zoom.endId &&
      getSize(box.total, sizeBy) > 0 &&
      (box.hasChanged || !hidesUnchanged),
  );
  for (const box of drawable.slice(0, MAX_REQUIRED_BOX_COUNT)) {
    /** @type {Box | undefined} */
    let ancestor = box;
    for (; ancestor && !paths.has(ancestor); ancestor = ancestor.parent) paths.add(ancestor);
  }
  return paths;
};

/**
 * The boxes that share a frame with `head`, starting with it.
 * @type {(head: Box, view: View) => Box[]}
 */
const listChainBoxes = (head, view) => {
  const chainHead = head.chainHead ?? head;
  if (!view.collapsesChains || view.zoom.chainHead === chainHead || view.expandedChains.includes(chainHead))
    return [head];
  /** @type {(box: Box) => boolean} */
  const hasSelfColor = ({ shades: { self } }) =>
    view.colorBy === "self" && (self.tint !== 0 || self.increase + self.decrease > 0);
  const boxes = [head];
  if (hasSelfColor(head)) return boxes;
  for (let next = head.chainNext; next && !hasSelfColor(next); next = next.chainNext) boxes.push(next);
  return boxes;
};

/**
 * Aligns each band with the widest one among the frame's children, so that a continuous column
 * leads to a cause. `frames` is in depth-first order.
 * @type {(frames: Frame[], view: View, scale: number) => void}
 */
const placeBands = (frames, view, scale) => {
  /** @type {({ increase?: Span, decrease?: Span } | undefined)[]} */
  const widestByRow = [];
  for (const frame of frames.toReversed()) {
    const shade = frame.boxes[0].shades[view.colorBy];
    const anchor = widestByRow[frame.row + 1];
    widestByRow[frame.row + 1] = undefined;
    if (frame.isAncestor || shade.increase + shade.decrease === 0) continue;
    const right = frame.x + frame.width;
    const increase = Math.min(shade.increase * scale, frame.width);
    const decrease = Math.min(shade.decrease * scale, frame.width - increase);
    const increaseX = Math.max(frame.x, Math.min(anchor?.increase?.x ?? 0, right - increase - decrease));
    const decreaseRight = anchor?.decrease ? anchor.decrease.x + anchor.decrease.width : right;
    frame.increase = { x: increaseX, width: increase };
    frame.decrease = { x: Math.max(increaseX + increase, decreaseRight - decrease), width: decrease };
    if (view.colorBy === "self") continue;
    const widest = (widestByRow[frame.row] ??= {});
    if (increase > 0 && increase >= (widest.increase?.width ?? 0) * (1 - 1e-9))
      widest.increase = frame.increase;
    if (decrease > (widest.decrease?.width ?? 0) * (1 + 1e-9)) widest.decrease = frame.decrease;
  }
};

/**
 * Lays out `view` across `span`, which the zoomed frame and its ancestors fill. `highlighted`,
 * widest first, is drawn however narrow.
 * @type {(model: Model, view: View, span: Span, highlighted: Box[]) => Layout}
 */
export const computeLayout = (model, view, span, highlighted) => {
  const scale = span.width / (getSize(view.zoom.total, view.sizeBy) || 1);
  const isSelected = createBoxFilter(model, view, scale);
  const requiredBoxes = collectPaths(highlighted, view);
  /** @type {(box: Box) => number} */
  const getWidth = (box) => getSize(box.total, view.sizeBy) * scale;

  /** @type {Layout} */
  const layout = { rows: [], frameByBox: new Map(), scale };
  /** @type {Frame[]} */
  const frames = [];
  const pending = [{ box: model.boxes[0], ...span }];
  for (let entry; (entry = pending.pop());) {
    const { box, x, width } = entry;
    const isAncestor = box.id < view.zoom.id;
    if (!layout.frameByBox.has(box)) {
      const parent = box.parent && layout.frameByBox.get(box.parent);
      const row = parent ? parent.row + 1 : 0;
      // An ancestor's chain ends where the path to the zoomed box leaves it.
      const boxes = listChainBoxes(box, view).filter(
        ({ id, endId }) => !isAncestor || (id < view.zoom.id && view.zoom.id < endId),
      );
      const frame = { boxes, parent, row, x, width, isAncestor, increase: NO_SPAN, decrease: NO_SPAN };
      for (const member of boxes) layout.frameByBox.set(member, frame);
      (layout.rows[row] ??= []).push(frame);
      frames.push(frame);
    }
    if (isAncestor) {
      const next = box.children.find((child) => view.zoom.id < child.endId);
      if (next) pending.push({ box: next, ...span });
      continue;
    }
    let left = x;
    let right = box.children.reduce(
      (edge, child) => edge - (child.isRightAligned ? getWidth(child) : 0),
      x + width,
    );
    const entries = box.children.map((child) => {
      const childEntry = { box: child, x: child.isRightAligned ? right : left, width: getWidth(child) };
      if (child.isRightAligned) right += childEntry.width;
      else left += childEntry.width;
      return childEntry;
    });
    for (const child of entries.reverse())
      if (isSelected(child.box) || requiredBoxes.has(child.box)) pending.push(child);
  }
  placeBands(frames, view, scale);
  return layout;
};

/**
 * The deepest box that contains most of `func`: its own if one call path dominates, else a caller.
 * @type {(model: Model, func: import("./model.js").ProfileFunction) => Box}
 */
export const findFocusBox = ({ boxes }, func) => {
  const sizeById = new Float64Array(boxes.length);
  for (const box of filterOutermost(func.boxes)) sizeById[box.id] = getSize(box.total);
  for (const { id, parent } of boxes.toReversed()) if (parent) sizeById[parent.id] += sizeById[id];
  /** @type {(box: Box) => boolean} */
  const containsMost = (box) => sizeById[box.id] >= FOCUS_SHARE * getSize(func.total);
  let focus = boxes[0];
  for (let next; focus.func !== func && (next = focus.children.find(containsMost));) focus = next;
  return focus.func === func ? focus : (focus.chainHead ?? focus);
};
