// The table of functions.

import { button, html, setAttributes } from "../common/dom.js";
import { computeDelta, formatNumber, formatShare } from "./amounts.js";
import { createSourceLink } from "./function_view.js";
import { createMatcher } from "./search.js";

/** @typedef {import("./explorer.js").Explorer} Explorer */
/** @typedef {import("./model.js").ProfileFunction} ProfileFunction */

/**
 * @typedef {object} Column
 * @property {string} heading
 * @property {string} className `secondary` hides the column on a narrow screen.
 * @property {(func: ProfileFunction) => Node | string} createContent
 * @property {(func: ProfileFunction) => number | string} getSortKey
 * @property {import("./model.js").Scope} [verdictScope] Colours the cell.
 */

const PAGE_ROW_COUNT = 50;
const VERDICT_ORDER = ["improvement", "noise", "regression"];

/** @type {(explorer: Explorer, scope: import("./model.js").Scope) => Column[]} */
const createFigureColumns = ({ formatter, model }, scope) => {
  const [name, className] = scope === "self" ? ["Self", "secondary"] : ["Total", ""];
  /** @type {(heading: string, side: "before" | "after") => Column} */
  const createSideColumn = (heading, side) => ({
    heading,
    className,
    createContent: (func) => formatter.formatSide(func[scope], side),
    getSortKey: (func) => func[scope][side],
  });
  if (!model.data.hasTwoSides) {
    const amount = { ...createSideColumn(name, "after"), className: "" };
    /** @type {Column["createContent"]} */
    const createContent = (func) => formatShare(func[scope].after, model.data.total[1]);
    return [amount, { ...amount, heading: "Share", createContent }];
  }
  return [
    createSideColumn(`${name} before`, "before"),
    createSideColumn("After", "after"),
    {
      heading: "Delta",
      className: "secondary",
      createContent: (func) => formatter.formatDelta(computeDelta(func[scope])),
      getSortKey: (func) => computeDelta(func[scope]),
      verdictScope: scope,
    },
    {
      heading: "Change",
      className,
      createContent: (func) => formatter.formatChange(func[scope]),
      getSortKey: (func) => computeDelta(func[scope]) / (func[scope].before || 1e-300),
      verdictScope: scope,
    },
    {
      heading: "Verdict",
      className: "text secondary",
      createContent: (func) => func.verdicts[scope],
      getSortKey: (func) => VERDICT_ORDER.indexOf(func.verdicts[scope]),
      verdictScope: scope,
    },
  ];
};

/** @type {(explorer: Explorer) => Column[]} */
const createColumns = (explorer) => [
  {
    heading: "Function",
    className: "text function",
    createContent: (func) =>
      html("button", { type: "button", class: "name link", title: func.name }, explorer.abbreviateName(func)),
    getSortKey: (func) => func.name,
  },
  ...(explorer.model.functions.some((func) => func.location)
    ? [
        /** @type {Column} */ ({
          heading: "Location",
          className: "text location secondary",
          createContent: (func) =>
            html("bdi", { title: func.location }, createSourceLink(func, func.location)),
          getSortKey: (func) => func.location,
        }),
      ]
    : []),
  ...createFigureColumns(explorer, "total"),
  ...createFigureColumns(explorer, "self"),
];

/**
 * Findings first, then functions that changed beyond noise, then by the size of the change.
 * @type {(model: import("./model.js").Model) => ProfileFunction[]}
 */
const rankFunctions = ({ data, functions, findings }) => {
  /** @type {(func: ProfileFunction) => number} */
  const getSignificance = ({ verdicts }) => Number(verdicts.self !== "noise" || verdicts.total !== "noise");
  /** @type {(func: ProfileFunction) => number} */
  const getMagnitude = (func) => Math.abs(computeDelta(data.hasTwoSides ? func.total : func.self));
  const ranked = functions.toSorted(
    (a, b) => getSignificance(b) - getSignificance(a) || getMagnitude(b) - getMagnitude(a),
  );
  return [...new Set([...findings.map(({ func }) => func), ...ranked])].filter(({ index }) => index > 0);
};

