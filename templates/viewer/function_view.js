// One function over all of its stacks: its callers above, its callees below, and its source lines.

import { button, html } from "../common/dom.js";
import { computeDelta, formatShare } from "./amounts.js";
import { computeRemainder, getSize } from "./model.js";

/** @typedef {import("./amounts.js").ValuePair} ValuePair */
/** @typedef {import("./model.js").ProfileFunction} ProfileFunction */
/** @typedef {{ amounts: ValuePair, func?: ProfileFunction, label?: string }} Entry */

const INITIAL_ROW_COUNT = 6;

/**
 * `text`, as a link if the function's source has a URL.
 * @type {(func: ProfileFunction, text: string, line?: number) => Node | string}
 */
export const createSourceLink = ({ url, definitionLine }, text, line = definitionLine || 1) =>
  url
    ? html("a", { href: url.replaceAll("{line}", String(line)), target: "_blank", rel: "noopener" }, text)
    : text;

/** @type {(a: Entry, b: Entry) => number} */
const compareByChange = (a, b) =>
  Math.abs(computeDelta(b.amounts)) - Math.abs(computeDelta(a.amounts)) ||
  getSize(b.amounts) - getSize(a.amounts);

/**
 * The entries, largest change first, then what they leave of `total` if the file omits calls.
 * @type {(entries: Entry[], total: ValuePair, parts: ValuePair[]) => Entry[]}
 */
const completeEntries = (entries, total, parts) => {
  const remainder = computeRemainder(total, [...parts, ...entries.map(({ amounts }) => amounts)]);
  const others = getSize(remainder) > 0 ? [{ amounts: remainder, label: "Others, not in this file" }] : [];
  return [...entries.filter(({ amounts }) => getSize(amounts) > 0).sort(compareByChange), ...others];
};

export class FunctionView {
  /** @param {import("./explorer.js").Explorer} explorer */
  constructor(explorer) {
    this.explorer = explorer;
    this.data = explorer.model.data;
    this.columnHeadings = this.data.hasTwoSides ? ["Before", "After", "Delta"] : ["Amount", "Share"];
    this.element = html("aside", {
      class: "function-view",
      "aria-label": "Function",
      tabindex: -1,
      hidden: true,
    });
  }

  /**
   * One bar for each side, on the scale of the function's total.
   * @param {ValuePair} amounts
   * @param {ProfileFunction} func
   */
  createBars(amounts, { total }) {
    const sides = /** @type {const} */ (["before", "after"]).slice(this.data.hasTwoSides ? 0 : 1);
    return sides.map((side) => {
      const bar = html("div", { class: `amount-bar ${side}` });
      bar.style.width = `${Math.min(100, (100 * amounts[side]) / Math.max(total.before, total.after))}%`;
      return bar;
    });
  }

  /**
   * @param {(Node | string)[]} heading
   * @param {ValuePair} amounts
   * @param {ProfileFunction} func
   * @param {string} verdict Colours the delta.
   */
  createRow(heading, amounts, func, verdict = "") {
    const { formatter } = this.explorer;
    const figures = this.data.hasTwoSides
      ? formatter.listFigures(amounts).slice(0, 3)
      : [formatter.formatAmount(amounts.after), formatShare(amounts.after, this.data.total[1])];
    const title = formatter.describeAmounts(amounts);
    return html(
      "tr",
      {},
      html("th", { scope: "row" }, ...heading, ...this.createBars(amounts, func)),
      ...figures.map((text, index) => html("td", { class: index === 2 && verdict, title }, text)),
    );
  }

