import type { FieldName } from "./fields";

/** The fields that only one protocol has a use for, by the start of its URLs. The others ignore them. */
export const ONLY_FOR: Partial<Record<FieldName, "http" | "smtp" | "mqtt">> = {
  method: "http",
  headers: "http",
  signature: "http",
  email: "smtp",
  retain: "mqtt",
};

/** Whether a target with this URL has a use for the field. One with no URL yet counts as HTTP. */
export function isOfUse(field: FieldName, url: string): boolean {
  const protocol = /^(smtp|mqtt)s?:/i.exec(url)?.[1]?.toLowerCase() ?? "http";
  return (ONLY_FOR[field] ?? protocol) === protocol;
}
