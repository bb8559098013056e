"use client";

import { useSearchParams } from "next/navigation";
import { type ReactNode, useEffect } from "react";
import { useUser } from "@/components/api/user";
import { EmergencyControl } from "@/components/shell/emergency";
import { settingsTabsFor } from "@/components/shell/navigation";
import { Tabs } from "@/components/ui/tabs";
import { Account } from "./account";
import { ApiReference } from "./api-reference";
import { AuditLog } from "./audit-log";
import { Catalogue } from "./catalogue";
import { Egress } from "./egress";
import { BackupsAndDisk } from "./storage";
import { Tokens } from "./tokens";
import { Users } from "./users";

const CONTENT = {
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

export function SettingsTabs(): ReactNode {
  const asked = useSearchParams().get("tab");
  const tabs = settingsTabsFor(useUser().role);
  const { value } = tabs.find((tab) => tab.value === asked) ?? (tabs[0] as (typeof tabs)[number]);
  const labels = Object.fromEntries(tabs.map((tab) => [tab.value, tab.label]));
  const Content = CONTENT[value];

  // On a phone, a link can lead to a tab that lies beyond the edge.
  // biome-ignore lint/correctness/useExhaustiveDependencies: the selected tab is found in the page
  useEffect(() => {
    document.querySelector("[role=tab][aria-selected=true]")?.scrollIntoView({ block: "nearest", inline: "center" });
  }, [value]);

  // The whole query is replaced, because one tab's filters mean nothing to the next.
  const open = (tab: string) => history.replaceState(null, "", `?tab=${tab}`);
  return (
    <Tabs label="Settings" value={value} onChange={open} options={labels}>
      <Content />
    </Tabs>
  );
}
