import type { Metadata } from "next";
import type { ReactNode } from "react";
import { requireUser } from "@/app/session";
import { ProblemsPage } from "@/components/problems/problems-page";

export const metadata: Metadata = { title: "Problems" };

export default async function Page(): Promise<ReactNode> {
  await requireUser("viewer");
  return <ProblemsPage />;
}
