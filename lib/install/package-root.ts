import { createRequire } from "node:module";
import { dirname } from "node:path";

/**
 * The folder of package.json, from the source and from the bundles in dist/ alike. The search starts above this
 * file's folder, because dist/ has a package.json of its own.
 */
export const PACKAGE_ROOT: string = dirname(createRequire(import.meta.dirname).resolve("#package"));
