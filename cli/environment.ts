import { existsSync, readFileSync } from "node:fs";
import { parseEnv } from "node:util";
import { readSettings, type Settings } from "@/lib/settings";

/** The environment, filled in from `.env` in the working directory. Targets' `_env` fields see that file too. */
export function loadSettings(dotenv = true): Settings {
  if (dotenv && existsSync(".env")) {
    const file = parseEnv(new TextDecoder().decode(readFileSync(".env")));
    for (const [name, value] of Object.entries(file)) process.env[name] ||= value;
  }
  return readSettings(process.env);
}
