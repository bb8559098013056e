import type { Metadata } from "next";
import type { ReactNode } from "react";
import { requireUser } from "@/app/session";
import { EventsPage } from "@/components/events/events-page";

export const metadata: Metadata = { title: "Events" };

export default async function Page(): Promise<ReactNode> {
  await requireUser("viewer");
  return <EventsPage />;
}