export class FunctionTable {
  /** @param {Explorer} explorer */
  constructor(explorer) {
    this.explorer = explorer;
    this.functions = rankFunctions(explorer.model);
    /** Those of `functions` that pass the filter. */
    this.filtered = this.functions;
    /** The range of `filtered` that has rows. */
    this.range = { start: 0, end: 0 };
    /** @type {Map<ProfileFunction, HTMLElement>} */
    this.rows = new Map();
    this.columns = createColumns(explorer);
    this.headings = this.columns.map(({ heading, className }, index) =>
      html(
        "th",
        { scope: "col", class: className },
        button({ class: "link" }, () => this.sortByColumn(index), heading),
      ),
    );
    const label = "Filter functions";
    this.filterInput = html("input", {
      class: "filter",
      type: "search",
      placeholder: label,
      "aria-label": label,
    });
    this.filterInput.addEventListener("input", () => this.showFromIndex(0));
    this.summary = html("span", { class: "muted" });
    this.firstRowButton = button({}, () => this.showFromIndex(0), "Go to the first row");
    this.body = html("tbody");
    this.body.addEventListener("keydown", (event) => this.moveFocus(event));
    this.scroller = html(
      "div",
      { class: "rows" },
      html("table", {}, html("thead", {}, html("tr", {}, ...this.headings)), this.body),
    );
    this.scroller.addEventListener("scroll", () => {
      const { scrollTop, scrollHeight, clientHeight } = this.scroller;
      if (scrollTop > 0 && scrollHeight - scrollTop < 1.5 * clientHeight) this.appendRows();
    });
    this.element = html(
      "section",
      { class: "functions", "aria-label": "Functions" },
      html("div", { class: "bar" }, this.filterInput, this.summary, this.firstRowButton),
      this.scroller,
    );
    this.showFromIndex(0);
  }

  /** @param {number} index */
  sortByColumn(index) {
    const { getSortKey } = this.columns[index];
    const currentOrder = this.headings[index].getAttribute("aria-sort");
    const isText = typeof getSortKey(this.explorer.model.functions[0]) === "string";
    const isAscending = currentOrder ? currentOrder === "descending" : isText;
    for (const heading of this.headings) heading.removeAttribute("aria-sort");
    this.headings[index].setAttribute("aria-sort", isAscending ? "ascending" : "descending");
    this.functions.sort((a, b) => {
      const [first, second] = (isAscending ? [a, b] : [b, a]).map(getSortKey);
      return Number(first > second) - Number(first < second);
    });
    this.showFromIndex(0);
  }

  /** @param {ProfileFunction} func */
  createRow(func) {
    const cells = this.columns.map(({ className, createContent, verdictScope }) =>
      html(
        "td",
        { class: `${className} ${verdictScope ? func.verdicts[verdictScope] : ""}` },
        createContent(func),
      ),
    );
    const row = html("tr", { "aria-current": func === this.current }, ...cells);
    row.addEventListener("click", ({ target }) => {
      if (!(target instanceof HTMLAnchorElement)) this.explorer.openFunction(func);
    });
    row.addEventListener("mouseenter", () => this.explorer.graph.outline("hover", func.boxes));
    row.addEventListener("mouseleave", () => this.explorer.graph.outline("hover", []));
    return row;
  }

  appendRows() {
    const added = this.filtered.slice(this.range.end, this.range.end + PAGE_ROW_COUNT);
    this.range.end += added.length;
    for (const func of added) this.rows.set(func, this.body.appendChild(this.createRow(func)));
  }

  /**
   * Applies the filter, and replaces the rows with those from `start` on.
   * @param {number} start
   */
  showFromIndex(start) {
    this.filtered = this.functions.filter(createMatcher(this.filterInput.value));
    this.range = { start, end: start };
    this.rows.clear();
    this.body.replaceChildren();
    this.appendRows();
    if (this.scroller.isConnected) this.scroller.scrollTop = 0;
    this.firstRowButton.hidden = start === 0;
    const counts = [...new Set([this.filtered.length, this.functions.length])];
    const note = this.explorer.model.data.hasEveryFunction ? "" : "; the JSON report has the rest";
    this.summary.textContent = `${counts.map(formatNumber).join(" of ")} functions${note}`;
  }

  /** @param {KeyboardEvent} event */
  moveFocus(event) {
    if (!["ArrowUp", "ArrowDown"].includes(event.key) || !(event.target instanceof Element)) return;
    event.preventDefault();
    const row = event.target.closest("tr");
    if (event.key === "ArrowDown" && !row?.nextElementSibling) this.appendRows();
    const next = event.key === "ArrowUp" ? row?.previousElementSibling : row?.nextElementSibling;
    next?.querySelector("button")?.focus();
  }

  /**
   * Marks the row of `func` and scrolls to it, unless the filter excludes it.
   * @param {ProfileFunction | undefined} func
   */
  selectRow(func) {
    if (func === this.current) return;
    /** @type {ProfileFunction | undefined} */
    this.current = func;
    const index = func ? this.filtered.indexOf(func) : -1;
    if (func && index >= 0 && !this.rows.has(func)) this.showFromIndex(Math.max(0, index - 10));
    for (const [other, row] of this.rows) setAttributes(row, { "aria-current": other === func });
    const row = func && this.rows.get(func);
    if (!row) return;
    const [bounds, rowBounds] = [this.scroller.getBoundingClientRect(), row.getBoundingClientRect()];
    if (rowBounds.top < bounds.top + rowBounds.height || rowBounds.bottom > bounds.bottom)
      this.scroller.scrollTop += rowBounds.top - bounds.top - bounds.height / 2;
  }
}
