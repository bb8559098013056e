"use client";

import { BellOff, Ellipsis, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api } from "@/components/api/client";
import { refreshAll, useAction } from "@/components/api/use-api";
import { useCan } from "@/components/api/user";
import { Button } from "@/components/ui/button";
import { cn } from "@/components/ui/cn";
import { Confirm } from "@/components/ui/dialog";
import { Menu, MenuItem } from "@/components/ui/menu";
import type { ProblemView } from "@/lib/health/problems/schemas";
import { MuteDialog } from "./mute-dialog";

const DAY_MS = 86_400_000;

/** Acknowledge, Mute and Close, for those who may. In a row on a phone, the last two are in a menu. */
export function ProblemActions({ problem, inRow }: { problem: ProblemView; inRow?: boolean }): ReactNode {
  const [asking, ask] = useState<"mute" | "close" | null>(null);
  const params = { id: problem.id };
  const acknowledge = useAction(() => api("POST /api/problems/{id}/acknowledge", { params }));
  if (!useCan("operator") || problem.state === "closed") return null;

  // A day after an acknowledgement, further reports are told again.
  const isKnown = problem.acknowledged_at && Date.parse(problem.last_at) < Date.parse(problem.acknowledged_at) + DAY_MS;
  const size = inRow ? "sm" : "md";
  const lesser = {
    size,
    variant: inRow ? "ghost" : "secondary",
    className: inRow ? "max-md:hidden" : "max-md:h-11",
  } as const;
  return (
    <div className="flex shrink-0 items-center gap-1.5">
      {!isKnown && (
        <Button
          size={size}
          variant={inRow ? "secondary" : "primary"}
          className={inRow ? "max-md:h-10" : "order-last max-md:h-11"}
          busy={acknowledge.busy}
          onClick={() => acknowledge.run()}
        >
          Acknowledge
        </Button>
      )}
      <Button {...lesser} onClick={() => ask("mute")}>
        Mute
      </Button>
      <Button
        {...lesser}
        className={cn(lesser.className, problem.own && (inRow ? "invisible" : "hidden"))}
        onClick={() => ask("close")}
      >
        {inRow ? "Close" : "Close problem"}
      </Button>
      {inRow && (
        <Menu
          trigger={
            <Button
              variant="ghost"
              aria-label="Mute or close"
              className="-mr-1.5 aspect-square px-0 max-md:h-10 md:hidden"
            >
              <Ellipsis />
            </Button>
          }
        >
          <MenuItem onSelect={() => ask("mute")}>
            <BellOff /> Mute
          </MenuItem>
          {!problem.own && (
            <MenuItem onSelect={() => ask("close")}>
              <X /> Close the problem
            </MenuItem>
          )}
        </Menu>
      )}
      {asking === "mute" && <MuteDialog problem={problem} onClose={() => ask(null)} />}
      {asking === "close" && (
        <Confirm
          title="Close this problem?"
          description={`“${problem.title}” leaves the list, and nobody is told. Another report opens it again.`}
          action="Close the problem"
          onConfirm={() => api("POST /api/problems/{id}/close", { params }).finally(refreshAll)}
          onClose={() => ask(null)}
        />
      )}
    </div>
  );
}
