import { readdirSync } from "node:fs";
import { dirname } from "node:path";

/** The path of every page under app/, with `{id}` for a parameter. */
export const PAGES = readdirSync("app", { recursive: true })
  .filter((file) => /(^|\/)page\.tsx$/.test(file))
  .map((file) => `/${dirname(file)}`.replace(/\/(\(.*?\)|\.$)/g, "").replace(/\[(\w+)\]/g, "{$1}") || "/");
