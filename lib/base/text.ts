import { z } from "zod";

/** One line. Postgres stores neither NUL nor half a surrogate pair, and names end up in logs and terminals. */
export function line(max: number): z.ZodString {
  return z
    .string()
    .max(max)
    .refine((text) => !/[\p{Cc}\p{Cs}]/u.test(text), "Remove the line break or control character.");
}

/** Text that may run over several lines, such as a PEM or a template. */
export function prose(max: number): z.ZodString {
  return anyText(max).min(1);
}

/** Whatever Postgres can store. */
export function anyText(max: number): z.ZodString {
  return z
    .string()
    .max(max)
    .refine((text) => !text.includes("\0") && !/\p{Cs}/u.test(text), "Remove the NUL or the broken character.");
}

export function isTable(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof Date);
}

function isTimeZone(name: string): boolean {
  try {
    new Intl.DateTimeFormat("en", { timeZone: name });
    // Some releases of Node also take an offset, which knows nothing of daylight saving time.
    return /^[A-Za-z]/.test(name);
  } catch {
    return false;
  }
}

export const timeZoneSchema = z.string().max(64).refine(isTimeZone, "Write an IANA time zone, such as Europe/Berlin.");
