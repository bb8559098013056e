/** Props for a box whose text has to stay as it is typed: a name, a URL, a secret. */
export const VERBATIM = { autoComplete: "off", autoCapitalize: "none", spellCheck: false };
