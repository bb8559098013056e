import { existsSync, readFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import { decodeUtf8 } from "@/lib/base/encoding";
import { readSettings, type Settings } from "@/lib/base/settings";
import { parseEnvFile } from "./env-file.js";

/** The environment, filled in from `.env` in the working directory. Targets' `_env` fields see that file too. */
export function loadSettings(dotenv = true): Settings {
  if (dotenv && existsSync(".env")) {
    const file = parseEnvFile(decodeUtf8(readFileSync(".env"), "The file .env"));
    for (const [name, value] of Object.entries(file)) process.env[name] ||= value;
  }
  return readSettings(process.env);
}

/** A secret is never an argument: other users of the machine can read those. */
export async function secretFromStdin(): Promise<string> {
  return (await text(process.stdin)).replace(/\r?\n$/, "");
}
