import { RotateCw } from "lucide-react";
import { Fragment, type ReactNode } from "react";
import { toast } from "sonner";
import { api } from "@/components/api/client";
import { useApi } from "@/components/api/use-api";
import { useCan } from "@/components/api/user";
import { PanelSteps, usePanel } from "@/components/lists/panel";
import { subjectFacts } from "@/components/lists/subject";
import { Badge, State, type Tone } from "@/components/ui/badge";
import { Button, TextLink } from "@/components/ui/button";
import { CopyButton, JsonBlock } from "@/components/ui/code";
import { ActionDialog, SidePanel } from "@/components/ui/dialog";
import { formatDuration, formatLatency } from "@/components/ui/format";
import { withQuery } from "@/components/ui/href";
import { Facts, Section } from "@/components/ui/layout";
import { Loaded, Notice } from "@/components/ui/states";
import { RelativeTime } from "@/components/ui/time";
import { plural } from "@/lib/base/counts";
import { HOLD_WORDS } from "@/lib/events/delivery";
import type { AttemptRecord, DeliveryDetail, DeliveryRecord, DeliveryRequest } from "@/lib/history/deliveries/schemas";
import { BulkDialog } from "./bulk";
import { commandFor } from "./command";
import { DeliveryState, describeOutcome, isReplayable, STATE_LOOKS, targetName } from "./wording";

/** The delivery that the URL names, if any. */
export function DeliveryPanel(): ReactNode {
  const [id, open] = usePanel("delivery");
  const resource = useApi("GET /api/deliveries/{id}", id ? { params: { id }, live: true } : null);
  const canAct = useCan("operator");
  const delivery = resource.data;
  if (!id) return null;

  const footer = (
    <>
      <PanelSteps id={id} />
      {canAct && delivery && <Actions delivery={delivery} />}
    </>
  );
  return (
    <SidePanel
      title={delivery ? `${delivery.event} to ${delivery.target_name}` : "Delivery"}
      footer={footer}
      onClose={() => open(null)}
    >
      <Loaded resource={resource}>{(loaded) => <Details delivery={loaded} />}</Loaded>
    </SidePanel>
  );
}

function Details({ delivery }: { delivery: DeliveryDetail }): ReactNode {
  const { state, explanation, request } = delivery;
  const facts = {
    State: (
      <span className="flex flex-wrap items-center gap-2">
        <DeliveryState state={state} />
        {delivery.priority && <Badge>Priority</Badge>}
        {delivery.reminder && <Badge>Reminder</Badge>}
        {delivery.replays > 0 && <Badge>Replayed {plural(delivery.replays, "time")}</Badge>}
      </span>
    ),
    Target: (
      <TextLink href={`/targets/${delivery.target_id}`}>
        {targetName(delivery.target_name, delivery.target_scope_label)}
      </TextLink>
    ),
    Event: (
      <TextLink className="font-mono text-xs" href={withQuery("/events", { open: delivery.event_id })}>
        {delivery.event_id}
      </TextLink>
    ),
    ...subjectFacts(delivery),
  };
  return (
    <>
      {explanation && state !== "delivered" && (
        <Notice tone={STATE_LOOKS[state].tone} title={explanation.cause}>
          {explanation.next_step}
        </Notice>
      )}
      {delivery.held && <Notice title="It is held back">{HOLD_WORDS[delivery.held]}</Notice>}
      <Facts facts={facts} />
      <Section title="Attempts">
        <Timeline delivery={delivery} />
      </Section>
      <Section title="Request" actions={request?.body != null && <CopyButton worded {...commandFor(request)} />}>
        {request ? <RequestView request={request} /> : <p className="text-muted">{delivery.no_request}</p>}
        {request && (
          <p className="mt-2 text-xs text-faint">
            As the target’s present settings make it. Secrets and signatures are placeholders.
            {delivery.history.at(-1)?.summary && " This message was not sent by itself: a summary went in its place."}
          </p>
        )}
      </Section>
    </>
  );
}

export async function replayDelivery({ id, state, event, target_name }: DeliveryRecord): Promise<void> {
  await api("POST /api/deliveries/{id}/replay", { params: { id }, body: { resend: state === "delivered" } });
  toast.success(`${event} is queued for ${target_name} again`);
}

function Actions({ delivery }: { delivery: DeliveryDetail }): ReactNode {
  const what = `${delivery.event} for ${delivery.target_name}`;
  const discard = <BulkDialog kind="discard" choice={{ ids: [delivery.id] }} what={what} />;
  const resend = (
    <ActionDialog
      title="Send it again?"
      description={`${delivery.target_name} already has this event. It will arrive with the same id, so a receiver that drops duplicates will ignore it.`}
      action="Send again"
      onSubmit={() => replayDelivery(delivery)}
    />
  );
  return (
    <>
      {delivery.state === "dead_letter" && <Button dialog={discard}>Discard</Button>}
      {isReplayable(delivery) && (
        <Button icon={RotateCw} variant="primary" aria-keyshortcuts="r" action={() => replayDelivery(delivery)}>
          Replay
        </Button>
      )}
      {delivery.state === "delivered" && (
        <Button icon={RotateCw} aria-keyshortcuts="r" dialog={resend}>
          Send again
        </Button>
      )}
    </>
  );
}

