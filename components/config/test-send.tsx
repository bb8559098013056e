import { type ReactNode, useState } from "react";
import { api } from "@/components/api/client";
import { type Action, useAction } from "@/components/api/use-api";
import { formatLatency } from "@/components/ui/format";
import { Notice } from "@/components/ui/states";
import type { TestResult } from "@/lib/controls/test-send";
import type { LevelData } from "./level";

/** Sends a test to a saved target. Its result goes at the next edit of the level, about which it says nothing. */
export function useTest({ scope, etag }: LevelData): Action<[name: string]> & { result?: TestResult } {
  const [tested, setTested] = useState<{ etag: string | null; result: TestResult }>();
  const test = useAction(async (name: string) => {
    setTested(undefined);
    setTested({ etag, result: await api("POST /api/webhooks/test", { body: { scope, name } }) });
  });
  return { ...test, result: tested?.etag === etag ? tested.result : undefined };
}

interface Props {
  result: TestResult;
  className?: string;
  /** More to say after a failure. */
  children?: ReactNode;
}

export function TestOutcome({ result, className, children }: Props): ReactNode {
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
