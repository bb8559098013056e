import type { Metadata } from "next";
import type { ReactNode } from "react";
import { requireUser } from "@/app/session";
import { ResolverPage } from "@/components/resolver/resolver-page";

export const metadata: Metadata = { title: "Resolver" };

export default async function Page(): Promise<ReactNode> {
  await requireUser("viewer");
  return <ResolverPage />;
}
