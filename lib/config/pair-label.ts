import { pairScope } from "@/lib/events/scope";
import { type Configuration, isConfigured } from "./configuration";

/** The label that a person chose or kept for a pair. In messages it beats the one that its events carry. */
export function configuredLabel(configuration: Configuration, uid: string | null): string | undefined {
  const pair = uid === null ? undefined : configuration.pairs.get(uid);
  return (pair && isConfigured(configuration, pairScope(pair.uid), pair) && pair.label) || undefined;
}
