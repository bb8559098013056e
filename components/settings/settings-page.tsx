"use client";

import { useSearchParams } from "next/navigation";
import { type ReactNode, useEffect } from "react";
import { EmergencyControl } from "@/components/shell/emergency";
import { type SettingsTab, useSettingsTabs } from "@/components/shell/navigation";
import { PageHeader } from "@/components/ui/layout";
import { Tabs } from "@/components/ui/tabs";
import { Account } from "./account";
import { ApiReference } from "./api-reference";
import { AuditLog } from "./audit-log";
import { Catalogue } from "./catalogue";
import { Egress } from "./egress";
import { BackupsAndDisk } from "./storage";
import { Tokens } from "./tokens";
import { Users } from "./users";

const CONTENTS: Record<SettingsTab["value"], () => ReactNode> = {
  users: Users,
  tokens: Tokens,
  account: Account,
  audit: AuditLog,
  storage: BackupsAndDisk,
  egress: Egress,
  emergency: EmergencyControl,
  catalogue: Catalogue,
  api: ApiReference,
};

export function SettingsPage(): ReactNode {
  const asked = useSearchParams().get("tab");
  const tabs = useSettingsTabs();
  const { value } = tabs.find((tab) => tab.value === asked) ?? (tabs[0] as SettingsTab);
  const Content = CONTENTS[value];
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
