"use client";

import { RotateCw } from "lucide-react";
import Link from "next/link";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { api } from "@/components/api/client";
import { refreshAll, useAction, useApi } from "@/components/api/use-api";
import { useCan } from "@/components/api/user";
import { PanelSteps } from "@/components/lists/panel-steps";
import { SubjectFacts } from "@/components/lists/subject";
import { usePanel } from "@/components/lists/use-panel";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { CopyButton } from "@/components/ui/code";
import { Confirm, SidePanel } from "@/components/ui/dialog";
import { withQuery } from "@/components/ui/href";
import { Fact, Facts, Section } from "@/components/ui/layout";
import { Loaded, Notice } from "@/components/ui/states";
import { plural } from "@/lib/base/counts";
import { HOLD_WORDS } from "@/lib/events/delivery";
import type { DeliveryDetail, DeliveryRecord } from "@/lib/history/deliveries/schemas";
import { BulkDialog } from "./bulk";
import { commandFor } from "./command";
import { RequestView } from "./request-view";
import { Timeline } from "./timeline";
import { DeliveryState, isReplayable, STATE_LOOKS, targetName } from "./wording";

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
      {canAct && delivery && <Actions key={id} delivery={delivery} />}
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
  return (
    <div className="space-y-7">
      {explanation && state !== "delivered" && (
        <Notice tone={STATE_LOOKS[state].tone} title={explanation.cause}>
          {explanation.next_step}
        </Notice>
      )}
      {delivery.held && <Notice title="It is held back">{HOLD_WORDS[delivery.held]}</Notice>}
      <Facts>
        <Fact name="State">
          <span className="flex flex-wrap items-center gap-2">
            <DeliveryState state={state} />
            {delivery.priority && <Badge>Priority</Badge>}
            {delivery.reminder && <Badge>Reminder</Badge>}
            {delivery.replays > 0 && <Badge>Replayed {plural(delivery.replays, "time")}</Badge>}
          </span>
        </Fact>
        <Fact name="Target">
          <Link className="link" href={`/targets/${delivery.target_id}`}>
            {targetName(delivery.target_name, delivery.target_scope_label)}
          </Link>
        </Fact>
        <Fact name="Event">
          <Link className="link font-mono text-xs" href={withQuery("/events", { open: delivery.event_id })}>
            {delivery.event_id}
          </Link>
        </Fact>
        <SubjectFacts {...delivery} />
      </Facts>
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
    </div>
  );
}

export async function replayDelivery({ id, state, event, target_name }: DeliveryRecord): Promise<void> {
  await api("POST /api/deliveries/{id}/replay", { params: { id }, body: { resend: state === "delivered" } });
  toast.success(`${event} is queued for ${target_name} again`);
}

function Actions({ delivery }: { delivery: DeliveryDetail }): ReactNode {
  const [asking, setAsking] = useState<"discard" | "resend" | null>(null);
  const replay = useAction(() => replayDelivery(delivery));
  const close = () => setAsking(null);
  return (
    <>
      {delivery.state === "dead_letter" && <Button onClick={() => setAsking("discard")}>Discard</Button>}
      {isReplayable(delivery) && (
        <Button variant="primary" aria-keyshortcuts="r" busy={replay.busy} onClick={() => replay.run()}>
          <RotateCw />
          Replay
        </Button>
      )}
      {delivery.state === "delivered" && (
        <Button aria-keyshortcuts="r" onClick={() => setAsking("resend")}>
          <RotateCw />
          Send again
        </Button>
      )}
      {asking === "discard" && (
        <BulkDialog kind="discard" choice={{ ids: [delivery.id] }} what="this dead letter" onClose={close} />
      )}
      {asking === "resend" && (
        <Confirm
          title="Send it again?"
          description={`${delivery.target_name} already has this event. It will arrive with the same id, so a receiver that drops duplicates will ignore it.`}
          action="Send again"
          onConfirm={() => replayDelivery(delivery).then(refreshAll)}
          onClose={close}
        />
      )}
    </>
  );
}
