import { formatCount } from "@/lib/counts";

/** A length of time in its largest whole unit: "45 s", "12 min", "3 h", "2 days". */
export function formatDuration(seconds: number): string {
  if (seconds < 60) return `${Math.floor(seconds)} s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min`;
  if (seconds < 2 * 86_400) return `${Math.floor(seconds / 3600)} h`;
  return `${formatCount(Math.floor(seconds / 86_400))} days`;
}

export function formatLatency(milliseconds: number): string {
  return milliseconds < 999.5 ? `${Math.round(milliseconds)} ms` : `${Number((milliseconds / 1000).toFixed(1))} s`;
}

/** In the browser's own time zone and language, so never call it while rendering on the server. */
export function formatExactTime(time: string | number): string {
  return new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "long" });
}

export function capital(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
