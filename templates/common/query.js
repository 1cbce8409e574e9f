/**
 * The patterns of a search: `query` as literal text and, if it is valid, as a regular expression.
 * @type {(query: string, ignoreCase: boolean) => RegExp[]}
 */
export const compileQuery = (query, ignoreCase) => {
  const flags = ignoreCase ? "i" : "";
  const patterns = [new RegExp(query.replace(/[^\w\s]/g, "\\$&"), flags)];
  try {
    patterns.push(new RegExp(query, flags));
  } catch {
    // An incomplete expression, or a name such as `f(*`, matches as literal text only.
  }
  return patterns;
};
