"use client";

import { useSearchParams } from "next/navigation";
import { type ReactNode, useEffect } from "react";
import { useUser } from "@/components/api/user";
import { EmergencyControl } from "@/components/emergency/control";
import { Section } from "@/components/ui/headings";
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

const TABS = [
  { value: "users", label: "Users", role: "admin", Content: Users },
  { value: "tokens", label: "Tokens", role: "admin", Content: Tokens },
  { value: "account", label: "Your account", role: "viewer", Content: Account },
  { value: "audit", label: "Audit log", role: "admin", Content: AuditLog },
  { value: "storage", label: "Backups and disk", role: "admin", Content: BackupsAndDisk },
  { value: "egress", label: "Egress policy", role: "viewer", Content: Egress },
  { value: "emergency", label: "Emergency stop", role: "operator", Content: Emergency },
  { value: "catalogue", label: "Event catalogue", role: "viewer", Content: Catalogue },
  { value: "api", label: "API reference", role: "viewer", Content: ApiReference },
] as const;

function Emergency(): ReactNode {
  return (
    <Section
      title="Emergency stop"
      description="What it holds back becomes dead letters, which you can replay afterwards."
      className="max-w-3xl"
    >
      <EmergencyControl />
    </Section>
  );
}

export function SettingsTabs(): ReactNode {
  const { role } = useUser();
  const asked = useSearchParams().get("tab");
  const tabs = TABS.filter((tab) => allows(role, tab.role));
  const { value, Content } = tabs.find((tab) => tab.value === asked) ?? (tabs[0] as (typeof tabs)[number]);

  // On a phone, a link can lead to a tab that lies beyond the edge.
  useEffect(() => {
    document.querySelector("[role=tab][aria-selected=true]")?.scrollIntoView({ block: "nearest", inline: "center" });
  }, []);

  // The whole query is replaced, because one tab's filters mean nothing to the next.
  const open = (tab: string) => history.replaceState(null, "", `?tab=${tab}`);
  return (
    <Tabs label="Settings" value={value} onChange={open} options={tabs}>
      <Content />
    </Tabs>
  );
}
