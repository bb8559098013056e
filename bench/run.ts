// `npm run bench -- [--rounds N] [suite…]`. docs/performance.md has the method.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { cpus, machine, totalmem } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { withClient } from "@/lib/base/db/connection";
import { type Lab, openLab } from "./lab";

if (!existsSync(join(import.meta.dirname, "node_modules"))) {
  execFileSync("npm", ["ci"], { cwd: import.meta.dirname, stdio: "inherit" });
}

// Imported only now, because they use the peers' packages.
const SUITES: Record<string, (lab: Lab, rounds: number) => Promise<void>> = {
  ...(await import("./suites/drain")),
  ...(await import("./suites/ingest")),
  ...(await import("./suites/latency")),
  ...(await import("./suites/lists")),
  ...(await import("./suites/heavy")),
  ...(await import("./suites/scale")),
  ...(await import("./suites/neighbour")),
  ...(await import("./suites/footprint")),
};

const { values, positionals } = parseArgs({
  options: { rounds: { type: "string", default: "5" } },
  allowPositionals: true,
});
const unknown = positionals.find((name) => !SUITES[name]);
if (unknown) throw new Error(`There is no suite ${unknown}. There are: ${Object.keys(SUITES).join(", ")}.`);

const lab = await openLab();
try {
  const { rows } = await withClient(lab.url, (client) =>
    client.query(
      "select name || ' ' || setting as line from pg_settings where name in ('server_version', 'fsync', 'synchronous_commit')",
    ),
  );
  console.log(
    `${cpus().length} cores (${machine()}), ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.version}`,
  );
  console.log(`PostgreSQL: ${rows.map(({ line }) => line).join(", ")}. Medians of ${values.rounds} rounds.`);
  for (const name of positionals.length > 0 ? positionals : Object.keys(SUITES)) {
    console.log(`\n${name}`);
    await SUITES[name]?.(lab, Number(values.rounds));
  }
} finally {
  await lab.close();
}
