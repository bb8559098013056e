import { hash } from "node:crypto";
import { type Configuration, perConfiguration } from "@/lib/config/configuration";
import type { Source } from "@/lib/config/sources";

/** Looked up by its hash, so that the time a look-up takes says nothing of a key. */
const digest = (key: string): string => hash("sha256", key, "base64");

const byKey = perConfiguration(({ sources }) => {
  const entries = [...sources.values()].flatMap((source) =>
    [{ key: source.key, until: Number.POSITIVE_INFINITY }, ...source.old_keys].flatMap(({ key, until }) =>
      // The mail port asks in lower case.
      [key, ...(source.kind === "mail" ? [key.toLowerCase()] : [])].map(
        (one) => [digest(one), { source, until }] as const,
      ),
    ),
  );
  return new Map(entries);
});

/** The source that has or had this key. `works` is false once the key has been replaced and its day is over. */
export function sourceWithKey(
  configuration: Configuration,
  key: string,
  now: number,
): { source: Source; works: boolean } | undefined {
  const found = byKey(configuration).get(digest(key));
  return found && { source: found.source, works: now < found.until };
}
