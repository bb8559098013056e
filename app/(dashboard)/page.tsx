import type { Metadata } from "next";
import type { ReactNode } from "react";
import { requireUser } from "@/app/session";
import { HealthPage } from "@/components/health/health-page";

export const metadata: Metadata = { title: "Health" };

export default async function Page(): Promise<ReactNode> {
  await requireUser("viewer");
  return <HealthPage />;
}
