import { type ReactNode, useState } from "react";
import { useApi } from "@/components/api/use-api";
import { configHref } from "@/components/config/scopes";
import { LevelState, MessageCard } from "@/components/events/message-card";
import { PanelSteps, usePanel } from "@/components/lists/panel";
import { Button, Link, TextLink } from "@/components/ui/button";
import { SidePanel } from "@/components/ui/dialog";
import { withQuery } from "@/components/ui/href";
import { type FactList, Facts, Section } from "@/components/ui/layout";
import { Loaded } from "@/components/ui/states";
import { RelativeTime } from "@/components/ui/time";
import { formatCount } from "@/lib/base/counts";
import type { ProblemView } from "@/lib/health/problems/schemas";
import { ProblemActions, WAIT_WORDS } from "./row";

const PAGE_SIZE = 20;
const MOST_SHOWN = 1000;

const CLOSED_BY = {
  event: "by good news",
  operator: "by hand",
  lapse: "because it lapsed",
  removal: "because what it was about was removed",
};

/** The problem that the URL names, if any. */
export function ProblemPanel(): ReactNode {
  const [id, open] = usePanel("open");
  const resource = useApi("GET /api/problems/{id}", id ? { params: { id }, live: true } : null);
  if (!id) return null;
  const footer = (
    <>
      <div className="mr-auto max-md:hidden">
        <PanelSteps id={id} />
      </div>
      {resource.data && <ProblemActions problem={resource.data} />}
    </>
  );
  return (
    <SidePanel title={`Problem ${id}`} footer={footer} onClose={() => open(null)}>
      <Loaded resource={resource}>{(problem) => <Details key={id} problem={problem} />}</Loaded>
    </SidePanel>
  );
}

function Details({ problem }: { problem: ProblemView }): ReactNode {
  return (
    <>
      <MessageCard
        {...problem}
        from={problem.closed_at ? "Its last report" : "Its latest report"}
        title={problem.title ?? problem.event}
      />
      <Facts facts={factsOf(problem)} />
      <Events id={problem.id} />
    </>
  );
}

function factsOf(problem: ProblemView): FactList {
  const { closed_at, closed_by, acknowledged_at, muted_until, told, waiting } = problem;
  const end = problem.own ? "Its recovery closes it" : problem.one_off && "No event closes it: close it by hand";
  const closed = closed_at && closed_by && (
    <>
      Closed <RelativeTime time={closed_at} />, {CLOSED_BY[closed_by]}
    </>
  );
  const stillToTell = waiting.map(({ target, reason, until }) => (
    <p key={target}>
      {target} {WAIT_WORDS[reason]}
      {until && <RelativeTime lead="; due" time={until} wording="due" />}
    </p>
  ));
  return {
    State: closed || ["Open", end].filter(Boolean).join(". "),
    About: problem.about && <TextLink href={placeOf(problem)}>{problem.about}</TextLink>,
    Opened: <RelativeTime time={problem.opened_at} />,
    Reports: <RelativeTime lead={`${formatCount(problem.count)}, the last`} time={problem.last_at} />,
    Acknowledged: acknowledged_at && <RelativeTime time={acknowledged_at} />,
    Muted: muted_until && <RelativeTime lead="Ends" time={muted_until} wording="due" />,
    Told: told.join(", ") || "Nobody",
    "Still to tell": waiting.length > 0 && stillToTell,
  };
}

/** The page of what `about` names. */
function placeOf({ target_id, source, event, scope }: ProblemView): string {
  if (target_id) return `/targets/${target_id}`;
  return source || event.startsWith("tierhook.watch.") ? withQuery("/sources", { source }) : configHref(scope);
}

function Events({ id }: { id: string }): ReactNode {
  const [limit, setLimit] = useState(PAGE_SIZE);
  const query = { limit };
  const events = useApi("GET /api/problems/{id}/events", { params: { id }, query, live: true, keepPrevious: true });
  return (
    <Section title="Its events" description="Each says where it went, and why not elsewhere.">
      <Loaded resource={events}>
        {({ items, next_cursor }) => (
          <>
            {items.length === 0 && <p className="text-muted">They are no longer kept.</p>}
            <ul className="divide-y overflow-hidden rounded-lg border empty:hidden">
              {items.map(({ event_id, event, headline, received_at, stale }) => (
                <li key={event_id}>
                  <Link
                    href={withQuery("/events", { open: event_id })}
                    className="block px-3 py-2 -outline-offset-2 hover:bg-hover"
                  >
                    <span className="block truncate font-medium">{headline?.title ?? event}</span>
                    <span className="flex flex-wrap gap-x-2.5 text-xs text-faint">
                      {headline?.level && <LevelState level={headline.level} />}
                      <RelativeTime time={received_at} />
                      {stale && "It came after newer news, and changed nothing"}
                    </span>
                  </Link>
                </li>
              ))}
            </ul>
            {next_cursor && limit < MOST_SHOWN && (
              <Button size="sm" className="mt-3" onClick={() => setLimit(Math.min(limit * 2, MOST_SHOWN))}>
                Show more
              </Button>
            )}
          </>
        )}
      </Loaded>
    </Section>
  );
}
