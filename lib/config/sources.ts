import { hash } from "node:crypto";
import type { Scope } from "@/lib/events/scope";
import type { KindName } from "@/lib/sources";

export const SOURCE_LEVELS = ["info", "problem", "urgent"] as const;

/** One sender's own address. */
export interface Source {
  /** Stays through a rename. */
  id: string;
  /** Begins the type of each of its events. */
  name: string;
  kind: KindName;
  /** The address is `/in/<key>`. */
  key: string;
  /** The variable that `key` was read from. */
  key_env?: string;
  /** The keys before a rotation, each with the time in epoch milliseconds until which it works. */
  old_keys: { key: string; until: number }[];
  secret?: string;
  secret_env?: string;
  /** What a message of free text is, if it states no level. With `urgent`, so is all of the source's bad news. */
  level?: (typeof SOURCE_LEVELS)[number];
  scope: Scope;
  enabled: boolean;
  /** The configuration file owns it. */
  managed: boolean;
}

/** Long enough not to be guessed, and fit for a path and for a mail address. */
const KEY = /^[\w-]{16,64}$/;

/** The key in a variable of this process, or why there is none. */
export function keyIn(variable: string): { key?: string; fault?: string } {
  const key = process.env[variable]?.trim();
  if (!key) return { fault: `The variable ${variable} is not set for the web process.` };
  return KEY.test(key) ? { key } : { fault: `The variable ${variable} must hold 16 to 64 letters, digits, _ and -.` };
}

/** While its variable holds no key, a source has one that nobody was given, so that an earlier one stops working. */
export function withKeyFromVariable(source: Source): Source {
  if (!source.key_env) return source;
  const { key = hash("sha256", source.key).slice(0, 32) } = keyIn(source.key_env);
  return { ...source, key, old_keys: source.old_keys.filter((old) => old.key !== key) };
}
