import type { EmergencyStop } from "@/lib/config/routing";

export function describeStop({ scope, mode }: EmergencyStop): string {
  const what = mode === "all" ? "Nothing is sent" : "Sync, file and conflict events are not sent";
  return scope === "global" ? what : `${what} for ${scope.replace(/^account:[^:]*:/, "")}`;
}
