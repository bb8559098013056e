import { BellOff, Ellipsis, X } from "lucide-react";
import type { ReactNode } from "react";
import { api } from "@/components/api/client";
import { useCan } from "@/components/api/user";
import { usePanel } from "@/components/lists/panel";
import { State, type Tone } from "@/components/ui/badge";
import { Button, IconButton, TextLink } from "@/components/ui/button";
import { cn } from "@/components/ui/cn";
import { ActionDialog } from "@/components/ui/dialog";
import { withQuery } from "@/components/ui/href";
import { ActionMenu } from "@/components/ui/menu";
import { RelativeTime } from "@/components/ui/time";
import { formatCount, plural } from "@/lib/base/counts";
import type { ProblemView, ProblemWait } from "@/lib/health/problems/schemas";
import { MuteDialog } from "./mute-dialog";

export const WAIT_WORDS: Record<ProblemWait["reason"], string> = {
  mute: "is muted",
  delay: "waits for its delay",
  quiet_hours: "has quiet hours",
  repeat: "holds a repeat",
  budget: "waits for its next digest",
  paused: "is paused",
  failing: "is failing",
  queued: "is about to send",
};

interface RowProps {
  tone: Tone;
  title: ReactNode;
  actions?: ReactNode;
  /** Makes it a stop for `j` and `k`. */
  isStop?: boolean;
  children: ReactNode;
}

/** Something that is wrong: a title, a line of facts, and what can be done. */
export function TroubleRow({ tone, title, actions, isStop, children }: RowProps): ReactNode {
  return (
    <li
      data-row={isStop}
      className="relative grid grid-cols-[minmax(0,1fr)_auto] items-center gap-x-3 px-3 py-2 hover:bg-hover/50 md:px-4"
    >
      <State tone={tone} className="items-start whitespace-normal font-medium *:first:mt-1.5 max-md:col-span-2">
        {title}
      </State>
      <p className="col-start-1 pl-4 text-xs/4.5 text-muted wrap-anywhere">{children}</p>
      <div className="relative col-start-2 row-start-2 md:row-span-2 md:row-start-1">{actions}</div>
    </li>
  );
}

interface Props {
  /** `others` counts the further problems of its sender that the row stands for. */
  problem: ProblemView & { others?: number };
  isStop?: boolean;
}

export function ProblemRow({ problem, isStop }: Props): ReactNode {
  const [, open] = usePanel("open");
  const { id, level, about, count, told, closed_at, acknowledged_at, muted_until, others } = problem;
  const title = problem.title ?? problem.event;
  const facts = [
    count > 1 && plural(count, "report"),
    about && !title.includes(about) && about,
    told.length > 0 ? `told ${told.join(", ")}` : "nobody told",
    ...problem.waiting
      .filter(({ target, reason }) => !told.includes(target) && !(muted_until && reason === "mute"))
      .map(({ target, reason }) => `${target} ${WAIT_WORDS[reason]}`),
    acknowledged_at && "acknowledged",
    muted_until && "muted",
  ];
  const button = (
    <button
      type="button"
      data-row-link={isStop}
      data-opens={id}
      className="min-w-0 scroll-my-28 text-left after:absolute after:inset-0"
      onClick={() => open(id)}
    >
      <span className="line-clamp-2 wrap-anywhere">{title}</span>
    </button>
  );
  return (
    <TroubleRow
      tone={closed_at ? "neutral" : level === "urgent" ? "bad" : "warn"}
      title={button}
      actions={<ProblemActions problem={problem} inRow />}
      isStop={isStop}
    >
      <span className={cn(level === "urgent" && !closed_at && "font-medium text-bad")}>
        {closed_at ? "Closed " : level === "urgent" ? "Urgent, open for " : "Open for "}
        <RelativeTime time={closed_at ?? problem.opened_at} wording={closed_at ? "relative" : "elapsed"} />
      </span>
      {facts.map((fact) => fact && ` · ${fact}`).filter(Boolean)}
      {Boolean(others) && (
        <>
          {" · "}
          <TextLink className="relative py-2 font-medium" href={withQuery("/problems", { sender: problem.sender })}>
            and {formatCount(others ?? 0)} more from {problem.sender}
          </TextLink>
        </>
      )}
    </TroubleRow>
  );
}

const DAY_MS = 86_400_000;

/** Acknowledge, Mute and Close, for those who may. In a row on a phone, the last two are in a menu. */
export function ProblemActions({ problem, inRow }: { problem: ProblemView; inRow?: boolean }): ReactNode {
  const params = { id: problem.id };
  if (!useCan("operator") || problem.state === "closed") return null;

  // A day after an acknowledgement, further reports are told again.
  const isKnown = problem.acknowledged_at && Date.parse(problem.last_at) < Date.parse(problem.acknowledged_at) + DAY_MS;
  const size = inRow ? "sm" : "md";
  const lesser = {
    size,
    variant: inRow ? "ghost" : "secondary",
    className: inRow ? "max-md:hidden" : "max-md:h-11",
  } as const;
  const mute = <MuteDialog problem={problem} />;
  const close = (
    <ActionDialog
      title="Close this problem?"
      description={`“${problem.title}” leaves the list, and nobody is told. Another report opens it again.`}
      action="Close the problem"
      onSubmit={() => api("POST /api/problems/{id}/close", { params })}
    />
  );
  const more = <IconButton label="Mute or close" icon={Ellipsis} className="-mr-1.5 max-md:h-10 md:hidden" />;
  return (
    <div className="flex shrink-0 items-center gap-1.5">
      {!isKnown && (
        <Button
          size={size}
          variant={inRow ? "secondary" : "primary"}
          className={inRow ? "max-md:h-10" : "order-last max-md:h-11"}
          action={() => api("POST /api/problems/{id}/acknowledge", { params })}
        >
          Acknowledge
        </Button>
      )}
      <Button {...lesser} dialog={mute}>
        Mute
      </Button>
      <Button
        {...lesser}
        className={cn(lesser.className, problem.own && (inRow ? "invisible" : "hidden"))}
        dialog={close}
      >
        {inRow ? "Close" : "Close problem"}
      </Button>
      {inRow && (
        <ActionMenu
          trigger={more}
          actions={[
            { label: "Mute", icon: BellOff, dialog: mute },
            !problem.own && { label: "Close the problem", icon: X, dialog: close },
          ]}
        />
      )}
    </div>
  );
}
