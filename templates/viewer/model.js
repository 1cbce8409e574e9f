// Decodes the JSON that src/svg/viewer_data.cpp writes.

/** @typedef {import("./amounts.js").ValuePair} ValuePair */
/** @typedef {"both" | "before" | "after"} SizeBy */
/** @typedef {"total" | "self"} Scope */

/**
 * How a change is coloured. `increase` and `decrease` are the amounts of the two bands, and `tint`
 * is from -3 to 3.
 * @typedef {{ increase: number, decrease: number, tint: number }} Shade
 */

/**
 * @typedef {object} Data
 * @property {boolean} isRootOnTop
 * @property {boolean} isReversed
 * @property {boolean} isElided Unchanged frames are omitted.
 * @property {boolean} isExact
 * @property {boolean} hasTwoSides
 * @property {boolean} hasCut A zero amount is below a reporting threshold, not absent.
 * @property {boolean} hasEveryFunction
 * @property {boolean} hasEveryCall
 * @property {boolean} collapsesChains
 * @property {SizeBy} sizeBy
 * @property {Scope} colorBy
 * @property {[number, number]} total Before and after.
 * @property {import("./amounts.js").Unit} unit
 * @property {[role: string, text: string][]} paragraphs Of the header.
 * @property {[color: string, text: string][]} legend
 * @property {(FindingText & { function: number, box: number })[]} findings
 * @property {number[][]} boxes See `decodeBoxes`.
 * @property {[name: string, ...any[]][]} functions See `decodeFunctions`.
 * @property {[prefix: string, suffix: string, location: string, url?: string][]} places
 * @property {number[][]} calls See `decodeCalls`.
 * @property {[functionIndex: number, isAfter: number, line: number, amount: number][]} lines The
 *   hottest by self cost, largest first.
 */

/**
 * @typedef {object} ProfileFunction
 * @property {number} index 0 for the root.
 * @property {string} text The whole frame, as in a folded stack.
 * @property {string} name
 * @property {string} location
 * @property {string} url Of its source, with `{line}` unexpanded; empty if there is none.
 * @property {number} definitionLine 0 if it is unknown.
 * @property {string[]} shortNames Labels, from the longest to the shortest.
 * @property {ValuePair} self
 * @property {ValuePair} total
 * @property {Record<Scope, string>} verdicts
 * @property {number} colorIndex For a single profile.
 * @property {boolean} isShift Part of a cost shift.
 * @property {Box[]} boxes In depth-first order.
 * @property {Call[]} callers
 * @property {Call[]} callees
 */

/**
 * @typedef {object} Call
 * @property {ProfileFunction} caller
 * @property {ProfileFunction} callee
 * @property {ValuePair} total Of the stacks that contain the call.
 * @property {ValuePair} outermost Of those in which it is the callee's outermost frame.
 */

/**
 * One function on one call path.
 * @typedef {object} Box
 * @property {number} id
 * @property {number} endId Its descendants have the ids between `id` and `endId`.
 * @property {ProfileFunction} func
 * @property {Box | undefined} parent
 * @property {Box[]} children
 * @property {Box | undefined} chainHead The first box of its chain, unless it is that box.
 * @property {Box | undefined} chainNext The child that continues its chain.
 * @property {boolean} isDrawn In the static picture.
 * @property {boolean} hasChanged
 * @property {boolean} isRightAligned
 * @property {boolean} hasOmittedCallees
 * @property {boolean} hasOmittedRecursion One of the omitted callees is the same function.
 * @property {ValuePair} total
 * @property {ValuePair} self
 * @property {Record<Scope, Shade>} shades
 */

/**
 * A cause or a cost shift.
 * @typedef {object} FindingText
 * @property {"regression" | "improvement" | "shift"} kind
 * @property {string} label
 * @property {string} figure Relative to the run.
 * @property {string} change Relative to the function.
 * @property {string} description
 */

/** @typedef {FindingText & { func: ProfileFunction, box: Box }} Finding */
/** @typedef {{ data: Data, functions: ProfileFunction[], boxes: Box[], findings: Finding[] }} Model */

export const VERDICTS = ["noise", "regression", "improvement"];

const BoxFlag = {
  DRAWN: 1,
  SAME_AS_PARENT: 2,
  CHANGED: 4,
  RIGHT_ALIGNED: 8,
  OMITTED_CALLEES: 16,
  CONTINUES_CHAIN: 32,
  OMITTED_RECURSION: 64,
};
const SHIFT_FLAG = 16;
const NO_SHADE = { tint: 0, increase: 0, decrease: 0 };

/**
 * Each row ends in the function's short names, in which 0 stands for `name`.
 * @type {(data: Data) => ProfileFunction[]}
 */
const decodeFunctions = (data) =>
  [/** @type {[string]} */ (["all"]), ...data.functions].map((row, index) => {
    const [name, placeIndex, selfBefore = 0, selfAfter = 0, before = 0, after = 0, flags = 0] = row;
    const [prefix, suffix, location, url = ""] = index > 0 ? data.places[placeIndex] : ["", "", ""];
    return {
      index,
      text: prefix + name + suffix,
      name,
      location,
      url,
      shortNames: row.length > 8 ? row.slice(8).map((shortName) => shortName || name) : [name],
      self: { before: selfBefore, after: selfAfter },
      total: { before, after },
      verdicts: { total: VERDICTS[flags & 3], self: VERDICTS[(flags >> 2) & 3] },
      definitionLine: row[7] ?? 0,
      colorIndex: flags >> 5,
      isShift: Boolean(flags & SHIFT_FLAG),
      boxes: [],
      callers: [],
      callees: [],
    };
  });

