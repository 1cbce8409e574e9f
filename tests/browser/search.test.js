// The search module alone, against totals that are summed from the stacks.

import assert from "node:assert/strict";
import { test } from "node:test";
import { decodeModel } from "../../templates/viewer/model.js";
import { findMatches } from "../../templates/viewer/search.js";
import { readViewerData, runFlamediff, writePair } from "./support.js";

let seed = 1;
const getRandomInteger = (limit) => (seed = (seed * 48271) % 2147483647) % limit;

/** Recursive stacks, too many for the file. `report` calls `report_line`, and nothing else does. */
const generateRows = (rowCount) =>
  Array.from({ length: rowCount }, () => {
    const frames = Array.from({ length: 2 + getRandomInteger(8) }, () => `f${getRandomInteger(40)}_`);
    const tail = [[], [], [], ["report"], ["report", "report_line"], ["report_error"]][getRandomInteger(6)];
    return [["main", ...frames, ...tail].join(";"), 1 + getRandomInteger(3), 1 + getRandomInteger(5)];
  });

const sumMatchingRows = (rows, query) => {
  const matching = rows.filter(([stack]) => stack.split(";").some((name) => new RegExp(query).test(name)));
  const [before, after] = [1, 2].map((side) => matching.reduce((sum, row) => sum + row[side], 0));
  return { before, after };
};

const QUERIES = ["^f1_", "^f1", "^f[23]_|report", "^f.[05]_", "main|f7_", "^report", "nothing"];
const loadModel = (rows, ...options) =>
  decodeModel(readViewerData(runFlamediff(...writePair(rows), ...options)));

for (const options of [[], ["--reverse"]]) {
  await test(`a total is exact if the file has every path ${options}`, () => {
    const rows = generateRows(300);
    const model = loadModel(rows, ...options);
    for (const query of QUERIES) {
      const { isExact, lowerBound } = findMatches(model, query);
      assert.deepEqual([isExact, lowerBound], [true, sumMatchingRows(rows, query)], query);
    }
  });

  await test(`the bounds contain the total if the file omits paths ${options}`, () => {
    const rows = generateRows(12000);
    const model = loadModel(rows, ...options);
    assert.ok(!findMatches(model, "^f1").isExact);
    for (const query of QUERIES) {
      const { lowerBound, upperBound } = findMatches(model, query);
      for (const [side, expected] of Object.entries(sumMatchingRows(rows, query)))
        assert.ok(lowerBound[side] <= expected && expected <= upperBound[side], `${query} ${side}`);
    }
    for (const query of ["^f1_", "^report"]) {
      const { isExact, upperBound } = findMatches(model, query);
      assert.deepEqual([isExact, upperBound], [true, sumMatchingRows(rows, query)], query);
    }
  });
}
