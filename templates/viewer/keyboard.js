// Key bindings, and the dialog that lists them.

import { button, html } from "../common/dom.js";

/** @typedef {import("./explorer.js").Explorer} Explorer */
/** @typedef {[keys: string[], label: string, help: string, run: (key: string) => void]} Binding */

/** @type {<Value>(values: Value[], current: Value) => Value} */
const getNextValue = (values, current) => values[(values.indexOf(current) + 1) % values.length];

/** @type {(explorer: Explorer, key: string) => void} */
const moveSelection = (explorer, key) => {
  const { rows, frameByBox } = explorer.graph.layout;
  const frame = explorer.getSelectedFrame();
  let next = frameByBox.get(explorer.state.zoom);
  if (frame && (key === "ArrowLeft" || key === "ArrowRight"))
    next = rows[frame.row][rows[frame.row].indexOf(frame) + (key === "ArrowLeft" ? -1 : 1)];
  else if (frame && (key === "ArrowUp") === explorer.model.data.isRootOnTop) next = frame.parent;
  else if (frame)
    [next] = (rows[frame.row + 1] ?? [])
      .filter(({ parent }) => parent === frame)
      .sort((a, b) => b.width - a.width);
  const target = next ?? frame;
  if (!target) return;
  explorer.graph.element.focus({ preventScroll: true });
  explorer.selectFrame(target);
  explorer.tooltip.show(target, explorer.graph.getClientPosition(target));
};

/** @type {(explorer: Explorer) => Binding[]} */
const createComparisonBindings = (explorer) => [
  [
    ["n", "p"],
    "n, p",
    "Open the next or previous cause",
    (key) => explorer.stepFindings(key === "n" ? 1 : -1),
  ],
  [
    ["w"],
    "w",
    "Width by both, before or after",
    () => explorer.update({ sizeBy: getNextValue(["both", "before", "after"], explorer.state.sizeBy) }),
  ],
  [
    ["c"],
    "c",
    "Colour by total or self",
    () => explorer.update({ colorBy: getNextValue(["total", "self"], explorer.state.colorBy) }),
  ],
  [
    ["h"],
    "h",
    "Hide unchanged frames",
    () => explorer.update({ hidesUnchanged: !explorer.state.hidesUnchanged }),
  ],
];

/** @type {(explorer: Explorer) => Binding[]} */
const createBindings = (explorer) => [
  ...(explorer.model.data.hasTwoSides ? createComparisonBindings(explorer) : []),
  [["e"], "e", "Expand or collapse all chains", () => explorer.toggleChains()],
  [["t"], "t", "Show or hide the table of functions", () => explorer.toggleTable()],
  [
    ["/"],
    "/",
    "Search; Enter and Shift-Enter step through matches",
    () => explorer.toolbar.searchInput.select(),
  ],
  [
    ["ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight"],
    "Arrows",
    "Select a frame and show its figures",
    (key) => moveSelection(explorer, key),
  ],
  [["Enter"], "Enter", "Zoom to the selected frame, or expand it", () => explorer.activateSelection()],
  [["f"], "f", "Show its callers and callees", () => explorer.openSelectedFunction()],
  [["Backspace"], "Backspace", "Zoom out by one row", () => explorer.zoomOut()],
  [
    ["Escape"],
    "Esc",
    "Clear the search, close the function view, or reset the zoom",
    () => explorer.dismiss(),
  ],
  [["?"], "?", "Show or hide this help", () => explorer.keyboard.toggleHelp()],
];

/**
 * Whether `key` has a meaning of its own in `target`.
 * @type {(target: EventTarget | null, key: string) => boolean}
 */
const isKeyForTarget = (target, key) => {
  if (target instanceof HTMLInputElement && target.type === "search") return true;
  if (target instanceof HTMLSelectElement) return key.length > 1;
  if (!(target instanceof Element)) return false;
  if (key === "Enter") return target.matches("button, a");
  return key.startsWith("Arrow") && target.closest(".functions, .function-view, .help") !== null;
};

export class Keyboard {
  /**
   * @param {Explorer} explorer
   * @param {GlobalEventHandlers} eventSource
   */
  constructor(explorer, eventSource) {
    this.explorer = explorer;
    this.bindings = createBindings(explorer);
    const rows = this.bindings.map(([, label, help]) =>
      html("tr", {}, html("th", {}, label), html("td", { class: "text" }, help)),
    );
    this.closeButton = button({ class: "close", "aria-label": "Close" }, () => this.toggleHelp(), "✕");
    this.helpDialog = html(
      "div",
      { class: "help popup", role: "dialog", "aria-label": "Help", hidden: true },
      html("header", {}, html("h2", {}, "Keys"), this.closeButton),
      html("table", {}, ...rows),
    );
    eventSource.addEventListener("keydown", (event) => {
      if (this.handleKey(event)) event.preventDefault();
    });
  }

  toggleHelp() {
    this.helpDialog.hidden = !this.helpDialog.hidden;
    (this.helpDialog.hidden ? this.explorer.graph.element : this.closeButton).focus();
  }

  /**
   * Returns whether the key has a binding.
   * @param {KeyboardEvent} event
   */
  handleKey({ key, target, ctrlKey, metaKey, altKey, shiftKey }) {
    const { explorer } = this;
    const { searchInput } = explorer.toolbar;
    const isFind = (ctrlKey || metaKey) && key.toLowerCase() === "f";
    if (key === "Escape" && !this.helpDialog.hidden) this.toggleHelp();
    else if (target === searchInput && key === "Enter") explorer.stepMatches(shiftKey ? -1 : 1);
    else if (target === searchInput && key === "Escape") {
      explorer.update({ query: "" });
      explorer.graph.element.focus();
    } else {
      if (!isFind && (ctrlKey || metaKey || altKey || isKeyForTarget(target, key))) return false;
      const name = isFind ? "/" : key.length === 1 ? key.toLowerCase() : key;
      const binding = this.bindings.find(([keys]) => keys.includes(name));
      if (name === "/") searchInput.focus();
      binding?.[3](name);
      return binding !== undefined;
    }
    return true;
  }
}
