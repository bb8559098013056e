import { ChevronRight } from "lucide-react";
import { type ReactNode, useMemo, useState } from "react";
import { useApi } from "@/components/api/use-api";
import { withNames } from "@/components/config/scopes";
import { BulkDialog } from "@/components/deliveries/bulk";
import { DeliveryState, lastResult, targetName } from "@/components/deliveries/wording";
import { PanelSteps, usePanel } from "@/components/lists/panel";
import { scopesOf, subjectFacts } from "@/components/lists/subject";
import { Button, ButtonLink, Link, TextLink } from "@/components/ui/button";
import { CopyButton, JsonBlock } from "@/components/ui/code";
import { SidePanel } from "@/components/ui/dialog";
import { Disclosure } from "@/components/ui/disclosure";
import { withQuery } from "@/components/ui/href";
import { type FactList, Facts, Section } from "@/components/ui/layout";
import { jsonFields } from "@/components/ui/show-json";
import { Loaded, Notice } from "@/components/ui/states";
import { Segmented } from "@/components/ui/tabs";
import { RelativeTime } from "@/components/ui/time";
import { formatCount } from "@/lib/base/counts";
import { memberTexts } from "@/lib/events/json-text";
import type { DeliveryRecord } from "@/lib/history/deliveries/schemas";
import type { EventDetail } from "@/lib/history/events/read";
import { LevelState, MessageCard } from "./message-card";

/** The event that the URL names, if any. */
export function EventPanel(): ReactNode {
  const [id, open] = usePanel("open");
  const resource = useApi("GET /api/events/{event_id}", id ? { params: { event_id: id }, live: true } : null);
  const event = resource.data;
  if (!id) return null;

  const footer = (
    <>
      <PanelSteps id={id} />
      {event && (
        <ButtonLink href={withQuery("/resolver", { scope: scopesOf(event)[0]?.scope, event: event.event })}>
          Who would get it now?
        </ButtonLink>
      )}
    </>
  );
  return (
    <SidePanel title={event?.event ?? "Event"} footer={footer} onClose={() => open(null)}>
      <Loaded resource={resource}>{(loaded) => <Details event={loaded} answer={resource.text} />}</Loaded>
    </SidePanel>
  );
}

function factsOf(event: EventDetail): FactList {
  const problems = event.problems.map(({ id, state }) => (
    <TextLink key={id} className="mr-3" href={withQuery("/problems", { open: id })}>
      {state === "open" ? "Still open" : "Closed"}
    </TextLink>
  ));
  return {
    Level: <LevelState level={event.level} />,
    Problem: problems.length > 0 && problems,
    Id: (
      <span className="flex items-start gap-1">
        <span className="min-w-0 font-mono text-xs/5">{event.event_id}</span>
        <span className="-my-1">
          <CopyButton text={event.event_id} label="Copy the id" />
        </span>
      </span>
    ),
    Occurred: <RelativeTime time={event.occurred_at} />,
    "Taken in": <RelativeTime time={event.received_at} />,
    ...subjectFacts(event),
    "Correlation id": event.correlation_id && <span className="font-mono text-xs/5">{event.correlation_id}</span>,
  };
}

function Details({ event, answer }: { event: EventDetail; answer: string }): ReactNode {
  const reasons = new Map(event.passed_over.map(({ name, reason }) => [name, withNames(reason, scopesOf(event))]));
  const passedOver = [...reasons].filter(([name]) => !event.missed_by.some((one) => one.name === name));
  return (
    <>
      {(event.title || event.message || event.link) && (
        <MessageCard {...event} from="As the producer wrote it" level={null} />
      )}
      <Facts facts={factsOf(event)} />
      {event.notes.map((note) => (
        <Notice key={note}>{withNames(note, scopesOf(event))}</Notice>
      ))}
      <Section title="Where it went">
        {event.deliveries.length === 0 ? (
          <p className="text-muted">Nowhere: no target wanted it. It is kept for at most 7 days.</p>
        ) : (
          <ul className="divide-y overflow-hidden rounded-lg border">
            {event.deliveries.map((delivery) => (
              <Destination key={delivery.id} delivery={delivery} />
            ))}
          </ul>
        )}
      </Section>
      <MissedBy event={event} reasons={reasons} />
      {passedOver.length > 0 && (
        <Section title="Passed over">
          <Facts className="grid-cols-[1fr_2fr] wrap-anywhere" facts={Object.fromEntries(passedOver)} />
        </Section>
      )}
      {event.data === null ? (
        <p className="text-faint">Operators and admins can read the event’s data.</p>
      ) : (
        <StoredParts answer={answer} />
      )}
    </>
  );
}

