// npm runs this to pack Tierhook and to install it from git, and both need the build. It also runs it after a
// plain `npm install` in a checkout, where the build can wait for `npm start`.
import { ROOT } from "./run.js";

const { npm_command, npm_config_global, npm_config_local_prefix } = process.env;
const inCheckout = ["install", "ci"].includes(npm_command) && npm_config_local_prefix === ROOT && !npm_config_global;
if (!inCheckout) await import("./build.js");
