// What an event is about, for a row or a panel of events or deliveries.

import type { ReactNode } from "react";
import { configHref } from "@/components/config/scopes";
import { LevelState } from "@/components/events/message-card";
import { Link } from "@/components/ui/button";
import type { FactList } from "@/components/ui/layout";
import { RowButton } from "@/components/ui/table";
import { accountScope, pairScope } from "@/lib/events/scope";
import type { DeliveryItem, DeliveryRecord } from "@/lib/history/deliveries/schemas";

interface Props {
  item: Pick<DeliveryItem, "event" | "event_id" | "headline">;
  /** The id of the panel that it opens. */
  opens: string;
  onClick(): void;
}

/** What happened, over the event's level, type and id. A viewer gets the type in place of the title. */
export function Headline({ item: { event, event_id, headline }, opens, onClick }: Props): ReactNode {
  return (
    <>
      <RowButton data-opens={opens} onClick={onClick}>
        <span className="line-clamp-2">{headline?.title ?? event}</span>
      </RowButton>
      <span className="flex flex-wrap gap-x-2.5 text-xs text-faint">
        {headline?.level && <LevelState level={headline.level} />}
        {headline && headline.title !== event && <span className="wrap-anywhere">{event}</span>}
        <span title={event_id} className="w-12 max-w-28 grow truncate font-mono">
          {event_id}
        </span>
      </span>
    </>
  );
}

/** The pair that an event was about, or else its account. */
export function Subject({ pair, account }: Pick<DeliveryRecord, "pair" | "account">): ReactNode {
  const name = pair ? pair.label || pair.uid : account?.email;
  if (!name) return <span className="text-faint max-md:hidden">–</span>;
  return (
    <span title={name} className="block truncate text-muted md:max-w-36 xl:max-w-48">
      {name}
    </span>
  );
}

/** An event's pair and account, each leading to its configuration. */
export function subjectFacts({ pair, account }: Pick<DeliveryRecord, "pair" | "account">): FactList {
  const linkTo = (scope: string, name: string) => (
    <Link className="link" href={configHref(scope)}>
      {name}
    </Link>
  );
  return {
    Pair: pair && linkTo(pairScope(pair.uid), pair.label || pair.uid),
    Account: account && linkTo(accountScope(account), account.email),
  };
}
