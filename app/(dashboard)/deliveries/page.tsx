import type { Metadata } from "next";
import type { ReactNode } from "react";
import { requireUser } from "@/app/session";
import { DeliveriesPage } from "@/components/deliveries/deliveries-page";

export const metadata: Metadata = { title: "Deliveries" };

export default async function Page(): Promise<ReactNode> {
  await requireUser("viewer");
  return <DeliveriesPage />;
}
