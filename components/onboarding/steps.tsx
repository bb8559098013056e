import { Check, FlaskConical, KeyRound } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api } from "@/components/api/client";
import { Hearers } from "@/components/config/hearers";
import type { LevelData } from "@/components/config/level";
import { Setup } from "@/components/sources/setup";
import type { Source } from "@/components/sources/source";
import { SourceForm } from "@/components/sources/source-form";
import { hostOf } from "@/components/target-form/draft";
import { hasWhole } from "@/components/target-form/event-choice";
import { type Audience, freeName } from "@/components/target-form/presets";
import { TargetForm } from "@/components/target-form/target-form";
import { TestOutcome, useTest } from "@/components/target-form/test-send";
import { Button, ButtonLink } from "@/components/ui/button";
import { cn } from "@/components/ui/cn";
import { Notice } from "@/components/ui/states";
import { Segmented } from "@/components/ui/tabs";
import type { NewToken } from "@/lib/access/tokens";
import type { EffectiveView } from "@/lib/config/views";
import { ProducerSnippets } from "./producer-snippets";
import type { Sample } from "./sample";

export type StepState = "done" | "current" | "later";

interface Props {
  number: number;
  title: string;
  state: StepState;
  description: ReactNode;
  action?: ReactNode;
  children?: ReactNode;
}

const MARKS = { done: "bg-good-tint text-good", current: "bg-ink text-inverse", later: "border text-faint" };

export function Step({ number, title, state, description, action, children }: Props): ReactNode {
  return (
    <li aria-current={state === "current" ? "step" : undefined} className="flex gap-3.5 px-4 py-4 md:px-5">
      <span
        className={cn(
          "flex size-6 shrink-0 items-center justify-center rounded-full text-xs font-medium",
          MARKS[state],
        )}
      >
        {state === "done" ? <Check role="img" aria-label="Done" className="size-3.5" /> : number}
      </span>
      <div className="min-w-0 flex-1 space-y-3">
        <div className="flex flex-wrap items-center justify-between gap-x-6 gap-y-2.5">
          <div className="min-w-0 flex-1 basis-64">
            <h3 className="text-base/6 font-medium">{title}</h3>
            <p className="text-muted wrap-anywhere">{description}</p>
          </div>
          {action && <div className="flex flex-wrap gap-2">{action}</div>}
        </div>
        {children}
      </div>
    </li>
  );
}

interface StepProps {
  state: StepState;
  /** The one that the guide leads to. */
  target?: EffectiveView;
}

export function TargetStep({ state, level, target }: StepProps & { level: LevelData }): ReactNode {
  const [form, setForm] = useState<{ name?: string; audience?: Audience }>();
  const test = useTest(level);

  const action = target ? (
    <>
      <Button onClick={() => setForm({ name: target.name })}>Edit target</Button>
      <Button icon={FlaskConical} busy={test.busy} onClick={() => test.run(target.name)}>
        {test.result ? "Test again" : "Send a test"}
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

export function SenderStep({ state, target, sources, tokens, sample, picked, setPicked }: SenderProps): ReactNode {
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
  const pick = ({ id }: Source) => setPicked(id);

  const action = (
    <>
      {SENDERS.map(({ label, kind, name }) => (
        <Button key={kind} dialog={<SourceForm start={{ kind, name: freeName(name, names) }} onSaved={pick} />}>
          {label}
        </Button>
      ))}
      <Button icon={KeyRound} action={makeToken}>
        Make a token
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
      {source && <Setup key={source.id} source={source} />}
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
    </Step>
  );
}
