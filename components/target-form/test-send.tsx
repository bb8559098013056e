// Sends a test to a target, saved or as it is typed, and says how it went.

import { FlaskConical } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api } from "@/components/api/client";
import { type Action, useAction } from "@/components/api/use-api";
import type { LevelData } from "@/components/config/level";
import { Button } from "@/components/ui/button";
import { formatLatency } from "@/components/ui/format";
import { Notice } from "@/components/ui/states";
import type { TargetView } from "@/lib/config/fields";
import type { TestResult } from "@/lib/controls/test-send";
import { toEntry } from "./draft";
import { useForm } from "./form";

/** For a saved target. Its result goes at the next edit of the level, about which it says nothing. */
export function useTest({ scope, etag }: LevelData): Action<[name: string]> & { result?: TestResult } {
  const [tested, setTested] = useState<{ etag: string | null; result: TestResult }>();
  const test = useAction(async (name: string) => {
    setTested(undefined);
    setTested({ etag, result: await api("POST /api/webhooks/test", { body: { scope, name } }) });
  });
  return { ...test, result: tested?.etag === etag ? tested.result : undefined };
}

interface DraftProps {
  /** Throws while the draft cannot be tested, as when the user has yet to say whether a new host gets the credentials. */
  entry(): TargetView;
  sendsCredentials: boolean;
}

/** For the target as it is typed. The outcome shows until the next edit. */
export function DraftTest({ entry, sendsCredentials }: DraftProps): ReactNode {
  const form = useForm();
  const [tested, setTested] = useState<{ typed: string; result?: TestResult }>();
  const typed = JSON.stringify(form.draft);
  const last = tested?.typed === typed ? tested : undefined;
  // The server also knows of hosts that the form does not ask about, such as that of an OAuth2 token.
  const isAsked = last && form.refusal?.error?.message.includes("send_credentials");

  const test = useAction((send_credentials: boolean) => {
    setTested({ typed });
    return form.attempt("", async () => {
      const body = { scope: form.level.scope, target: entry(), send_credentials };
      setTested({ typed, result: await api("POST /api/webhooks/test", { body }) });
    });
  });

  const { signature } = toEntry(form.draft);
  const isUnsigned = signature && !(signature.secret || signature.secret_env || signature.secret_set);
  const advice = "If the receiver checks signatures, save first: the signing secret is made then.";
  return (
    <>
      {last?.result && !form.refusal && (
        <TestOutcome result={last.result} className="basis-full">
          {isUnsigned && last.result.category === "http_400" && advice}
        </TestOutcome>
      )}
      {isAsked && <Button onClick={() => test.run(true)}>Confirm and test</Button>}
      <Button icon={FlaskConical} className="mr-auto" busy={test.busy} onClick={() => test.run(sendsCredentials)}>
        Test
      </Button>
    </>
  );
}

interface OutcomeProps {
  result: TestResult;
  className?: string;
  /** More to say after a failure. */
  children?: ReactNode;
}

export function TestOutcome({ result, className, children }: OutcomeProps): ReactNode {
  const { status, latency_ms, explanation, doubt } = result;
  const title = doubt ? "The receiver answered" : "The test arrived";
  return explanation ? (
    <Notice tone="bad" title={explanation.cause} className={className}>
      {explanation.next_step} {children}
    </Notice>
  ) : (
    <Notice tone={doubt ? "info" : "good"} title={title} className={className}>
      The receiver {status ? `answered HTTP ${status}` : "took it"} in {formatLatency(latency_ms)}. {doubt}
    </Notice>
  );
}
