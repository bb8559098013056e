// Installs, generates and builds whatever is missing or older than its sources.
// `node scripts/build.js [client|cli|pages]` stops after that step.
import { createHash } from "node:crypto";
import { copyFileSync, existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { installPackages } from "./install.js";
import { ROOT, run } from "./run.js";

const SHARED = ["package.json", "package-lock.json", "tsconfig.json", "lib", "server"];

/**
 * Every other package goes into the command's bundle, since Node takes twice as long to start from their hundreds of
 * files. These have native code, read files of their own, or are loaded only by what needs them.
 * nodemailer must stay in the bundle: as a dependency it would conflict with the older one that next-auth names as a
 * peer, since `overrides` apply only in a checkout.
 */
const NOT_BUNDLED = [
  "next",
  "@node-rs/argon2",
  "node-pg-migrate",
  "tar-stream",
  "mqtt",
  "mqtt-packet",
  "smtp-server",
  "mailparser",
  "html-to-text",
];

/** Turbopack builds the pages in less than half the time, but it is not made for a 32-bit Raspberry Pi. */
const BUNDLER = ["x64", "arm64"].includes(process.arch) ? [] : ["--webpack"];

const STEPS = [
  {
    name: "client",
    doing: "Generating the database client",
    sources: ["package-lock.json", "prisma/schema.prisma", "prisma/models"],
    output: "lib/base/db/generated",
    make: () => run(process.execPath, ["scripts/generate.js"]),
  },
  {
    name: "cli",
    doing: "Building the command",
    sources: [...SHARED, "cli", "worker", "scripts/build.js"],
    output: "dist",
    make: bundle,
  },
  {
    name: "pages",
    doing: "Building the dashboard",
    sources: [...SHARED, "app", "components", "next.config.js", "postcss.config.js", "postcss.config.mjs"],
    output: ".next",
    make: () =>
      run(process.execPath, ["node_modules/next/dist/bin/next", "build", ...BUNDLER], {
        NODE_ENV: "production",
        NEXT_TELEMETRY_DISABLED: "1",
      }),
  },
];

/**
 * Leaves out zod's messages in other languages, which each command would otherwise read as it starts.
 * @type {import("esbuild").Plugin}
 */
const ONLY_ENGLISH = {
  name: "only-english",
  setup: (bundler) =>
    bundler.onLoad({ filter: /zod\/v4\/locales\/index\.js$/ }, () => ({
      contents: 'export { default as en } from "./en.js";',
    })),
};

/** @returns {Promise<void>} */
async function bundle() {
  const { build } = await import("esbuild");
  rmSync("dist", { recursive: true, force: true });
  await build({
    entryPoints: ["cli/main.ts"],
    outExtension: { ".js": ".mjs" },
    outdir: "dist",
    bundle: true,
    splitting: true,
    external: NOT_BUNDLED,
    plugins: [ONLY_ENGLISH],
    // Its main file finds the others while it runs, which a bundle cannot follow.
    alias: { "jsonc-parser": "jsonc-parser/lib/esm/main.js" },
    // Packages written as CommonJS ask for Node's own modules with `require`.
    banner: { js: 'const require = process.getBuiltinModule("module").createRequire(import.meta.url);' },
    format: "esm",
    platform: "node",
    target: "node20.19",
  }).catch(() => process.exit(1));
  copyFileSync("cli/launch.cjs", "dist/tierhook.js");
  writeFileSync("dist/package.json", '{ "type": "commonjs" }\n');
}

/**
 * By content, because a checkout or a copy changes the times of files.
 * @param {string[]} sources
 * @returns {string}
 */
function digest(sources) {
  const hash = createHash("sha256");
  for (const file of sources.filter(existsSync).flatMap(filesIn)) hash.update(file).update(readFileSync(file));
  return hash.digest("hex");
}

/**
 * @param {string} path
 * @returns {string[]}
 */
function filesIn(path) {
  if (!statSync(path).isDirectory()) return [path];
  const names = readdirSync(path).sort();
  return names.flatMap((name) => filesIn(join(path, name)));
}

process.chdir(ROOT);
installPackages();
for (const { name, doing, sources, output, make } of STEPS) {
  const stamp = join(output, ".built-from");
  const current = digest(sources);
  if (!existsSync(stamp) || readFileSync(stamp, "utf8") !== current) {
    console.error(`${doing}…`);
    rmSync(stamp, { force: true });
    await make();
    writeFileSync(stamp, current);
  }
  if (name === process.argv[2]) break;
}
