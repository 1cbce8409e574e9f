// The behaviour of flamegraph.pl's SVG, with its element ids and URL parameters.

import { setAttributes } from "../common/dom.js";
import { Controls } from "./controls.js";
import { decodeFrames, findMatches, formatMatchedShare, getTooltip } from "./model.js";
import { FramePainter } from "./painter.js";
import { readUrlState, writeUrlState } from "./url_state.js";

/** @typedef {import("./model.js").Frame} Frame */

/**
 * A reference to `#background` resolves in the whole page, to the host's element or another graph's.
 * @type {(root: SVGSVGElement) => void}
 */
const makeGradientIdUnique = (root) => {
  const id = `flamediff-background-${Math.random().toString(36).slice(2)}`;
  root.querySelector("linearGradient")?.setAttribute("id", id);
  root.querySelector(":scope > rect")?.setAttribute("fill", `url(#${id})`);
};

/** @type {(event: KeyboardEvent) => string} */
const getShortcut = ({ key, code, ctrlKey, metaKey, shiftKey, altKey }) => {
  if (shiftKey || altKey) return "";
  if (!ctrlKey && !metaKey) return key;
  // With a non-Latin layout, a shortcut goes by the key's position.
  return `Ctrl-${(/^[ -~]/.test(key) ? key : code.replace("Key", "")).toUpperCase()}`;
};

export class ClassicViewer {
  /** @param {SVGSVGElement} root */
  constructor(root) {
    /** @type {import("./model.js").Data} */
    this.data = JSON.parse(root.querySelector(":scope > #flamediff-data")?.textContent ?? "");
    this.group = /** @type {SVGGElement} */ (root.querySelector(":scope > #frames"));
    this.frames = decodeFrames(this.data, [...this.group.children]);
    this.frameByElement = new Map(this.frames.map((frame) => [frame.element, frame]));
    this.painter = new FramePainter(this.data, this.frames);
    this.controls = new Controls(root, this.data);
    this.zoomFrame = this.frames[0];
    this.query = "";
    /** The URL and the keyboard then belong to the host page. */
    this.isInline = root.parentNode !== document;

    setAttributes(root, { tabindex: -1 });
    this.addPointerListeners();
    const keyboardTarget = /** @type {GlobalEventHandlers} */ (this.isInline ? root : window);
    keyboardTarget.addEventListener("keydown", (event) => this.handleKey(event) && event.preventDefault());
    this.controls.input.addEventListener("input", () => this.setQuery(this.controls.input.value));
    addEventListener("scroll", () => this.controls.followViewport(), { capture: true, passive: true });
    if (this.isInline) {
      makeGradientIdUnique(root);
    } else {
      addEventListener("popstate", () => this.restoreUrlState());
      this.restoreUrlState();
    }
  }

  addPointerListeners() {
    const { controls, group } = this;
    controls.unzoom.addEventListener("click", () => this.setZoom(this.frames[0]));
    controls.search.addEventListener("click", () => this.toggleSearch());
    controls.ignoreCase.addEventListener("click", () => this.toggleIgnoreCase());
    group.addEventListener("click", (event) => {
      const frame = this.findFrame(event);
      if (!frame || (frame.element.localName === "a" && !event.ctrlKey && !event.metaKey)) return;
      event.preventDefault();
      this.setZoom(frame);
    });
    group.addEventListener("mouseover", (event) => {
      const frame = this.findFrame(event);
      controls.showDetails(frame ? `${this.data.nameType} ${getTooltip(frame.element)}` : "");
    });
    group.addEventListener("mouseout", () => controls.showDetails(""));
  }

  /**
   * Returns whether the key had an effect.
   * @param {KeyboardEvent} event
   */
  handleKey(event) {
    const { controls } = this;
    const shortcut = getShortcut(event);
    const button = controls.buttons.find((element) => element === event.target);
    if (shortcut === "Ctrl-F" || shortcut === "F3") {
      this.toggleSearch();
    } else if (shortcut === "Ctrl-I") {
      this.toggleIgnoreCase();
    } else if (shortcut === "Escape" && (this.query || controls.isSearchBoxOpen)) {
      this.setQuery("");
      controls.closeSearchBox();
    } else if (shortcut === "Enter" && event.target === controls.input) {
      controls.closeSearchBox();
    } else if (shortcut === "Enter" && button) {
      button.dispatchEvent(new MouseEvent("click"));
    } else {
      return false;
    }
    return true;
  }

  /** @param {Event} event */
  findFrame({ target }) {
    const element = target instanceof Element ? target.closest("#frames > *") : null;
    return element ? this.frameByElement.get(element) : undefined;
  }

  /** Clears the search, and starts a new one unless that had matches. */
  toggleSearch() {
    const hadMatches = this.painter.matches.size > 0;
    this.setQuery("");
    if (hadMatches) this.controls.closeSearchBox();
    else this.controls.openSearchBox();
  }

  toggleIgnoreCase() {
    this.controls.ignoreCase.classList.toggle("show");
    this.showSearch(this.query);
  }

  /** @param {Frame} frame */
  setZoom(frame) {
    this.showZoom(frame);
    const { x, y } = frame.parent ? this.painter.getStaticAttributes(frame) : { x: "", y: "" };
    if (!this.isInline) writeUrlState({ x, y }, true);
  }

  /** @param {string} query */
  setQuery(query) {
    this.showSearch(query);
    if (!this.isInline) writeUrlState({ s: query }, false);
  }

  restoreUrlState() {
    const { x, y, s = "" } = readUrlState();
    /** @type {(frame: Frame) => boolean} */
    const isSelected = (frame) => {
      const attributes = this.painter.getStaticAttributes(frame);
      return frame.value > 0 && attributes.x === x && attributes.y === y;
    };
    this.showZoom((x && this.frames.find(isSelected)) || this.frames[0]);
    this.showSearch(s);
  }

  /** @param {Frame} frame */
  showZoom(frame) {
    if (frame === this.zoomFrame || frame.value === 0) return;
    this.zoomFrame = frame;
    this.painter.paintZoom(frame);
    this.controls.unzoom.classList.toggle("hide", !frame.parent);
    this.showMatchedShare();
  }

  /** @param {string} query */
  showSearch(query) {
    if (!query && !this.query) return;
    const { input, search, ignoreCase } = this.controls;
    this.query = query;
    if (input.value !== query) input.value = query;
    const matches = findMatches(this.frames, query, ignoreCase.classList.contains("show"));
    this.painter.paintMatches(matches);
    search.textContent = search.classList.toggle("show", matches.size > 0) ? "Reset Search" : "Search";
    this.showMatchedShare();
  }

  showMatchedShare() {
    const { matches } = this.painter;
    if (matches.size > 0) this.controls.showMatched(formatMatchedShare(this.frames, matches, this.zoomFrame));
    else this.controls.showMatched(this.query && "No matches");
    this.controls.showDetails(this.controls.details.textContent?.trim() ?? "");
  }
}
