"use client";

import { Antenna, FlaskConical, KeyRound, LoaderCircle, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api } from "@/components/api/client";
import { useAction, useApi } from "@/components/api/use-api";
import { useEventTypes } from "@/components/api/use-subjects";
import { BlockSaver } from "@/components/config/block-saver";
import { TestOutcome } from "@/components/config/test-outcome";
import { useLevel } from "@/components/config/use-level";
import { TargetForm } from "@/components/target-form/target-form";
import { Button, ButtonLink } from "@/components/ui/button";
import { Section } from "@/components/ui/headings";
import type { NewToken } from "@/lib/access/tokens";
import type { TestResult } from "@/lib/controls/test-send";
import { wants } from "@/lib/events/patterns";
import type { Lane } from "@/lib/health/lanes/schemas";
import { doubtAbout } from "@/lib/payload/presets";
import { Arrival, gotThrough } from "./arrival";
import { ProducerSnippets } from "./producer-snippets";
import { Step } from "./step";
import { useGuideState } from "./use-first-run";
import { useKept } from "./use-kept";

/** From an empty installation to the first real event. */
export function FirstRun({ onClose }: { onClose(): void }): ReactNode {
  const level = useLevel("global").data;
  const lane = useApi("GET /api/targets", { query: { limit: 1 }, live: true }).data?.items[0];
  const event = useApi("GET /api/events", { query: { limit: 1 }, live: 1000 }).data?.items[0];
  const [, setGuideState] = useGuideState();
  const types = useEventTypes();
  const [form, setForm] = useState<{ name?: string }>();
  const [tested, setTested] = useKept<{ version: string; result: TestResult }>("tierhook.guide-test");
  // A test says nothing about the target as it is after an edit.
  const version = `${lane?.target_key} ${lane?.origin} ${level?.etag}`;
  const result = tested?.version === version ? tested.result : undefined;
  const earlierToken = useApi("GET /api/tokens", { query: { limit: 1000 } }).data?.items.findLast(
    ({ role }) => role === "ingest",
  );
  const source = useApi("GET /api/sources", { query: { limit: 1 } }).data?.items[0];
  const [token, setToken] = useState<NewToken>();

  const test = useAction(async ({ scope, name }: Lane) => {
    setTested(undefined);
    setTested({ version, result: await api("POST /api/webhooks/test", { body: { scope, name } }) });
  });
  const makeToken = useAction(async () => setToken(await makeIngestToken()));

  // The sample event should be one that the target wants, and the least alarming such.
  const target = level?.explanation.targets.find(({ name }) => name === lane?.name)?.effective;
  const sample = target && ["sync.completed", "conflict.detected", ...types].find((type) => wants(target, type));

  const hasToken = Boolean(token ?? earlierToken);
  const isThrough = event !== undefined && gotThrough(event);
  const done = [Boolean(lane), result?.ok === true, hasToken || Boolean(source), isThrough];
  const current = done.lastIndexOf(true) + 1;
  const step = (number: number) => {
    const state = done[number - 1] ? "done" : number - 1 === (lane ? current : 0) ? "current" : "later";
    return { number, state } as const;
  };
  const variant = (number: number) => (step(number).state === "current" ? "primary" : "secondary");
  const edit = lane?.scope === "global" && <Button onClick={() => setForm({ name: lane.name })}>Edit target</Button>;

  return (
    <BlockSaver>
      <Section
        title="Get your first event through"
        description="Four steps, about two minutes."
        actions={
          !isThrough && (
            <Button variant="ghost" size="sm" onClick={onClose}>
              Skip the guide
            </Button>
          )
        }
      >
        <ol className="card divide-y" onClickCapture={() => setGuideState("used")}>
          <Step
            {...step(1)}
            title="Add a target"
            description={
              lane
                ? `${lane.name} sends to ${lane.origin}.`
                : "Where events should go: your own service, a phone or a chat channel."
            }
            action={
              lane ? (
                edit
              ) : (
                <>
                  <ButtonLink href="/config?import=1">Import config.toml</ButtonLink>
                  <Button variant="primary" onClick={() => setForm({})}>
                    <Plus /> Add a target
                  </Button>
                </>
              )
            }
          />
          <Step
            {...step(2)}
            title="Test it"
            description="Tierhook sends one test event, and tells you what came back."
            action={
              lane && (
                <Button variant={variant(2)} busy={test.busy} onClick={() => test.run(lane)}>
                  <FlaskConical /> {result ? "Test again" : "Send a test"}
                </Button>
              )
            }
          >
            {result && <TestOutcome result={result} />}
          </Step>
          <Step
            {...step(3)}
            title="Make an ingest token, or add a source"
            description={
              token
                ? `“${token.name}” is in the text below. It is shown only here, so copy it now.`
                : earlierToken
                  ? `“${earlierToken.name}” cannot be shown again. Put it in place of YOUR_TOKEN below, or make another.`
                  : "A token lets your own program post events. A source is an address for Alertmanager, GitHub, a cron job and the like."
            }
            action={
              !token && (
                <>
                  <ButtonLink href="/sources?add=source">
                    <Antenna /> Add a source
                  </ButtonLink>
                  <Button variant={variant(3)} busy={makeToken.busy} onClick={() => makeToken.run()}>
                    <KeyRound /> {earlierToken ? "Make another" : "Make a token"}
                  </Button>
                </>
              )
            }
          />
          <Step {...step(4)} title="Send an event" description="With a curl line, or from the cloud-drive-sync daemon.">
            {hasToken && <ProducerSnippets token={token?.token ?? "YOUR_TOKEN"} type={sample} />}
            {source && !event && (
              <ButtonLink href={`/sources?source=${source.id}`}>Set up the sender of {source.name}</ButtonLink>
            )}
            {event ? (
              <Arrival event={event} doubt={target && doubtAbout(target.url)} onClose={onClose} />
            ) : (
              hasToken && (
                <p role="status" className="flex items-center gap-2 text-muted">
                  <LoaderCircle className="size-3.5 motion-safe:animate-spin" /> Waiting for the first event…
                </p>
              )
            )}
          </Step>
        </ol>
      </Section>
      {form && level && <TargetForm level={level} name={form.name} onClose={() => setForm(undefined)} />}
    </BlockSaver>
  );
}

/** Names are unique, and the guide may have been here before. */
async function makeIngestToken(): Promise<NewToken> {
  const { items } = await api("GET /api/tokens", { query: { limit: 1000 } });
  let name = "producer";
  for (let count = 2; items.some((token) => token.name === name); count++) name = `producer ${count}`;
  return api("POST /api/tokens", { body: { name, role: "ingest" } });
}
