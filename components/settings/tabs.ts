import { lazy } from "react";
import { useUser } from "@/components/api/user";
import { allows } from "@/lib/base/roles";

/** Each with the least role that sees it. The palette lists them on every page, so a content loads when it is shown. */
const TABS = [
  { value: "users", label: "Users", role: "admin", Content: lazy(() => import("./users")) },
  { value: "tokens", label: "Tokens", role: "admin", Content: lazy(() => import("./tokens")) },
  { value: "account", label: "Your account", role: "viewer", Content: lazy(() => import("./account")) },
  { value: "audit", label: "Audit log", role: "admin", Content: lazy(() => import("./audit-log")) },
  { value: "storage", label: "Backups and disk", role: "admin", Content: lazy(() => import("./storage")) },
  { value: "egress", label: "Egress policy", role: "viewer", Content: lazy(() => import("./egress")) },
  { value: "emergency", label: "Emergency stop", role: "operator", Content: lazy(() => import("./emergency")) },
  { value: "catalogue", label: "Event catalogue", role: "viewer", Content: lazy(() => import("./catalogue")) },
  { value: "api", label: "API reference", role: "viewer", Content: lazy(() => import("./api-reference")) },
] as const;
export type SettingsTab = (typeof TABS)[number];

export function useSettingsTabs(): SettingsTab[] {
  const { role } = useUser();
  return TABS.filter((tab) => allows(role, tab.role));
}
