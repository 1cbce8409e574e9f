// Formats amounts as src/view/number_format.cpp does. Both are tested against
// tests/data/number_format.json.

/** @typedef {{ before: number, after: number }} ValuePair */
/** @typedef {{ size: number, noun: string, steps: [size: number, suffix: string][] }} Unit */

const MAX_DECIMAL_COUNT = 100;
const MAX_CHANGE = 1e12;
const ROUNDS_UP_TO_NEXT_STEP = 0.9995;

/**
 * Fixed notation with thousands separators.
 * @type {(value: number, decimalCount: number) => string}
 */
const formatFixed = (value, decimalCount) => {
  const digitCount = Math.min(decimalCount, MAX_DECIMAL_COUNT);
  const rounded = Math.round(value * 10 ** digitCount) / 10 ** digitCount;
  // `toFixed` switches to an exponent at 1e21.
  const text = rounded < 1e21 ? rounded.toFixed(digitCount) : String(BigInt(rounded));
  return text.replace(/^\d+/, (digits) => digits.replace(/\B(?=(\d{3})+$)/g, ","));
};

/**
 * As `formatFixed`, without trailing zeros.
 * @type {(value: number, decimalCount: number) => string}
 */
const formatRounded = (value, decimalCount) =>
  formatFixed(value, decimalCount).replace(/\.0*$|(\.\d*[1-9])0+$/, "$1");

/**
 * The decimals that give `value` three significant digits.
 * @type {(value: number) => number}
 */
const countDecimals = (value) => Math.max(0, 2 - Math.floor(Math.log10(value)));

/** @type {(amount: number) => string} */
export const formatNumber = (amount) =>
  formatRounded(amount, Number.isInteger(amount) || amount >= 1000 ? 0 : Math.max(1, countDecimals(amount)));

/**
 * After minus before; zero if they differ only by rounding errors.
 * @type {(pair: ValuePair) => number}
 */
export const computeDelta = ({ before, after }) =>
  Math.abs(after - before) > 1e-12 * (before + after) ||
  (Number.isSafeInteger(before) && Number.isSafeInteger(after))
    ? after - before
    : 0;

/** @type {(fraction: number) => string} */
export const formatPercent = (fraction) => {
  const percent = 100 * fraction;
  if (percent === 0) return "0%";
  if (percent < 0.1) return `${formatRounded(percent, countDecimals(percent) - 2)}%`;
  return `${formatFixed(percent, percent >= 99.95 ? 0 : 1)}%`;
};

/** @type {(part: number, whole: number) => string} */
export const formatShare = (part, whole) => {
  if (part <= 0 || whole <= 0) return "0.0%";
  return part / whole < 0.001 ? "<0.1%" : formatPercent(part / whole);
};

/** Formats the amounts of one picture. */
export class AmountFormatter {
  /** @param {Pick<import("./model.js").Data, "unit" | "hasCut" | "hasTwoSides" | "total">} data */
  constructor(data) {
    this.data = data;
  }

  /**
   * Without the unit's noun.
   * @param {number} amount
   */
  formatAmount(amount) {
    const { size, steps } = this.data.unit;
    if (steps.length === 0 || amount === 0) return formatNumber(amount);
    const [step, suffix] =
      steps.findLast(([min]) => amount * size >= min * ROUNDS_UP_TO_NEXT_STEP) ?? steps[0];
    const scaled = (amount * size) / step;
    if (step === 1) return formatRounded(scaled, countDecimals(scaled)) + suffix;
    // 9.996 rounds to 10.0, which has one decimal fewer.
    return formatFixed(scaled, countDecimals(scaled / ROUNDS_UP_TO_NEXT_STEP)) + suffix;
  }

  /**
   * @param {ValuePair} pair
   * @param {keyof ValuePair} side
   */
  formatSide(pair, side) {
    const isBelowCut = this.data.hasCut && pair[side] === 0 && pair.before + pair.after > 0;
    return isBelowCut ? "below the cut" : this.formatAmount(pair[side]);
  }

  /** @param {number} delta */
  formatDelta(delta) {
    return delta === 0 ? "0" : (delta > 0 ? "+" : "-") + this.formatAmount(Math.abs(delta));
  }

  /** @param {ValuePair} pair */
  formatChange(pair) {
    const delta = computeDelta(pair);
    if (delta === 0) return "0%";
    if (pair.before === 0) return this.data.hasCut ? "was below the cut" : "new";
    if (pair.after === 0) return this.data.hasCut ? "now below the cut" : "removed";
    return (delta > 0 ? "+" : "-") + formatPercent(Math.min(Math.abs(delta) / pair.before, MAX_CHANGE));
  }

  /**
   * Before, after, delta and change.
   * @param {ValuePair} pair
   */
  listFigures(pair) {
    const sides = [this.formatSide(pair, "before"), this.formatSide(pair, "after")];
    return [...sides, this.formatDelta(computeDelta(pair)), this.formatChange(pair)];
  }

  /**
   * `64 → 291`, or `291` for a single profile.
   * @param {ValuePair} pair
   */
  formatTotal(pair) {
    return this.data.hasTwoSides
      ? this.listFigures(pair).slice(0, 2).join(" → ")
      : this.formatAmount(pair.after);
  }

  /**
   * `64 → 291 samples (+227, +355%)`, or `291 samples (11.1%)` for a single profile.
   * @param {ValuePair} pair
   */
  describeAmounts(pair) {
    const { hasTwoSides, total, unit } = this.data;
    const details = hasTwoSides ? this.listFigures(pair).slice(2) : [formatShare(pair.after, total[1])];
    return `${this.formatTotal(pair)}${unit.noun} (${details.join(", ")})`;
  }

  /**
   * `60–64 → 280–291 samples`, or `280–291 samples (10.7%–11.1%)` for a single profile.
   * @param {ValuePair} lowerBound
   * @param {ValuePair} upperBound
   */
  formatRange(lowerBound, upperBound) {
    const { hasTwoSides, total, unit } = this.data;
    /** @type {(format: (bound: ValuePair) => string) => string} */
    const joinBounds = (format) => [...new Set([lowerBound, upperBound].map(format))].join("–");
    const after = joinBounds((bound) => this.formatAmount(bound.after)) + unit.noun;
    return hasTwoSides
      ? `${joinBounds((bound) => this.formatAmount(bound.before))} → ${after}`
      : `${after} (${joinBounds((bound) => formatShare(bound.after, total[1]))})`;
  }
}
