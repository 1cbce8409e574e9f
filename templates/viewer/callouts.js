// Names the first causes whose frames are too narrow for a label, as src/svg/callouts.cpp does.

import {
  CHARACTER_WIDTH,
  LABEL_PADDING,
  buildLabel,
  computeLabelColumns,
  countColumns,
  fitName,
} from "./labels.js";

/** @typedef {import("./layout.js").Frame} Frame */
/** @typedef {import("./layout.js").Span} Span */
/** @typedef {Span & { row: number }} RowSpan */
/** @typedef {RowSpan & { text: string, frame: Frame, finding: import("./model.js").Finding }} Callout */

const MAX_CALLOUT_COUNT = 5;
const MAX_NAME_COLUMNS = 32;
const MAX_ROW_DISTANCE = 5;
const GAP = 2;

/** @type {(a: RowSpan, b: RowSpan) => boolean} */
const intersects = (a, b) => a.row === b.row && a.x < b.x + b.width && b.x < a.x + a.width;

/**
 * @param {import("./model.js").Model} model
 * @param {import("./layout.js").Layout} layout
 * @param {Span} bounds
 * @param {import("./model.js").Scope} scope
 * @param {import("./amounts.js").AmountFormatter} formatter
 * @returns {Callout[]}
 */
export const placeCallouts = ({ findings }, { frameByBox }, bounds, scope, formatter) => {
  // A cost shift has no box.
  const causes = findings.slice(0, MAX_CALLOUT_COUNT).filter(({ box, func }) => box.func === func);
  /** @type {RowSpan[]} */
  const occupied = causes.flatMap(({ box }) => frameByBox.get(box) ?? []);
  return causes.flatMap((finding) => {
    const frame = frameByBox.get(finding.box);
    if (!frame) return [];
    const { names, briefMark } = buildLabel(frame.boxes, scope, formatter);
    if (countColumns(names[names.length - 1] + briefMark) <= computeLabelColumns(frame.width)) return [];

    const text = `${fitName(names, MAX_NAME_COLUMNS)} ${finding.change}`;
    const width = (countColumns(text) + 2) * CHARACTER_WIDTH + 2 * LABEL_PADDING;
    const maxX = bounds.x + bounds.width - width;
    const alignedX = Math.max(bounds.x, Math.min(frame.x + frame.width / 2 - 2 * LABEL_PADDING, maxX));
    const candidates = [
      { row: frame.row, x: frame.x + frame.width + GAP, width, text: `◂ ${text}` },
      { row: frame.row, x: frame.x - GAP - width, width, text: `${text} ▸` },
    ];
    for (let distance = 1; distance <= MAX_ROW_DISTANCE; distance++)
      candidates.push({ row: frame.row + distance, x: alignedX, width, text: ` ${text}` });
    const chosen = candidates.find(
      (span) => span.x >= bounds.x && span.x <= maxX && !occupied.some((other) => intersects(span, other)),
    );
    if (!chosen) return [];
    occupied.push(chosen);
    return [{ ...chosen, frame, finding }];
  });
};

/**
 * The part of `frame` that is left for its label: at each callout over it, the wider side.
 * @type {(frame: RowSpan, callouts: RowSpan[]) => Span}
 */
export const findLabelSpan = (frame, callouts) =>
  callouts.reduce((span, callout) => {
    if (!intersects(span, callout)) return span;
    const calloutRight = callout.x + callout.width;
    const [leftWidth, rightWidth] = [callout.x - span.x, span.x + span.width - calloutRight];
    return leftWidth >= rightWidth
      ? { row: span.row, x: span.x, width: leftWidth }
      : { row: span.row, x: calloutRight, width: rightWidth };
  }, frame);
