import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { AmountFormatter } from "../../templates/viewer/amounts.js";
import { readViewerData, runFlamediff, writeFile } from "./support.js";

// tests/view/number_format_test.cpp checks the program against the same table.
const table = JSON.parse(readFileSync("tests/data/number_format.json", "utf8"));

/** A formatter with the unit's steps as the program writes them. */
const createFormatter = (unit) => {
  const profile = { shared: { frames: [{ name: "f" }] }, profiles: [{ unit, samples: [[0]], weights: [1] }] };
  const picture = runFlamediff(writeFile(unit === "samples" ? "f 1\n" : JSON.stringify(profile)));
  return new AmountFormatter(readViewerData(picture));
};

await test("amounts have the format of the shared table", () => {
  for (const [unit, amount, expected] of table.amounts)
    assert.equal(createFormatter(unit).formatAmount(amount), expected);
});

await test("changes have the format of the shared table", () => {
  const formatter = createFormatter("samples");
  for (const [before, after, expected] of table.changes)
    assert.equal(formatter.formatChange({ before, after }), expected);
});
