import type { Metadata } from "next";
import type { ReactNode } from "react";
import { requireUser } from "@/app/session";
import { SettingsTabs } from "@/components/settings/settings-tabs";
import { PageHeader } from "@/components/ui/layout";

export const metadata: Metadata = { title: "Settings" };

export default async function SettingsPage(): Promise<ReactNode> {
  await requireUser("viewer");
  return (
    <>
      <PageHeader title="Settings" />
      <SettingsTabs />
    </>
  );
}
