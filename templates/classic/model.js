// Decodes the data that src/compat/classic_svg.cpp writes, and computes search results.

import { compileQuery } from "../common/query.js";

/**
 * @typedef {object} Data
 * @property {number} width
 * @property {number} margin
 * @property {number} fontSize
 * @property {number} charWidth
 * @property {string} nameType
 * @property {string} countName
 * @property {(0 | [number, number, number, number?, string?])[]} frames One for each child of
 *   `#frames`: depth, offset, value, omitted value and, if its tooltip is custom, its name. 0 is a
 *   callee with the previous frame's offset and value.
 */

/**
 * @typedef {object} Frame
 * @property {Element} element
 * @property {number} index In depth-first order.
 * @property {number} end Its descendants have the indices between `index` and `end`.
 * @property {Frame | undefined} parent
 * @property {string} name
 * @property {string | undefined} customTooltip
 * @property {number} offset The value between the graph's left edge and its own.
 * @property {number} value
 * @property {number} omittedValue Of the callees that `--minwidth` omitted.
 */

/** @type {(element: Element) => string} */
export const getTooltip = (element) => element.firstElementChild?.textContent ?? "";

/** @type {(data: Data, elements: Element[]) => Frame[]} */
export const decodeFrames = (data, elements) => {
  /** @type {Frame[]} */
  const path = [];
  return data.frames.map((fields, index) => {
    const previous = path[path.length - 1];
    const [depth, offset, value, omittedValue = 0, name] = fields || [
      path.length,
      previous.offset,
      previous.value,
    ];
    for (const finished of path.splice(depth)) finished.end = index;
    const tooltip = getTooltip(elements[index]);
    const nameLength = tooltip.lastIndexOf(" (", tooltip.lastIndexOf(` ${data.countName}, `) - 1);
    const frame = {
      element: elements[index],
      index,
      end: elements.length,
      parent: path.at(-1),
      name: name ?? tooltip.slice(0, nameLength),
      customTooltip: name === undefined ? undefined : tooltip,
      offset,
      value,
      omittedValue,
    };
    path.push(frame);
    return frame;
  });
};

/** @type {(outer: Frame, inner: Frame) => boolean} */
export const containsFrame = (outer, inner) => outer.index <= inner.index && inner.index < outer.end;

/** @type {(frames: Frame[], query: string, ignoreCase: boolean) => Set<Frame>} */
export const findMatches = (frames, query, ignoreCase) => {
  const patterns = query ? compileQuery(query, ignoreCase) : [];
  /** @type {(text: string | undefined) => boolean} */
  const isMatch = (text) => text !== undefined && patterns.some((pattern) => pattern.test(text));
  return new Set(
    frames.filter((frame) => frame.parent && (isMatch(frame.name) || isMatch(frame.customTooltip))),
  );
};

/**
 * The share of `zoomFrame` that is in `matches`, where nested matches count once. It is marked as a
 * lower bound if omitted frames could change the printed figure.
 * @type {(frames: Frame[], matches: Set<Frame>, zoomFrame: Frame) => string}
 */
export const formatMatchedShare = (frames, matches, zoomFrame) => {
  let matchedValue = 0;
  let omittedValue = 0;
  for (let index = 0; index < zoomFrame.end;) {
    const frame = frames[index];
    const isInside = containsFrame(zoomFrame, frame);
    const isVisible = isInside || containsFrame(frame, zoomFrame);
    if (isVisible && matches.has(frame)) matchedValue += Math.min(frame.value, zoomFrame.value);
    else if (isInside) omittedValue += frame.omittedValue;
    index = isVisible && !matches.has(frame) ? index + 1 : frame.end;
  }
  const [lower, upper] = [matchedValue, matchedValue + omittedValue].map((value) =>
    ((100 * value) / zoomFrame.value).toFixed(1).replace("100.0", "100"),
  );
  return `Matched: ${lower}%${lower === upper ? "" : " or more"}`;
};
