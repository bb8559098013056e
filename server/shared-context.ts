import type { Context } from "@/lib/base/context";

/** Next bundles its own copy of every module, so a module's variable would not reach the pages. */
const KEY = Symbol.for("tierhook.context");
const holder = globalThis as { [KEY]?: Context };

export function shareContext(ctx: Context): void {
  holder[KEY] = ctx;
}

/** The web process's context, for pages and next-auth. */
export function sharedContext(): Context {
  const ctx = holder[KEY];
  if (!ctx) throw new Error("The pages run inside the web process: start it with `tierhook serve` or `npm run dev`.");
  return ctx;
}
