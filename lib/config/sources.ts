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