/** For the protocols whose URL is only the server's. */
const VERBS: Record<string, string> = { smtp: "MAIL", mqtt: "PUBLISH" };

function RequestView({ request }: { request: DeliveryRequest }): ReactNode {
  const { method, origin, url, headers, body, note } = request;
  const verb = VERBS[origin.slice(0, 4)];
  return (
    <div className="space-y-2">
      <div className="rounded-lg border bg-canvas font-mono text-xs/5 wrap-anywhere">
        <p className="border-b px-3 py-2">
          <span className="font-semibold">{verb ?? method}</span> {verb ? origin : (url ?? `${origin}/…`)}
        </p>
        <dl className="grid gap-x-4 px-3 py-2 sm:grid-cols-[fit-content(45%)_1fr]">
          {Object.entries(headers).map(([name, value]) => (
            <Fragment key={name}>
              <dt className="text-faint">{name}</dt>
              <dd className="max-sm:not-last:mb-1">{value ?? "•••"}</dd>
            </Fragment>
          ))}
        </dl>
      </div>
      {note && <p className="text-muted">{note}</p>}
      {body === null ? (
        <p className="text-faint">Operators and admins can read the body.</p>
      ) : (
        <JsonBlock label="body" text={body} />
      )}
    </div>
  );
}

/** A delivery's life, oldest first: queued, each attempt, and its end or its next attempt. */
function Timeline({ delivery }: { delivery: DeliveryDetail }): ReactNode {
  const { state, history, finished_at, next_attempt_at } = delivery;
  return (
    <ol aria-label="Timeline">
      <Step title="Queued" time={<RelativeTime time={delivery.created_at} />} />
      {history.map((attempt, index) => (
        <AttemptStep key={`${attempt.attempt} ${attempt.at}`} attempt={attempt} previous={history[index - 1]} />
      ))}
      {finished_at && state !== "delivered" && (
        <Step
          tone={STATE_LOOKS[state].tone}
          title={state === "discarded" ? "Discarded" : "Became a dead letter"}
          time={<RelativeTime time={finished_at} />}
        />
      )}
      {!finished_at && (
        <Step
          tone="info"
          title={history.length > 0 ? "Next attempt" : "First attempt"}
          time={next_attempt_at ? <RelativeTime time={next_attempt_at} wording="due" /> : "when the target is resumed"}
        />
      )}
    </ol>
  );
}

function AttemptStep({ attempt, previous }: { attempt: AttemptRecord; previous?: AttemptRecord }): ReactNode {
  const { category, status, explanation, free, repeated, note, summary } = attempt;
  const gap = previous ? (Date.parse(attempt.at) - Date.parse(previous.at)) / 1000 : 0;
  const newCause = explanation?.cause !== previous?.explanation?.cause && explanation?.cause;
  const title = (
    <>
      {free ? plural(repeated, "probe") : `Attempt ${attempt.attempt}`}
      <span className="font-normal text-muted">
        {category ? describeOutcome(category, status) : status ? `Delivered (HTTP ${status})` : "Delivered"} ·{" "}
        {formatLatency(attempt.latency_ms)}
      </span>
      {gap >= 1 && <span className="font-normal text-faint">after {formatDuration(gap)}</span>}
    </>
  );
  const inSummary = summary && `It went in a summary of ${plural(summary.count, "message")}.`;
  const remarks = [newCause, free && "This spent no attempt.", inSummary, note].filter(Boolean).join(" ");
  return (
    <Step tone={category ? "bad" : "good"} title={title} time={<RelativeTime time={attempt.at} />}>
      {remarks}
    </Step>
  );
}

interface StepProps {
  tone?: Tone;
  title: ReactNode;
  time: ReactNode;
  children?: string;
}

function Step({ tone, title, time, children }: StepProps): ReactNode {
  return (
    <li className="relative flex gap-1.5 not-last:pb-3.5 not-last:before:absolute not-last:before:top-4.5 not-last:before:-bottom-0.5 not-last:before:left-[3.5px] not-last:before:border-l not-last:before:border-line-strong">
      <State tone={tone} className="mr-1.5 h-5" />
      <div className="min-w-0 flex-1">
        <p className="flex flex-wrap gap-x-2 font-medium">{title}</p>
        {children && <p className="text-xs/5 text-faint">{children}</p>}
      </div>
      <span className="text-faint">{time}</span>
    </li>
  );
}
