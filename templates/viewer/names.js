// Abbreviates long names for lists, so that different functions still have different labels.

import { fitName } from "./labels.js";

/** @typedef {import("./model.js").ProfileFunction} ProfileFunction */
/** @typedef {{ func: ProfileFunction, tokens: string[], differences: string[] }} Candidate */

const MAX_NAME_COLUMNS = 60;

/** @type {<Item>(items: Item[], getKey: (item: Item) => string) => Item[][]} */
const groupBy = (items, getKey) => [...Map.groupBy(items, getKey).values()];

/**
 * Appends to each candidate's `differences` the tokens at which its name diverges from the others.
 * @type {(candidates: Candidate[]) => void}
 */
const collectDifferences = (candidates) => {
  const pending = [{ group: candidates, offset: 0 }];
  for (const { group, offset } of pending) {
    if (group.length < 2 || group.every(({ tokens }) => offset >= tokens.length)) continue;
    const subgroups = groupBy(group, ({ tokens }) => tokens[offset] ?? "");
    for (const { tokens, differences } of subgroups.length > 1 ? group : [])
      if (offset < tokens.length) differences.push(tokens[offset]);
    for (const subgroup of subgroups) pending.push({ group: subgroup, offset: offset + 1 });
  }
};

/**
 * A label for each function. Where abbreviations collide, the distinguishing tokens follow in ‹›.
 * @type {(functions: ProfileFunction[]) => (func: ProfileFunction) => string}
 */
export const createNameAbbreviator = (functions) => {
  /** @type {(func: ProfileFunction) => string} */
  const abbreviate = (func) => fitName(func.shortNames, MAX_NAME_COLUMNS);
  /** @type {Map<ProfileFunction, string>} */
  const suffixes = new Map();
  const longFunctions = functions.filter((func) => func.shortNames[0].length > MAX_NAME_COLUMNS);
  for (const group of groupBy(longFunctions, abbreviate).filter(({ length }) => length > 1)) {
    /** @type {Candidate[]} */
    const candidates = group.map((func) => ({
      func,
      tokens: func.name.match(/[\p{L}\p{N}_]+|\S/gu) ?? [],
      differences: [],
    }));
    collectDifferences(candidates);
    for (const { func, differences } of candidates)
      if (differences.length > 0) suffixes.set(func, ` ‹${differences.join(" ")}›`);
  }
  return (func) => abbreviate(func) + (suffixes.get(func) ?? "");
};