function Destination({ delivery }: { delivery: DeliveryRecord }): ReactNode {
  return (
    <li>
      <Link
        href={withQuery("/deliveries", { event_id: delivery.event_id, delivery: delivery.id })}
        className="flex items-center gap-3 px-3 py-2 -outline-offset-2 hover:bg-hover"
      >
        <span className="min-w-0 flex-1 wrap-anywhere">
          <span className="mr-2 font-medium">{targetName(delivery.target_name, delivery.target_scope_label)}</span>{" "}
          <span className="text-faint">{lastResult(delivery)}</span>
        </span>
        {delivery.finished_at && (
          <span className="text-faint max-sm:hidden">
            <RelativeTime time={delivery.finished_at} />
          </span>
        )}
        <DeliveryState state={delivery.state} />
        <ChevronRight className="size-3.5 shrink-0 text-faint" />
      </Link>
    </li>
  );
}

/** The targets that would get the event today, and never had it. `reasons` says why each was passed over then. */
function MissedBy({ event, reasons }: { event: EventDetail; reasons: Map<string, string> }): ReactNode {
  const { event_id, missed_by } = event;
  const sendTo = (target: string, name: string) => (
    <BulkDialog kind="backfill" choice={{ target, filter: { event_id } }} what={`this event to ${name}`} />
  );
  if (missed_by.length === 0) return null;
  return (
    <Section title="Missed it, and wants it now">
      <ul className="divide-y rounded-lg border">
        {missed_by.map((one) => (
          <li key={one.id} className="flex items-center gap-3 px-3 py-1.5">
            <div className="min-w-0 flex-1 wrap-anywhere">
              <p className="font-medium">{targetName(one.name, one.scope_label)}</p>
              <p className="text-muted">
                Why it was missed: {reasons.get(one.name) ?? "the event went to the URL that this name had then"}
              </p>
            </div>
            <Button size="sm" aria-label={`Send it to ${one.name}`} dialog={sendTo(one.id, one.name)}>
              Send it
            </Button>
          </li>
        ))}
      </ul>
    </Section>
  );
}

const MOST_FIELDS = 200;
const MOST_ITEMS = 20;
const MOST_CHARACTERS = 2000;
const VIEWS = { fields: "Fields", json: "JSON" };

/** An event's data, source and scope, cut from the answer's text: parsing loses large integers and the order of keys. */
function StoredParts({ answer }: { answer: string }): ReactNode {
  const { source, scope, data = "{}" } = useMemo(() => memberTexts(answer), [answer]);
  const [view, setView] = useState("fields");
  const views = <Segmented label="Show the data as" options={VIEWS} value={view} onChange={setView} />;
  return (
    <div className="space-y-2">
      <Section title="Data" actions={views}>
        {view === "json" ? <JsonBlock label="data" text={data} /> : <FieldList text={data} />}
      </Section>
      <Disclosure title="Source and scope, as sent">
        <FieldList text={`{"source":${source},"scope":${scope}}`} />
      </Disclosure>
    </div>
  );
}

/** A JSON text as names and values. */
function FieldList({ text }: { text: string }): ReactNode {
  const fields = useMemo(() => jsonFields(text), [text]);
  if (fields.length === 0) return <p className="text-muted">The event has none.</p>;
  return (
    <>
      <dl className="divide-y rounded-lg border">
        {fields.slice(0, MOST_FIELDS).map(({ path, values }, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: a key can occur twice in JSON, and the list never changes
          <div key={index} className="grid grid-cols-[2fr_3fr] gap-x-4 px-3 py-1.5 wrap-anywhere">
            <dt className="font-mono text-xs/5 text-muted">{path || "value"}</dt>
            <dd className="whitespace-pre-wrap">
              {values.slice(0, MOST_ITEMS).map(shorten).join("\n")}
              {values.length === 0 && <span className="text-faint">none</span>}
              {values.length > MOST_ITEMS && <More count={values.length - MOST_ITEMS} />}
            </dd>
          </div>
        ))}
      </dl>
      {fields.length > MOST_FIELDS && <More count={fields.length - MOST_FIELDS} />}
    </>
  );
}

function shorten(value: string): string {
  return value.length > MOST_CHARACTERS ? `${value.slice(0, MOST_CHARACTERS)}…` : value;
}

function More({ count }: { count: number }): ReactNode {
  return <span className="block text-faint">and {formatCount(count)} more</span>;
}
