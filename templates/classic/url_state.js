// Stores the zoom and the search in the query string, with flamegraph.pl's parameters.

/** @typedef {{ x?: string, y?: string, s?: string }} UrlState */

/** @type {(text: string) => string} */
const decodeValue = (text) => {
  try {
    return decodeURIComponent(text);
  } catch {
    return text; // A literal `%`.
  }
};

/**
 * URLSearchParams would decode the `+` of a regular expression as a space.
 * @type {() => Record<string, string>}
 */
const readEncodedParameters = () =>
  Object.fromEntries([...location.search.matchAll(/[?&]([^=&]+)=([^&]*)/g)].map((match) => match.slice(1)));

/** @type {() => UrlState} */
export const readUrlState = () =>
  Object.fromEntries(
    Object.entries(readEncodedParameters()).map(([name, text]) => [name, decodeValue(text)]),
  );

/**
 * Sets the parameters in `changes`, and removes those that are empty. A frame shares its history
 * with the host page, so only a top-level document adds an entry.
 * @type {(changes: UrlState, addsHistoryEntry: boolean) => void}
 */
export const writeUrlState = (changes, addsHistoryEntry) => {
  const parameters = readEncodedParameters();
  for (const [name, value] of Object.entries(changes)) parameters[name] = encodeURIComponent(value);
  const url = new URL(location.href);
  url.search = Object.entries(parameters)
    .flatMap(([name, text]) => (text ? [`${name}=${text}`] : []))
    .join("&");
  if (url.href === location.href) return;
  try {
    history[addsHistoryEntry && window === top ? "pushState" : "replaceState"](null, "", url);
  } catch {
    // A sandboxed document may not change its URL.
  }
};
