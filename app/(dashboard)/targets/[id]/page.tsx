import type { Metadata } from "next";
import { notFound } from "next/navigation";
import type { ReactNode } from "react";
import { requireUser } from "@/app/session";
import { LanePage } from "@/components/lanes/lane-page";

export const metadata: Metadata = { title: "Target" };

export default async function Page({ params }: { params: Promise<{ id: string }> }): Promise<ReactNode> {
  await requireUser("viewer");
  const { id } = await params;
  if (!/^\d+$/.test(id)) notFound();
  return <LanePage id={id} />;
}
