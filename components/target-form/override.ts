import { CREDENTIAL_FIELDS } from "@/lib/config/credentials";
import type { FieldName } from "@/lib/config/fields";
import type { Draft } from "./draft";

/** What a field starts from when it is overridden. A stored secret stays at its own level, so it is left out. */
export function overriding(field: FieldName, inherited: unknown): Draft {
  if (field === "events") return { events_add: [] };
  if (field === "when_events") return { when_events: inherited ?? [] };
  if (field === "headers") return { headers: [["", ""]] };
  if (!inherited || !CREDENTIAL_FIELDS.some((name) => name === field)) return { [field]: inherited ?? "" };
  const members = Object.entries(inherited).filter(([key, value]) => value !== null && !key.endsWith("_set"));
  return { [field]: Object.fromEntries(members) };
}