/** @type {(row: number[], offset: number) => Shade} */
const decodeShade = (row, offset) =>
  row.length <= offset
    ? NO_SHADE
    : { tint: row[offset], increase: row[offset + 1] ?? 0, decrease: row[offset + 2] ?? 0 };

/**
 * The rows are in depth-first order, without their trailing zeros.
 * @type {(rows: number[][], functions: ProfileFunction[]) => Box[]}
 */
const decodeBoxes = (rows, functions) => {
  /** @type {Box | undefined} */
  let previous;
  return rows.map((row, id) => {
    const [functionIndex, flags = 0, stepsUp = 0, selfAfter = 0, selfBefore = 0, after = 0, before = 0] = row;
    let parent = previous;
    for (let step = 0; parent && step < stepsUp; step++, parent = parent.parent) parent.endId = id;
    const source = flags & BoxFlag.SAME_AS_PARENT ? parent : undefined;
    /** @type {Box} */
    const box = {
      id,
      endId: rows.length,
      func: functions[functionIndex],
      parent,
      children: [],
      chainHead: flags & BoxFlag.CONTINUES_CHAIN ? (parent?.chainHead ?? parent) : undefined,
      chainNext: undefined,
      isDrawn: Boolean(flags & BoxFlag.DRAWN),
      hasChanged: Boolean(flags & BoxFlag.CHANGED),
      isRightAligned: Boolean(flags & BoxFlag.RIGHT_ALIGNED),
      hasOmittedCallees: Boolean(flags & BoxFlag.OMITTED_CALLEES),
      hasOmittedRecursion: Boolean(flags & BoxFlag.OMITTED_RECURSION),
      total: source?.total ?? { before, after },
      self: { before: selfBefore, after: selfAfter },
      shades: { total: source?.shades.total ?? decodeShade(row, 7), self: decodeShade(row, 10) },
    };
    if (parent && box.chainHead) parent.chainNext = box;
    parent?.children.push(box);
    box.func.boxes.push(box);
    return (previous = box);
  });
};

/**
 * A row omits the outermost amounts if they equal the total.
 * @type {(rows: number[][], functions: ProfileFunction[]) => void}
 */
const decodeCalls = (rows, functions) => {
  for (const row of rows) {
    const total = { before: row[2], after: row[3] };
    const outermost = row.length > 4 ? { before: row[4], after: row[5] } : total;
    const call = { caller: functions[row[0]], callee: functions[row[1]], total, outermost };
    call.caller.callees.push(call);
    call.callee.callers.push(call);
  }
};

/** @type {(data: Data) => Model} */
export const decodeModel = (data) => {
  const functions = decodeFunctions(data);
  const boxes = decodeBoxes(data.boxes, functions);
  Object.assign(functions[0], { total: boxes[0].total, self: boxes[0].self });
  decodeCalls(data.calls, functions);
  const findings = data.findings.map((finding) => ({
    ...finding,
    func: functions[finding.function],
    box: boxes[finding.box],
  }));
  return { data, functions, boxes, findings };
};

/** @type {(pair: ValuePair, sizeBy?: SizeBy) => number} */
export const getSize = (pair, sizeBy = "both") =>
  sizeBy === "both" ? pair.before + pair.after : pair[sizeBy];

/** @type {(a: Box, b: Box) => number} */
export const compareByWidth = (a, b) => getSize(b.total) - getSize(a.total);

/** @type {(pairs: ValuePair[]) => ValuePair} */
export const sumPairs = (pairs) => ({
  before: pairs.reduce((sum, pair) => sum + pair.before, 0),
  after: pairs.reduce((sum, pair) => sum + pair.after, 0),
});

/**
 * The part of `whole` that is in none of `parts`. Rounding errors give 0.
 * @type {(whole: ValuePair, parts: ValuePair[]) => ValuePair}
 */
export const computeRemainder = (whole, parts) => {
  const sum = sumPairs(parts);
  /** @type {(side: keyof ValuePair) => number} */
  const subtract = (side) => (whole[side] - sum[side] > 1e-9 * whole[side] ? whole[side] - sum[side] : 0);
  return { before: subtract("before"), after: subtract("after") };
};

/**
 * The amount in the children of `box` that are not in the file.
 * @type {(box: Box, data: Data) => ValuePair}
 */
export const computeOmittedAmount = (box, { isReversed }) =>
  computeRemainder(box.total, [
    ...(isReversed ? [] : [box.self]),
    ...box.children.map((child) => child.total),
  ]);

/**
 * Those of `boxes`, which must be in depth-first order, that have no ancestor among them.
 * @type {(boxes: Box[]) => Box[]}
 */
export const filterOutermost = (boxes) => {
  let endId = 0;
  return boxes.filter((box) => box.id >= endId && (endId = box.endId));
};
