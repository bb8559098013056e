import { createRequire } from "node:module";
import { dirname } from "node:path";

/** The folder of package.json, from the source and from the bundles in dist/ alike. */
export const PACKAGE_ROOT: string = dirname(createRequire(import.meta.url).resolve("#package"));
