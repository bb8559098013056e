import { ApiError } from "@/components/api/client";
import type { LevelData } from "@/components/config/use-level";
import type { FieldError } from "@/lib/base/errors";
import { FIELDS, type FieldName, setsUrl, type TargetView } from "@/lib/config/fields";
import { inheritedTarget } from "./bases";
import { type Draft, type HeaderRow, toEntry } from "./draft";

/** A draft as the level's entry. It works out `define`, and leaves the queue's fields to the level that sets the URL. */
export function targetEntry(level: LevelData, draft: Draft): TargetView {
  const entry = toEntry(draft) as TargetView;
  if (!inheritedTarget(level, entry.name)) return level.scope === "global" ? entry : { ...entry, define: true };
  if (setsUrl(entry)) return entry;
  return toEntry(
    Object.fromEntries(Object.entries(draft).filter(([name]) => FIELDS[name as FieldName].kind !== "lane")),
  ) as TargetView;
}

/** Refuses what the server would misread: a new target under a name in use, one header in two rows, an open question. */
export function checkDraft(level: LevelData, draft: Draft, isNew: boolean, prefix: string, asks: boolean): void {
  const entry = toEntry(draft);
  const errors: FieldError[] = [];
  const refuse = (field: string, message: string) => errors.push({ path: prefix + field, message });

  const address = draft.url_env === undefined ? "url" : "url_env";
  if (isNew && !setsUrl(entry)) refuse(address, "Fill this in.");
  if (asks) refuse(address, "This is another host. Say below whether it gets the credentials and headers.");
  if (isNew && level.explanation.targets.some((target) => target.name === entry.name)) {
    refuse("name", "This level already has a target of this name. Choose another, or edit that one.");
  }
  const headers = ((draft.headers ?? []) as HeaderRow[]).map(([header]) => header.trim()).filter(Boolean);
  const repeated = headers.find((header, index) => headers.indexOf(header) !== index);
  if (repeated) refuse(`headers.${repeated}`, `${repeated} is set twice. Keep one.`);

  if (errors.length > 0) throw new ApiError({ code: "invalid", detail: "Some fields are not valid.", errors });
}
