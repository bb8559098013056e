import type { Scope } from "@/lib/events/scope";
import type { KindName } from "@/lib/sources";

/** One sender's own address. */
export interface Source {
  /** Stays through a rename. */
  id: string;
  /** Begins the type of each of its events. */
  name: string;
  kind: KindName;
  /** The address is `/in/<key>`. */
  key: string;
  /** The keys before a rotation, each with the time in epoch milliseconds until which it works. */
  old_keys: { key: string; until: number }[];
  secret?: string;
  secret_env?: string;
  scope: Scope;
  enabled: boolean;
  /** The configuration file owns it. */
  managed: boolean;
}
