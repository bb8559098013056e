"use client";

import { useSearchParams } from "next/navigation";
import { type ReactNode, useEffect } from "react";
import { useUser } from "@/components/api/user";
import { EmergencyControl } from "@/components/shell/emergency";
import { PageHeader } from "@/components/ui/layout";
import { Tabs } from "@/components/ui/tabs";
import { allows } from "@/lib/base/roles";
import { Account } from "./account";
import { ApiReference } from "./api-reference";
import { AuditLog } from "./audit-log";
import { Catalogue } from "./catalogue";
import { Egress } from "./egress";
import { BackupsAndDisk } from "./storage";
import { Tokens } from "./tokens";
import { Users } from "./users";

/** Each with the least role that sees it. */
const TABS = [
  { value: "users", label: "Users", role: "admin", Content: Users },
  { value: "tokens", label: "Tokens", role: "admin", Content: Tokens },
  { value: "account", label: "Your account", role: "viewer", Content: Account },
  { value: "audit", label: "Audit log", role: "admin", Content: AuditLog },
  { value: "storage", label: "Backups and disk", role: "admin", Content: BackupsAndDisk },
  { value: "egress", label: "Egress policy", role: "viewer", Content: Egress },
  { value: "emergency", label: "Emergency stop", role: "operator", Content: EmergencyControl },
  { value: "catalogue", label: "Event catalogue", role: "viewer", Content: Catalogue },
  { value: "api", label: "API reference", role: "viewer", Content: ApiReference },
] as const;
type Tab = (typeof TABS)[number];

export function useSettingsTabs(): Tab[] {
  const { role } = useUser();
  return TABS.filter((tab) => allows(role, tab.role));
}

export function SettingsPage(): ReactNode {
  const asked = useSearchParams().get("tab");
  const tabs = useSettingsTabs();
  const { value, Content } = tabs.find((tab) => tab.value === asked) ?? (tabs[0] as Tab);
  const labels = Object.fromEntries(tabs.map((tab) => [tab.value, tab.label]));

  // On a phone, a link can lead to a tab that lies beyond the edge.
  // biome-ignore lint/correctness/useExhaustiveDependencies: the selected tab is found in the page
  useEffect(() => {
    document.querySelector("[role=tab][aria-selected=true]")?.scrollIntoView({ block: "nearest", inline: "center" });
  }, [value]);

  // The whole query is replaced, because one tab's filters mean nothing to the next.
  const open = (tab: string) => history.replaceState(null, "", `?tab=${tab}`);
  return (
    <>
      <PageHeader title="Settings" />
      <Tabs label="Settings" value={value} onChange={open} options={labels}>
        <Content />
      </Tabs>
    </>
  );
}
