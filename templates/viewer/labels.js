// Fits labels to frames, with the same results as src/svg/labels.cpp.

/** @typedef {import("./model.js").Box} Box */

/**
 * The parts of a label. Each mark follows the name, so that colour is not the only signal.
 * @typedef {{ names: string[], fullMark: string, briefMark: string, symbol: string }} Label
 */

export const CHARACTER_WIDTH = 7.23;
export const LABEL_PADDING = 4;
const MIN_NAME_COLUMNS = 3;
/** A band that is narrower than this fraction of the other gets no arrow. */
const MIN_BAND_RATIO = 0.25;

/** @type {(character: string) => number} */
const getCharacterColumns = (character) =>
  /[\u2e80-\ud7ff\uf900-\uff60\u{1f000}-\u{10ffff}]/u.test(character) ? 2 : 1;

/** @type {(text: string) => number} */
export const countColumns = (text) =>
  /[\u2e80-\uffff]/.test(text)
    ? [...text].reduce((sum, character) => sum + getCharacterColumns(character), 0)
    : text.length;

/** @type {(width: number) => number} */
export const computeLabelColumns = (width) =>
  Math.floor(Math.max(0, (width - 2 * LABEL_PADDING) / CHARACTER_WIDTH + 1e-6));

/**
 * The first of `names` that fits, or else the last one truncated.
 * @type {(names: string[], maxColumns: number) => string}
 */
export const fitName = (names, maxColumns) => {
  const fitting = names.find((name) => countColumns(name) <= maxColumns);
  if (fitting !== undefined) return fitting;
  let columnCount = 1;
  const characters = [...names[names.length - 1]];
  return `${characters.filter((character) => (columnCount += getCharacterColumns(character)) <= maxColumns).join("")}…`;
};

/**
 * Whether `boxes` is more than a single box, or than recursion that is direct or passes through one
 * other frame at a time.
 * @type {(boxes: Box[]) => boolean}
 */
export const isChain = (boxes) =>
  boxes.some((box, index) => box.func !== boxes[0].func && boxes[index + 1]?.func !== boxes[0].func);

/** @type {(boxes: Box[]) => string[]} */
const listChainNames = (boxes) => {
  const [first, last] = [boxes[0], boxes[boxes.length - 1]].map((box) => box.func.shortNames);
  const count = `⋯ ${boxes.length}`;
  return [
    `${count} frames: ${first[0]} … ${last[0]}`,
    `${count} frames: ${first.at(-1)} … ${last.at(-1)}`,
    `${count} … ${last.at(-1)}`,
    `${count} frames`,
    count,
    "⋯",
  ];
};

/**
 * The label of the frame that displays `boxes`.
 * @type {(boxes: Box[], scope: import("./model.js").Scope, formatter: import("./amounts.js").AmountFormatter) => Label}
 */
export const buildLabel = (boxes, scope, formatter) => {
  const [head] = boxes;
  const { increase, decrease, tint } = head.shades[scope];
  const arrows =
    (increase > MIN_BAND_RATIO * decrease || tint > 0 ? "▲" : "") +
    (decrease > MIN_BAND_RATIO * increase || tint < 0 ? "▼" : "");
  const symbol = arrows || (head.func.isShift ? "↔" : "");
  const isCountPartial = boxes[boxes.length - 1].hasOmittedRecursion;
  const depth = isChain(boxes) ? 1 : boxes.filter((box) => box.func === head.func).length;
  const count = depth > 1 ? ` ×${depth}${isCountPartial ? "+" : ""}` : "";
  const briefMark = count + (symbol && ` ${symbol}`);
  return {
    names: isChain(boxes) ? listChainNames(boxes) : head.func.shortNames,
    fullMark: tint === 0 ? briefMark : `${count} ${formatter.formatChange(head[scope])}`,
    briefMark,
    symbol,
  };
};

/** @type {(label: Label, maxColumns: number) => string} */
export const fitLabel = ({ names, fullMark, briefMark, symbol }, maxColumns) => {
  const fitting = names.find((name) => countColumns(name) + fullMark.length <= maxColumns);
  if (fitting !== undefined) return fitting + fullMark;
  if (maxColumns >= MIN_NAME_COLUMNS + briefMark.length)
    return fitName(names, maxColumns - briefMark.length) + briefMark;
  return maxColumns >= symbol.length ? symbol : "";
};
