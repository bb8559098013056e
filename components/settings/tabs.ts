import dynamic from "next/dynamic";
import type { ComponentType } from "react";
import { useUser } from "@/components/api/user";
import { LoadingState } from "@/components/ui/states";
import { allows } from "@/lib/base/roles";

/** Drawn by the server, a tab's buttons would show before their script has come, and a press would be lost. */
function onDemand(load: () => Promise<{ default: ComponentType }>): ComponentType {
  return dynamic(load, { ssr: false, loading: LoadingState });
}

/** Each with the least role that sees it. The palette lists them on every page, so a content loads when it is shown. */
const TABS = [
  { value: "users", label: "Users", role: "admin", Content: onDemand(() => import("./users")) },
  { value: "tokens", label: "Tokens", role: "admin", Content: onDemand(() => import("./tokens")) },
  { value: "account", label: "Your account", role: "viewer", Content: onDemand(() => import("./account")) },
  { value: "audit", label: "Audit log", role: "admin", Content: onDemand(() => import("./audit-log")) },
  { value: "storage", label: "Backups and disk", role: "admin", Content: onDemand(() => import("./storage")) },
  { value: "egress", label: "Egress policy", role: "viewer", Content: onDemand(() => import("./egress")) },
  { value: "emergency", label: "Emergency stop", role: "operator", Content: onDemand(() => import("./emergency")) },
  { value: "catalogue", label: "Event catalogue", role: "viewer", Content: onDemand(() => import("./catalogue")) },
  { value: "api", label: "API reference", role: "viewer", Content: onDemand(() => import("./api-reference")) },
] as const;
export type SettingsTab = (typeof TABS)[number];

export function useSettingsTabs(): SettingsTab[] {
  const { role } = useUser();
  return TABS.filter((tab) => allows(role, tab.role));
}
