// What an event is about, for a row or a panel of events or deliveries.

import type { ReactNode } from "react";
import { configHref, kindOf, type NamedScope } from "@/components/config/scopes";
import { LevelState } from "@/components/events/message-card";
import { TextLink } from "@/components/ui/button";
import { capital } from "@/components/ui/format";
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

type About = Pick<DeliveryRecord, "pair" | "account">;

/** The levels below global that an event went through, the lowest first. */
export function scopesOf({ pair, account }: About): NamedScope[] {
  return [
    pair && { scope: pairScope(pair.uid), label: pair.label || pair.uid },
    account && { scope: accountScope(account), label: account.email },
  ].filter((scope) => scope !== null);
}

/** The pair that an event was about, or else its account. */
export function Subject(about: About): ReactNode {
  const name = scopesOf(about)[0]?.label;
  if (!name) return <span className="text-faint max-md:hidden">–</span>;
  return (
    <span title={name} className="block truncate text-muted md:max-w-36 xl:max-w-48">
      {name}
    </span>
  );
}

/** An event's pair and account, each leading to its configuration. */
export function subjectFacts(about: About): FactList {
  const facts: FactList = {};
  for (const { scope, label } of scopesOf(about)) {
    facts[capital(kindOf(scope))] = <TextLink href={configHref(scope)}>{label}</TextLink>;
  }
  return facts;
}
