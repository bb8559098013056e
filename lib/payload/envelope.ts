// Written as text, because `source`, `scope` and `data` must not pass through a parser.
import type { StoredEvent } from "@/lib/events/event";

export interface DeliveryFacts {
  target: string;
  target_key: string;
  attempt: number;
  sent_at: string;
}

const quote = JSON.stringify;

export function envelopeV1(event: StoredEvent, { target, target_key, attempt, sent_at }: DeliveryFacts): string {
  return (
    `{"schema_version":1,"event":${quote(event.type)},"event_id":${quote(event.event_id)},` +
    `"occurred_at":"${event.occurred_at}","source":${event.source},"scope":${event.scope},` +
    `"delivery":{"target":${quote(target)},"target_key":${quote(target_key)},"attempt":${attempt},` +
    `"sent_at":"${sent_at}"},"data":${event.data}${correlation(event)}}`
  );
}

export function envelopeV2(event: StoredEvent): string {
  return (
    `{"type":${quote(event.type)},"timestamp":"${event.occurred_at}","id":${quote(event.event_id)},` +
    `"source":${event.source},"scope":${event.scope},"data":${event.data}${correlation(event)}}`
  );
}

function correlation({ correlation_id }: StoredEvent): string {
  return correlation_id ? `,"correlation_id":${quote(correlation_id)}` : "";
}
