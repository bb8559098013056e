import { build } from "esbuild";
import { expect, test } from "vitest";

test("the libraries for mail and MQTT are loaded only by sending with them", async () => {
  const { metafile } = await build({
    entryPoints: ["cli/main.ts"],
    bundle: true,
    packages: "external",
    platform: "node",
    format: "esm",
    write: false,
    metafile: true,
  });
  const loaded = (file, seen = new Set([file])) => {
    for (const { path, kind } of metafile.inputs[file]?.imports ?? []) {
      const waitsForASend = kind === "dynamic-import" && /^lib\/transport\/\w+\/index\.ts$/.test(file);
      // The demo runs a broker of its own, and no other command loads it.
      const waitsForTheDemo = kind === "dynamic-import" && path.startsWith("cli/demo/");
      if (!waitsForASend && !waitsForTheDemo && !seen.has(path)) loaded(path, seen.add(path));
    }
    return [...seen];
  };
  const libraries = (file) => loaded(file).filter((path) => /^(nodemailer|mqtt)\b/.test(path));
  expect(loaded("cli/main.ts")).toContain("lib/transport/mqtt/index.ts");
  expect(libraries("cli/main.ts")).toEqual([]);
  expect(libraries("lib/transport/mqtt/connection.ts")).toEqual(["mqtt", "mqtt-packet/constants.js"]);
});