  /**
   * @param {string} title
   * @param {Entry[]} entries
   * @param {ProfileFunction} func
   */
  createCallSection(title, entries, func) {
    const { explorer } = this;
    /** @type {(entry: Entry) => HTMLElement} */
    const createEntryRow = ({ amounts, func: other, label = "Root of the stack" }) => {
      if (!other?.index) return this.createRow([html("span", { class: "muted" }, label)], amounts, func);
      const name = explorer.abbreviateName(other);
      const link = button(
        { class: "name link", title: other.text },
        () => explorer.openFunction(other),
        name,
      );
      return this.createRow([link], amounts, func);
    };
    /** @type {(content: Node | string) => HTMLElement} */
    const createWideRow = (content) =>
      html("tr", {}, html("td", { class: "text muted", colspan: this.columnHeadings.length + 1 }, content));
    const headings = [title, ...this.columnHeadings].map((text) => html("th", { scope: "col" }, text));
    const rowCount = entries.length > INITIAL_ROW_COUNT + 1 ? INITIAL_ROW_COUNT : entries.length;
    const section = html(
      "tbody",
      { class: title.toLowerCase() },
      html("tr", { class: "heading" }, ...headings),
      ...entries.slice(0, rowCount).map(createEntryRow),
    );
    const showAll = () => {
      section.lastChild?.remove();
      for (const entry of entries.slice(rowCount)) section.append(createEntryRow(entry));
      this.element.focus({ preventScroll: true });
    };
    if (entries.length === 0) section.append(createWideRow("None"));
    if (rowCount < entries.length)
      section.append(createWideRow(button({ class: "link" }, showAll, `Show all ${entries.length}`)));
    return section;
  }

  /** @param {ProfileFunction} func */
  createOwnSection(func) {
    const rows = /** @type {const} */ (["total", "self"]).map((scope) => {
      const verdict = func.verdicts[scope];
      const change = `${this.explorer.formatter.formatChange(func[scope])}, ${verdict}`;
      const heading = [html("b", {}, scope === "total" ? "Total" : "Self"), " "];
      if (this.data.hasTwoSides) heading.push(html("span", { class: verdict }, change));
      return this.createRow(heading, func[scope], func, verdict);
    });
    return html("tbody", { class: "own" }, ...rows);
  }

  /** @param {ProfileFunction} func */
  createLineLists(func) {
    const lines = this.data.lines.filter(([functionIndex]) => functionIndex === func.index);
    return /** @type {const} */ (["before", "after"]).flatMap((side, sideIndex) => {
      const items = lines
        .filter(([, isAfter]) => isAfter === sideIndex)
        .map(([, , line, amount]) => {
          // The URL is that of the source after the change, in which lines may have moved.
          const number = side === "after" ? createSourceLink(func, String(line), line) : String(line);
          return html("span", {}, number, ` (${formatShare(amount, func.self[side])})`);
        });
      const heading = html(
        "b",
        {},
        this.data.hasTwoSides ? `Self cost by line, ${side}` : "Self cost by line",
      );
      return items.length > 0 ? [html("p", { class: "lines" }, heading, ...items)] : [];
    });
  }

  /** @param {ProfileFunction} func */
  render(func) {
    const { explorer } = this;
    const callers = func.callers.map((call) => ({ func: call.caller, amounts: call.outermost }));
    const callees = func.callees
      .filter((call) => call.callee !== func)
      .map((call) => ({ func: call.callee, amounts: call.total }));
    const findings = explorer.model.findings.filter((finding) => finding.func === func);
    const name = explorer.abbreviateName(func);
    const unit = this.data.unit.noun && `, in${this.data.unit.noun}`;
    this.element.replaceChildren(
      html(
        "header",
        {},
        html("h2", { class: "name" }, name),
        button({ class: "close", "aria-label": "Close" }, () => explorer.closeFunction(), "✕"),
      ),
      html("p", { class: "name muted" }, func.name === name ? "" : func.name),
      html("p", { class: "location muted" }, func.location && createSourceLink(func, func.location)),
      ...findings.map(({ description }) => html("p", { class: "description" }, description)),
      html(
        "table",
        {},
        this.createCallSection("Callers", completeEntries(callers, func.total, []), func),
        this.createOwnSection(func),
        this.createCallSection("Callees", completeEntries(callees, func.total, [func.self]), func),
      ),
      ...this.createLineLists(func),
      html("p", { class: "note muted" }, `Summed over all stacks of the function${unit}.`),
    );
  }

  /** @param {ProfileFunction | undefined} func */
  update(func) {
    if (func === this.func) return;
    /** @type {ProfileFunction | undefined} */
    this.func = func;
    const hadFocus = this.element.contains(document.activeElement);
    this.element.hidden = !func;
    if (func) this.render(func);
    if (hadFocus) (func ? this.element : this.explorer.graph.element).focus({ preventScroll: true });
  }
}
