import type { Metadata } from "next";
import type { ReactNode } from "react";
import { requireUser } from "@/app/session";
import { SourcesPage } from "@/components/sources/sources-page";

export const metadata: Metadata = { title: "Sources" };

export default async function Page(): Promise<ReactNode> {
  await requireUser("viewer");
  return <SourcesPage />;
}
