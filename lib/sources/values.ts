// A sender may put any value anywhere. These read one as what is expected, or as nothing.
import { isTable } from "@/lib/base/text";

export type Fields = Record<string, unknown>;

export const table = (value: unknown): Fields => (isTable(value) ? value : {});

export const tables = (value: unknown): Fields[] => (Array.isArray(value) ? value.filter(isTable) : []);

export function text(value: unknown): string | undefined {
  if (typeof value === "number") return String(value);
  return (typeof value === "string" && value.trim()) || undefined;
}

export function firstLine(value: unknown, most = 100): string | undefined {
  const line = text(value)?.split(/[\r\n]/, 1)[0];
  return line && line.length > most ? `${line.slice(0, most - 1)}…` : line;
}

/** The parts that are there. */
export function joined(parts: (string | undefined | false)[], separator = "\n"): string | undefined {
  return parts.filter(Boolean).join(separator) || undefined;
}
