// The text around the graph: the headline, the findings, the legend and the notes.

import { button, html } from "../common/dom.js";
import { getThemeColor } from "./graph.js";

/** @typedef {import("./explorer.js").Explorer} Explorer */

/** @type {Record<string, string>} */
const FINDING_SYMBOLS = { regression: "▲", improvement: "▼", shift: "↔" };

/** @type {(data: import("./model.js").Data, ...roles: string[]) => HTMLElement[]} */
const createParagraphs = ({ paragraphs }, ...roles) =>
  paragraphs
    .filter(([role]) => roles.includes(role))
    .map(([role, text]) => html(role === "headline" ? "h1" : "p", { class: role }, text));

export class Header {
  /** @param {Explorer} explorer */
  constructor(explorer) {
    const { data, findings } = explorer.model;
    this.findingButtons = findings.map(({ kind, label, figure, description }, index) =>
      button(
        { class: `name finding-${kind}`, title: description },
        () => explorer.openFinding(index),
        html("span", { class: kind }, FINDING_SYMBOLS[kind]),
        ` ${label} `,
        html("b", { class: kind }, figure),
      ),
    );
    this.element = html(
      "header",
      { class: "summary" },
      ...createParagraphs(data, "title", "subtitle"),
      html("div", { class: "headline-row" }, ...createParagraphs(data, "headline", "inputs")),
      ...createParagraphs(data, "conclusion", "advice", "gate", "warning"),
      html(
        "nav",
        { class: "findings", "aria-label": "Causes", hidden: findings.length === 0 },
        ...this.findingButtons,
      ),
    );
  }

  /** @param {number} findingIndex */
  update(findingIndex) {
    this.findingButtons.forEach((element, index) => (element.ariaCurrent = String(index === findingIndex)));
    if (findingIndex !== this.findingIndex)
      this.findingButtons[findingIndex]?.scrollIntoView({ block: "nearest", inline: "nearest" });
    /** @type {number | undefined} */
    this.findingIndex = findingIndex;
  }
}

export class Footer {
  /** @param {import("./model.js").Data} data */
  constructor(data) {
    this.data = data;
    const entries = data.legend.map(([color, text]) => {
      const swatch = html("span", { class: "swatch", hidden: !color });
      if (color) swatch.style.background = getThemeColor(color);
      return html("span", { class: "group" }, swatch, text);
    });
    this.widthEntry = html("span");
    this.element = html(
      "footer",
      { class: "muted" },
      html("div", { class: "legend" }, ...entries, this.widthEntry),
      ...createParagraphs(data, "notes"),
    );
  }

  /** @param {import("./model.js").SizeBy} sizeBy */
  update(sizeBy) {
    const sides = sizeBy === "both" ? "before + after" : sizeBy;
    this.widthEntry.textContent = `Width: ${this.data.hasTwoSides ? sides : "share of the total"}`;
  }
}
