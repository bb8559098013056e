export { formatDuration } from "@/lib/base/counts";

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
