// npm runs this to pack Tierhook and to install it from git, and both need the build. It also runs it after a
// plain `npm install` in a checkout, where the build can wait for `npm start`.
import { copyFileSync, existsSync, mkdirSync, realpathSync, unlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { installLocked } from "./install.js";
import { ROOT } from "./run.js";

const { npm_command, npm_config_global, npm_config_global_prefix = "", npm_config_local_prefix } = process.env;
const inCheckout = ["install", "ci"].includes(npm_command) && npm_config_local_prefix === ROOT && !npm_config_global;

// `npm install --global git+…` runs a second, also global, install in its temporary clone. That one replaces the
// package's folder, and the dependencies already in it, with a link to the clone, which is then deleted.
const installed = join(npm_config_global_prefix, "lib/node_modules/tierhook");
const linksToClone =
  basename(ROOT).startsWith("git-clone") && existsSync(installed) && realpathSync(installed) === ROOT;

if (linksToClone) {
  unlinkSync(installed);
  mkdirSync(installed);
}
if (!inCheckout) await import("./build.js");
if (linksToClone) {
  for (const file of ["package.json", "package-lock.json"]) copyFileSync(join(ROOT, file), join(installed, file));
  installLocked(installed, "--omit=dev");
}
