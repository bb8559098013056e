import type { ReactNode } from "react";
import { LevelState } from "@/components/events/message-card";
import type { DeliveryItem } from "@/lib/history/deliveries/schemas";
import { RowButton } from "./row";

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
