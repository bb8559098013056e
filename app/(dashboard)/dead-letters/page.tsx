import type { Metadata } from "next";
import type { ReactNode } from "react";
import { requireUser } from "@/app/session";
import { DeadLettersPage } from "@/components/deliveries/dead-letters-page";

export const metadata: Metadata = { title: "Dead letters" };

export default async function Page(): Promise<ReactNode> {
  await requireUser("viewer");
  return <DeadLettersPage />;
}
