import { readFileSync } from "node:fs";
import { join } from "node:path";

// What cloud-drive-sync writes: its config.toml, and the events that it posts.

export const EXAMPLE_TOML_FILE = join(import.meta.dirname, "../fixtures/config.toml");
export const EXAMPLE_EVENTS_FILE = join(import.meta.dirname, "../fixtures/events.jsonl");

export const EXAMPLE_TOML = readFileSync(EXAMPLE_TOML_FILE, "utf8");
/** Each is one event's JSON text. */
export const EXAMPLE_EVENTS = readFileSync(EXAMPLE_EVENTS_FILE, "utf8").trim().split("\n");
