// npm runs this to pack Tierhook and to install it from git, and both need the build. It also runs it after a
// plain `npm install` in a checkout, where the build can wait for `npm start`.
import { existsSync, mkdirSync, realpathSync, unlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { ROOT } from "./run.js";

const { npm_command, npm_config_global, npm_config_global_prefix = "", npm_config_local_prefix } = process.env;
const inCheckout = ["install", "ci"].includes(npm_command) && npm_config_local_prefix === ROOT && !npm_config_global;

// `npm install --global git+…` runs a second, also global, install in its temporary clone. That one replaces the
// package's folder with a link to the clone, which is then deleted, so the folder is put back here. It must hold no
// dependencies yet. That is why package.json has `bundleDependencies`: npm unpacks a package that bundles anything
// before its dependencies, and any other package at the same time as them. Any small dependency will do there.
const installed = join(npm_config_global_prefix, "lib/node_modules/tierhook");
const linksToClone =
  basename(ROOT).startsWith("git-clone") && existsSync(installed) && realpathSync(installed) === ROOT;

if (linksToClone) {
  unlinkSync(installed);
  mkdirSync(installed);
}
if (!inCheckout) await import("./build.js");
