import { FlaskConical, KeyRound, Send } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api } from "@/components/api/client";
import { useApi } from "@/components/api/use-api";
import { BlockSaver } from "@/components/config/block-saver";
import { Hearers } from "@/components/config/hearers";
import { type LevelData, useLevel } from "@/components/config/level";
import { TestOutcome, useTest } from "@/components/config/test-send";
import { Setup } from "@/components/sources/setup";
import { type Source, useKind } from "@/components/sources/source";
import { SourceForm } from "@/components/sources/source-form";
import { hostOf } from "@/components/target-form/draft";
import { hasWhole } from "@/components/target-form/event-choice";
import { type Audience, audienceOf, freeName } from "@/components/target-form/presets";
import { TargetForm } from "@/components/target-form/target-form";
import { usePreview } from "@/components/target-form/use-preview";
import { Button, ButtonLink } from "@/components/ui/button";
import { Section } from "@/components/ui/layout";
import { Notice } from "@/components/ui/states";
import { Segmented } from "@/components/ui/tabs";
import type { NewToken } from "@/lib/access/tokens";
import type { EffectiveView } from "@/lib/config/views";
import { isOwn } from "@/lib/events/catalogue/catalogue";
import { doubtAbout } from "@/lib/payload/formats";
import { Arrival, gotThrough } from "./arrival";
import { ProducerSnippets } from "./producer-snippets";
import { SAMPLE_TITLE, type Sample, sampleFor } from "./sample";
import { Step, type StepState } from "./step";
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
    <BlockSaver>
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
                <Button variant={state(2) === "current" ? "primary" : "secondary"} action={sendSample}>
                  <Send /> Send a sample
                </Button>
              )
            }
          >
            {event && <Arrival event={event} doubt={target && doubtAbout(target.url)} onFinish={finish} />}
          </Step>
        </ol>
      </Section>
    </BlockSaver>
  );
}

interface StepProps {
  state: StepState;
  /** The one that the guide leads to. */
  target?: EffectiveView;
}

function TargetStep({ state, level, target }: StepProps & { level: LevelData }): ReactNode {
  const [form, setForm] = useState<{ name?: string; audience?: Audience }>();
  const test = useTest(level);

  const action = target ? (
    <>
      <Button onClick={() => setForm({ name: target.name })}>Edit target</Button>
      <Button busy={test.busy} onClick={() => test.run(target.name)}>
        <FlaskConical /> {test.result ? "Test again" : "Send a test"}
      </Button>
    </>
  ) : (
    <>
      <Button variant="primary" onClick={() => setForm({ audience: "person" })}>
        Tell a person
      </Button>
      <Button onClick={() => setForm({ audience: "program" })}>Send to a program</Button>
      <ButtonLink href="/config?import=1">Import config.toml</ButtonLink>
    </>
  );
  const description = target
    ? `${target.name} sends to ${hostOf(target.url) ?? `the address in ${target.url_env}`}.`
    : "A phone, a chat or a mailbox hears whatever goes wrong. A program gets whole events.";
  return (
    <Step number={1} state={state} title="Say where messages go" description={description} action={action}>
      {test.result && <TestOutcome result={test.result} />}
      {form && <TargetForm level={level} {...form} onClose={() => setForm(undefined)} />}
    </Step>
  );
}

/** Each starts the source's dialog with this kind, and with this name unless it is taken. */
const SENDERS = [
  { label: "A cron job", kind: "ping", name: "backup" },
  { label: "A device that sends mail", kind: "mail", name: "device" },
  { label: "Another sender", kind: "generic", name: "server" },
] as const;

interface SenderProps extends StepProps {
  sources: Source[];
  tokens: Pick<NewToken, "name" | "role">[];
  sample?: Sample;
  /** The sender whose lines to paste are shown: a source's id, or `token`. */
  picked?: string;
  setPicked(picked: string): void;
}

function SenderStep({ state, target, sources, tokens, sample, picked, setPicked }: SenderProps): ReactNode {
  const [adding, setAdding] = useState<(typeof SENDERS)[number]>();
  const [token, setToken] = useState<NewToken>();

  async function makeToken(): Promise<void> {
    const taken = tokens.map(({ name }) => name);
    setToken(await api("POST /api/tokens", { body: { name: freeName("producer", taken), role: "ingest" } }));
    setPicked("token");
  }

  const names = sources.map(({ name }) => name);
  const tokenName = (token ?? tokens.findLast(({ role }) => role === "ingest"))?.name;
  const tabs = Object.fromEntries(sources.map(({ id, name }) => [id, name]));
  if (tokenName) tabs.token = tokenName;
  const ids = Object.keys(tabs);
  const shown = ids.find((id) => id === picked) ?? ids[0];
  const source = sources.find(({ id }) => id === shown);
  const kind = useKind(source?.kind);

  const action = (
    <>
      {SENDERS.map((sender) => (
        <Button key={sender.kind} onClick={() => setAdding(sender)}>
          {sender.label}
        </Button>
      ))}
      <Button action={makeToken}>
        <KeyRound /> Make a token
      </Button>
    </>
  );
  return (
    <Step
      number={2}
      state={state}
      title="Add what should report to it"
      description="Each sender gets an address of its own. A token is for your own program, or the cloud-drive-sync daemon."
      action={action}
    >
      {shown && ids.length > 1 && <Segmented label="Sender" value={shown} onChange={setPicked} options={tabs} />}
      {source && kind && <Setup key={source.id} source={source} kind={kind} />}
      {source && target && !hasWhole(target, `${source.name}.*`, names) && (
        <>
          <Notice tone="warn" title={`${target.name} does not hear all that ${source.name} sends`} />
          <Hearers scope={source.scope} pattern={`${source.name}.*`} />
        </>
      )}
      {shown === "token" && (
        <>
          <p className="text-muted wrap-anywhere">
            {token
              ? `“${tokenName}” is in the text below. It is shown only here, so copy it now.`
              : `“${tokenName}” cannot be shown again. Put it in place of YOUR_TOKEN below, or make another.`}
          </p>
          <ProducerSnippets token={token?.token ?? "YOUR_TOKEN"} sample={sample} />
        </>
      )}
      {adding && (
        <SourceForm
          start={{ kind: adding.kind, name: freeName(adding.name, names) }}
          onSaved={({ id }) => {
            setPicked(id);
            setAdding(undefined);
          }}
          onClose={() => setAdding(undefined)}
        />
      )}
    </Step>
  );
}
