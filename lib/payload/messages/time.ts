const formatsByZone = new Map<string | undefined, Intl.DateTimeFormat[]>();
const PARTS = { year: "numeric", month: "2-digit", day: "2-digit", hour: "2-digit", minute: "2-digit" } as const;

/** Such as "2026-08-20 14:34 CEST". Without a zone, in the server's. */
export function localTime(time: string | number, timeZone?: string): string {
  // Each of the two locales knows the names of its own continent's zones, and writes GMT+2 for the others.
  const formats =
    formatsByZone.get(timeZone) ??
    ["en-US", "en-GB"].map(
      (locale) => new Intl.DateTimeFormat(locale, { ...PARTS, hourCycle: "h23", timeZoneName: "short", timeZone }),
    );
  formatsByZone.set(timeZone, formats);
  let parts: Record<string, string> = {};
  for (const format of formats) {
    parts = Object.fromEntries(format.formatToParts(new Date(time)).map(({ type, value }) => [type, value]));
    if (!parts.timeZoneName?.startsWith("GMT")) break;
  }
  return `${parts.year}-${parts.month}-${parts.day} ${parts.hour}:${parts.minute} ${parts.timeZoneName}`;
}
