/** The user's menu writes it, and the root layout reads it. */
export const THEME_COOKIE = "tierhook.theme";
