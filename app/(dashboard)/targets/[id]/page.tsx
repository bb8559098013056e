import { notFound } from "next/navigation";
import type { ReactNode } from "react";
import { requireUser } from "@/app/session";
import { LanePage } from "@/components/lanes/lane-page";

export default async function Page({ params }: { params: Promise<{ id: string }> }): Promise<ReactNode> {
  await requireUser();
  const { id } = await params;
  if (!/^\d+$/.test(id)) notFound();
  return <LanePage id={id} />;
}
