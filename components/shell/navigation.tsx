"use client";

import Link from "next/link";
import { usePathname } from "next/navigation";
import type { ReactNode } from "react";
import { useStatus } from "@/components/api/use-api";
import { cn } from "@/components/ui/cn";
import { formatCount } from "@/lib/base/counts";
import { PAGES } from "./pages";

export const NAV_ITEM = cn(
  "flex h-8 w-full shrink-0 items-center gap-2.5 rounded-md px-2 font-medium text-muted max-lg:h-10",
  "hover:bg-hover hover:text-ink aria-[current]:bg-hover aria-[current]:text-ink [&>svg]:size-4 [&>svg]:shrink-0 [&>svg]:opacity-75",
);

export function Navigation({ onNavigate }: { onNavigate(): void }): ReactNode {
  const path = usePathname();
  const current = path.startsWith("/targets/") ? "/" : path;
  const status = useStatus().data;
  const missed = status?.attention.filter(({ kind }) => kind === "watch_missed").length;
  const notes: Record<string, ReactNode> = {
    "/": status?.targets.down ? <span className="text-bad">{formatCount(status.targets.down)} down</span> : null,
    "/problems": status?.problems.open ? (
      <span className={cn(status.problems.urgent > 0 && "text-bad")}>{formatCount(status.problems.open)} open</span>
    ) : null,
    "/sources": missed ? <span className="text-bad">{formatCount(missed)} missed</span> : null,
    "/dead-letters": status?.totals.dead_letter ? formatCount(status.totals.dead_letter) : null,
  };
  return (
    <nav aria-label="Pages" className="flex flex-col gap-0.5">
      {PAGES.map(({ href, label, Icon }) => (
        <Link
          key={href}
          href={href}
          aria-current={href === current ? "page" : undefined}
          className={cn(NAV_ITEM, href === "/config" && "mt-4")}
          onClick={onNavigate}
        >
          <Icon />
          {label}
          <span className="ml-auto text-xs tabular-nums">{notes[href]}</span>
        </Link>
      ))}
    </nav>
  );
}
