// Finds functions, and the total of the stacks that contain any of them.

import { compileQuery } from "../common/query.js";
import {
  compareByWidth,
  computeOmittedAmount,
  computeRemainder,
  filterOutermost,
  getSize,
  sumPairs,
} from "./model.js";

/** @typedef {import("./amounts.js").ValuePair} ValuePair */
/** @typedef {import("./model.js").Box} Box */
/** @typedef {import("./model.js").Model} Model */
/** @typedef {import("./model.js").ProfileFunction} ProfileFunction */

/**
 * The frames to emphasise.
 * @typedef {object} Highlight
 * @property {Set<ProfileFunction>} functions
 * @property {Box[]} boxes The outermost, widest first.
 */

/** @typedef {Highlight & MatchTotal} Matches */

/**
 * The file omits the smallest call paths, so in general the total has bounds, not a value.
 * @typedef {object} MatchTotal
 * @property {ValuePair} lowerBound
 * @property {ValuePair} upperBound
 * @property {boolean} isExact The bounds are equal.
 * @property {boolean} isUpperBoundLikely It is exact unless a match calls a match indirectly, and no path in the file does.
 */

/**
 * Surrounding spaces in `query` are ignored, and so is case unless it has a capital.
 * @type {(query: string) => (func: ProfileFunction) => boolean}
 */
export const createMatcher = (query) => {
  const patterns = compileQuery(query.trim(), query === query.toLowerCase());
  return (func) => patterns.some((pattern) => pattern.test(func.text) || pattern.test(func.name));
};

/** @type {(select: (a: number, b: number) => number) => (a: ValuePair, b: ValuePair) => ValuePair} */
const applyBySide = (select) => (a, b) => ({
  before: select(a.before, b.before),
  after: select(a.after, b.after),
});

/**
 * The functions that the root can reach in the call graph without a call to any of `avoided`.
 * @type {(model: Model, avoided: Set<ProfileFunction>) => Set<ProfileFunction>}
 */
const findReachable = ({ functions, data }, avoided) => {
  /** @type {(func: ProfileFunction) => boolean} */
  const hasUnknownCaller = ({ total, callers }) =>
    !data.hasEveryCall &&
    getSize(
      computeRemainder(
        total,
        callers.map((call) => call.outermost),
      ),
    ) > 0;
  const reachable = new Set(
    functions.filter((func) => !avoided.has(func) && (func.index === 0 || hasUnknownCaller(func))),
  );
  // Iteration also visits the elements that it adds.
  for (const func of reachable)
    for (const { callee, outermost } of func.callees)
      if (!avoided.has(callee) && getSize(outermost) > 0) reachable.add(callee);
  return reachable;
};

/**
 * Bounds from the call graph on the total of the stacks that contain any of `functions`. The upper
 * one sums the calls that enter the set, and so counts a stack again if it leaves and re-enters.
 * @type {(model: Model, functions: Set<ProfileFunction>) => [ValuePair, ValuePair]}
 */
const computeCallGraphBounds = (model, functions) => {
  const outside = findReachable(model, functions);
  const entries = [...functions].map(({ total, callers }) =>
    computeRemainder(
      total,
      callers.filter((call) => !outside.has(call.caller)).map((call) => call.outermost),
    ),
  );
  const enclosed = model.functions.filter((func) => !outside.has(func));
  return [sumPairs(enclosed.map((func) => func.self)), sumPairs(entries)];
};

/** @type {(model: Model, functions: Set<ProfileFunction>) => Matches} */
const summarizeMatches = (model, functions) => {
  const { boxes, data } = model;
  const matchingBoxes = boxes.filter((box) => functions.has(box.func));
  const outermost = filterOutermost(matchingBoxes);
  const included = sumPairs(outermost.map((box) => box.total));
  const [enclosed, entering] = computeCallGraphBounds(model, functions);
  const lowerBound = [...functions]
    .map((func) => func.total)
    .concat(enclosed)
    .reduce(applyBySide(Math.max), included);

  const possible = [included];
  for (let id = 0; id < boxes.length;) {
    const box = boxes[id];
    const isMatch = functions.has(box.func);
    if (!isMatch && (box.hasOmittedCallees || data.isElided)) possible.push(computeOmittedAmount(box, data));
    id = isMatch ? box.endId : id + 1;
  }
  const limits = [sumPairs(possible), ...(data.hasEveryFunction ? [entering] : [])];
  const upperBound = limits.reduce(applyBySide(Math.min));

  const entryCount = matchingBoxes.filter((box) => box.parent && !functions.has(box.parent.func)).length;
  return {
    functions,
    boxes: outermost.sort(compareByWidth),
    lowerBound,
    upperBound,
    isExact: getSize(computeRemainder(upperBound, [lowerBound])) === 0,
    isUpperBoundLikely: data.hasEveryFunction && entryCount === outermost.length,
  };
};

/** @type {(func: ProfileFunction) => Highlight} */
export const highlightFunction = (func) => ({
  functions: new Set([func]),
  boxes: filterOutermost(func.boxes).sort(compareByWidth),
});

/** @type {(model: Model, query: string) => Matches} */
export const findMatches = (model, query) =>
  summarizeMatches(model, new Set(model.functions.slice(1).filter(createMatcher(query))));
