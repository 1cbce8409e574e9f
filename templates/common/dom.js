// Builds elements. Text only ever becomes text nodes, so no name can turn into markup.

/** @typedef {Record<string, string | number | boolean | undefined>} Attributes */

/** @type {(element: Element, attributes: Attributes) => void} */
export const setAttributes = (element, attributes) => {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === undefined || value === false) element.removeAttribute(name);
    else
      element.setAttribute(name, String(typeof value === "number" ? Math.round(value * 100) / 100 : value));
  }
};

/** @type {(namespace: string, tag: string, attributes: Attributes, children: (Node | string)[]) => any} */
const createElement = (namespace, tag, attributes, children) => {
  const element = document.createElementNS(namespace, tag);
  setAttributes(element, attributes);
  element.append(...children);
  return element;
};

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export const html = (tag, attributes = {}, ...children) =>
  createElement("http://www.w3.org/1999/xhtml", tag, attributes, children);

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 * @returns {SVGElementTagNameMap[Tag]}
 */
export const svg = (tag, attributes = {}, ...children) =>
  createElement("http://www.w3.org/2000/svg", tag, attributes, children);

/** @type {(attributes: Attributes, onClick: () => void, ...children: (Node | string)[]) => HTMLButtonElement} */
export const button = (attributes, onClick, ...children) => {
  const element = html("button", { type: "button", ...attributes }, ...children);
  element.addEventListener("click", onClick);
  return element;
};
