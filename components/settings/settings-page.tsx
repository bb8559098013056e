"use client";

import { useSearchParams } from "next/navigation";
import { type ReactNode, useEffect } from "react";
import { PageHeader } from "@/components/ui/layout";
import { Tabs } from "@/components/ui/tabs";
import { type SettingsTab, useSettingsTabs } from "./tabs";

export function SettingsPage(): ReactNode {
  const asked = useSearchParams().get("tab");
  const tabs = useSettingsTabs();
  const { value, Content } = tabs.find((tab) => tab.value === asked) ?? (tabs[0] as SettingsTab);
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
