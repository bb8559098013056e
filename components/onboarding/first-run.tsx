import { Send } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api } from "@/components/api/client";
import { useApi } from "@/components/api/use-api";
import { useLevel } from "@/components/config/level";
import { STATE_LOOKS } from "@/components/deliveries/wording";
import { audienceOf } from "@/components/target-form/presets";
import { usePreview } from "@/components/target-form/use-preview";
import { Button, ButtonLink } from "@/components/ui/button";
import { withQuery } from "@/components/ui/href";
import { Section } from "@/components/ui/layout";
import { Notice } from "@/components/ui/states";
import { isOwn } from "@/lib/events/catalogue/catalogue";
import type { EventItem } from "@/lib/history/events/read";
import { doubtAbout } from "@/lib/payload/formats";
import { SAMPLE_TITLE, sampleFor } from "./sample";
import { SenderStep, Step, type StepState, TargetStep } from "./steps";
import { useFirstRun } from "./use-first-run";

/** From an empty installation to a phone, a first sender, and a message on that phone. */
export function FirstRun({ onClose }: { onClose(): void }): ReactNode {
  const { keep } = useFirstRun();
  const level = useLevel("global").data;
  const latest = useApi("GET /api/events", { query: { limit: 10 }, live: 1000 }).data?.items;
  // Tierhook's notice that a delivery failed must not hide the event that it is about.
  const event = latest?.find((one) => !isOwn(one.event));
  const sources = useApi("GET /api/sources", { query: { limit: 1000 }, live: true }).data?.items ?? [];
  const [picked, setPicked] = useState<string>();
  const tokens = useApi("GET /api/tokens", { query: { limit: 1000 } }).data?.items ?? [];

  // Only a global target hears what names no account or pair, as a sample does.
  const firing = level?.explanation.targets.filter(({ dropped }) => !dropped).map(({ effective }) => effective) ?? [];
  const target = firing.find(({ format }) => audienceOf(format) === "person") ?? firing[0];
  const { when, when_events, events, events_excluded } = target ?? {};
  const condition = when ? { when, when_events, events, events_excluded } : null;
  const trial = usePreview("POST /api/previews/condition", condition);
  const names = sources
    .toSorted((one, other) => Number(other.id === picked) - Number(one.id === picked))
    .map(({ name }) => name);
  const sample = target && sampleFor(target, names, trial.data?.types ?? []);
  const sendSample = () => api("POST /api/events", { body: JSON.stringify(sample), bodyType: "application/json" });

  // A sample that had to be a problem in order to be told is none, and must not stay on Health.
  async function finish(): Promise<void> {
    const { items } = await api("GET /api/problems", { query: { limit: 1000 } });
    for (const { id, title } of items) {
      if (title === SAMPLE_TITLE) await api("POST /api/problems/{id}/close", { params: { id } });
    }
    onClose();
  }

  const isThrough = event !== undefined && gotThrough(event);
  const done = [Boolean(target), sources.length > 0 || tokens.some(({ role }) => role === "ingest"), isThrough];
  const state = (index: number): StepState =>
    done[index] ? "done" : index === done.indexOf(false) ? "current" : "later";
  if (!level) return null;

  return (
    <Section
      title="Get your first event through"
      description="Say where messages go and who sends them. There is nothing else to set."
      actions={
        !isThrough && (
          <Button variant="ghost" size="sm" action={finish}>
            Skip the guide
          </Button>
        )
      }
    >
      <ol className="card divide-y" onClickCapture={keep}>
        <TargetStep state={state(0)} level={level} target={target} />
        <SenderStep state={state(1)} {...{ target, sources, tokens, sample, picked, setPicked }} />
        <Step
          number={3}
          state={state(2)}
          title="Get a message"
          description={
            target && !sample
              ? `${target.name} takes only Tierhook's own events, so there is no sample for it.`
              : "Have your sender send something, or try it with a sample from here."
          }
          action={
            sample && (
              <Button icon={Send} variant={state(2) === "current" ? "primary" : "secondary"} action={sendSample}>
                Send a sample
              </Button>
            )
          }
        >
          {event && <Arrival event={event} doubt={target && doubtAbout(target.url)} onFinish={finish} />}
        </Step>
      </ol>
    </Section>
  );
}

function gotThrough({ deliveries }: EventItem): boolean {
  return deliveries.length > 0 && deliveries.every(({ state }) => state === "delivered");
}

interface ArrivalProps {
  event: EventItem;
  /** Why a delivery to the target proves less than it seems to. */
  doubt?: string;
  onFinish(): Promise<void>;
}

/** What became of the latest event. */
function Arrival({ event, doubt, onFinish }: ArrivalProps): ReactNode {
  const { event_id, deliveries } = event;
  const detail = useApi("GET /api/events/{event_id}", { params: { event_id } }).data;
  const fates = deliveries.map(({ target_name, state }) => `${target_name}: ${STATE_LOOKS[state].label.toLowerCase()}`);
  const reasons = detail?.passed_over.map(({ name, reason }) => `${name}: ${reason}`) ?? [];
  const isThrough = gotThrough(event);
  const action = (
    <>
      <ButtonLink href={withQuery("/events", { open: event_id })}>See the event</ButtonLink>
      {isThrough && (
        <Button variant="primary" action={onFinish}>
          Finish
        </Button>
      )}
    </>
  );
  return (
    <Notice {...verdictOn(event, doubt)} action={action}>
      <span className="wrap-anywhere">
        {event.event} · {(fates.length > 0 ? fates : reasons).join(", ") || "no target wanted it"}
      </span>
      {isThrough && doubt && <p>{doubt}</p>}
    </Notice>
  );
}

function verdictOn(event: EventItem, doubt?: string): { tone: "good" | "info" | "warn"; title: string } {
  const { deliveries } = event;
  if (gotThrough(event)) {
    return doubt ? { tone: "info", title: "The receiver answered" } : { tone: "good", title: "The event arrived" };
  }
  if (deliveries.length === 0) return { tone: "warn", title: "Tierhook took the event, and sent it nowhere" };
  const has = (...states: string[]): boolean => deliveries.some(({ state }) => states.includes(state));
  if (has("retrying", "dead_letter"))
    return { tone: "warn", title: "Tierhook took the event, but could not deliver it" };
  return {
    tone: "info",
    title: `Tierhook took the event, and ${has("discarded") ? "did not send it everywhere" : "has yet to deliver it"}`,
  };
}
