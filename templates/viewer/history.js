// Keeps the view in the URL fragment, so that it can be shared and Back undoes one step.

/** @typedef {import("./model.js").Model} Model */

/**
 * @typedef {object} Selection
 * @property {string} query
 * @property {import("./model.js").ProfileFunction | undefined} func The one in the function view.
 * @property {number} findingIndex The current cause or cost shift, or -1.
 */

/** @typedef {import("./layout.js").View & Selection} State */

/**
 * Missing and invalid parameters take the values of the static picture.
 * @type {(model: Model, parameters: URLSearchParams) => State}
 */
export const parseState = ({ data, boxes, functions, findings }, parameters) => {
  /** @type {<Choice>(name: string, choices: Choice[]) => Choice | undefined} */
  const getChoice = (name, choices) => choices.find((choice) => choice === parameters.get(name));
  /** @type {(name: string) => number} */
  const getNumber = (name) => Number(parameters.get(name));
  const chains = getChoice("chains", ["collapsed", "expanded"]);
  return {
    zoom: boxes[getNumber("zoom")] ?? boxes[0],
    query: parameters.get("s") ?? "",
    sizeBy: getChoice("width", /** @type {const} */ (["both", "before", "after"])) ?? data.sizeBy,
    colorBy: getChoice("color", /** @type {const} */ (["total", "self"])) ?? data.colorBy,
    hidesUnchanged: parameters.has("hide"),
    collapsesChains: chains ? chains === "collapsed" : data.collapsesChains,
    expandedChains: (parameters.get("expand")?.split(".") ?? []).flatMap((id) => boxes[Number(id)] ?? []),
    func: functions[getNumber("function") || -1],
    findingIndex: findings[getNumber("cause") - 1] ? getNumber("cause") - 1 : -1,
  };
};

/** @type {(model: Model, state: State) => string} */
const formatState = ({ data }, state) => {
  const parameters = Object.entries({
    zoom: state.zoom.id,
    s: state.query,
    width: state.sizeBy !== data.sizeBy && state.sizeBy,
    color: state.colorBy !== data.colorBy && state.colorBy,
    hide: Number(state.hidesUnchanged),
    chains:
      state.collapsesChains !== data.collapsesChains && (state.collapsesChains ? "collapsed" : "expanded"),
    expand: state.expandedChains.map(({ id }) => id).join("."),
    function: state.func?.index,
    cause: state.findingIndex + 1,
  });
  return String(
    new URLSearchParams(parameters.flatMap(([name, value]) => (value ? [[name, String(value)]] : []))),
  );
};

export class ViewHistory {
  /**
   * @param {Model} model
   * @param {(state: State, scrollTop: number | undefined) => void} onRestore
   */
  constructor(model, onRestore) {
    this.model = model;
    this.restore = () =>
      onRestore(parseState(model, new URLSearchParams(location.hash.slice(1))), history.state?.scrollTop);
    addEventListener("popstate", this.restore);
  }

  /**
   * @param {State} state
   * @param {number} scrollTop
   * @param {boolean} isNewStep
   */
  save(state, scrollTop, isNewStep) {
    const url = new URL(location.href);
    url.hash = formatState(this.model, state);
    // An iframe shares the history of its host page.
    const addsEntry = isNewStep && url.href !== location.href && window === top;
    try {
      history[addsEntry ? "pushState" : "replaceState"]({ scrollTop }, "", url);
    } catch {
      // A sandboxed page may not change its URL, and browsers limit the rate of changes.
    }
  }
}
