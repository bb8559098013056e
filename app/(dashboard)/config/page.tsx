import type { Metadata } from "next";
import type { ReactNode } from "react";
import { requireUser } from "@/app/session";
import { ConfigPage } from "@/components/config/config-page";

export const metadata: Metadata = { title: "Configuration" };

export default async function Page(): Promise<ReactNode> {
  await requireUser("viewer");
  return <ConfigPage />;
}
