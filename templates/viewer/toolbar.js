// The search box with its result, and the view options.

import { button, html } from "../common/dom.js";
import { formatNumber } from "./amounts.js";

/** @typedef {import("./explorer.js").Explorer} Explorer */

/** @type {(count: number, noun: string) => string} */
const formatCount = (count, noun) => `${formatNumber(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @type {(choices: string[], onChange: (choice: any) => void) => HTMLSelectElement} */
const createSelect = (choices, onChange) => {
  const element = html("select", {}, ...choices.map((value) => html("option", { value }, value)));
  element.addEventListener("change", () => onChange(element.value));
  return element;
};

/** @type {(onChange: (isChecked: boolean) => void) => HTMLInputElement} */
const createCheckbox = (onChange) => {
  const element = html("input", { type: "checkbox" });
  element.addEventListener("change", () => onChange(element.checked));
  return element;
};

/** @type {(...children: (Node | string)[]) => HTMLElement} */
const createLabel = (...children) => html("label", { class: "group" }, ...children);

/** @type {(explorer: Explorer) => string} */
const describeMatches = ({ formatter, matches, matchIndex, model }) => {
  if (!matches) return "";
  const { functions, boxes, lowerBound, upperBound } = matches;
  if (functions.size === 0)
    return model.data.hasEveryFunction ? "No match" : "No match among the functions in this file";
  const frameCount = (matchIndex < 0 ? "" : `${matchIndex + 1} of `) + formatCount(boxes.length, "frame");
  const counts = `${formatCount(functions.size, "function")}, ${frameCount}`;
  if (matches.isExact) return `Matched: ${formatter.describeAmounts(lowerBound)} in ${counts}`;
  if (matches.isUpperBoundLikely)
    return `Matched: ${formatter.describeAmounts(upperBound)} in ${counts}; less if one calls another indirectly`;
  const range = formatter.formatRange(lowerBound, upperBound);
  return `Matched: ${range} in ${counts}; a range, since the file omits the smallest paths`;
};

export class Toolbar {
  /** @param {Explorer} explorer */
  constructor(explorer) {
    this.explorer = explorer;
    this.searchInput = html("input", {
      class: "search",
      type: "search",
      placeholder: "Search",
      "aria-label": "Search",
      title: "Text or a regular expression",
      autocapitalize: "off",
      spellcheck: "false",
    });
    this.searchInput.addEventListener("input", () => explorer.editQuery(this.searchInput.value));
    this.stepButtons = html(
      "span",
      { class: "group" },
      button({ "aria-label": "Previous match" }, () => explorer.stepMatches(-1), "‹"),
      button({ "aria-label": "Next match" }, () => explorer.stepMatches(1), "›"),
    );
    this.matchSummary = html("output", { class: "matched" });
    this.matchBar = html("div", { class: "bar" }, this.stepButtons, this.matchSummary);
    this.sizeSelect = createSelect(["both", "before", "after"], (sizeBy) => explorer.update({ sizeBy }));
    this.colorSelect = createSelect(["total", "self"], (colorBy) => explorer.update({ colorBy }));
    this.hideCheckbox = createCheckbox((hidesUnchanged) => explorer.update({ hidesUnchanged }));
    this.collapseCheckbox = createCheckbox(() => explorer.toggleChains());
    const resetZoom = () => {
      // The button is about to be disabled, and would lose the focus.
      explorer.graph.element.focus({ preventScroll: true });
      explorer.zoomToBox(explorer.model.boxes[0]);
    };
    this.resetButton = button({}, resetZoom, "Reset zoom");
    this.tableButton = button({}, () => explorer.toggleTable(), "Functions");
    const optionsButton = button(
      { class: "narrow-only", "aria-expanded": "false", "aria-label": "Options and notes" },
      () => (optionsButton.ariaExpanded = String(explorer.element.classList.toggle("shows-options"))),
      "⋯",
    );
    const comparisonOptions = [
      createLabel("Width", this.sizeSelect),
      createLabel("Colour", this.colorSelect),
      createLabel(this.hideCheckbox, "Hide unchanged"),
    ];
    const controls = html(
      "div",
      { class: "bar" },
      this.searchInput,
      html(
        "span",
        { class: "options" },
        ...(explorer.model.data.hasTwoSides ? comparisonOptions : []),
        createLabel(this.collapseCheckbox, "Collapse chains"),
      ),
      html(
        "span",
        { class: "group actions" },
        this.resetButton,
        this.tableButton,
        button({ class: "wide-only", "aria-label": "Help" }, () => explorer.keyboard.toggleHelp(), "?"),
        optionsButton,
      ),
    );
    this.element = html("div", { class: "toolbar" }, controls, this.matchBar);
  }

  update() {
    const { matches, state, table } = this.explorer;
    if (this.searchInput.value !== state.query) this.searchInput.value = state.query;
    this.sizeSelect.value = state.sizeBy;
    this.colorSelect.value = state.colorBy;
    this.hideCheckbox.checked = state.hidesUnchanged;
    this.collapseCheckbox.checked = state.collapsesChains;
    this.collapseCheckbox.indeterminate = state.collapsesChains && state.expandedChains.length > 0;
    this.resetButton.disabled = state.zoom.id === 0;
    this.tableButton.ariaPressed = String(table?.element.isConnected ?? false);
    this.matchBar.hidden = !matches;
    this.stepButtons.hidden = !matches?.boxes.length;
    this.matchSummary.textContent = describeMatches(this.explorer);
  }
}
