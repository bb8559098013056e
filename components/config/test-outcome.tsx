import type { ReactNode } from "react";
import { formatLatency } from "@/components/ui/format";
import { Notice } from "@/components/ui/notice";
import type { TestResult } from "@/lib/controls/test-send";

interface Props {
  result: TestResult;
  action?: ReactNode;
  className?: string;
  /** More to say after a failure. */
  children?: ReactNode;
}

export function TestOutcome({
  result: { status, latency_ms, explanation, doubt },
  children,
  ...notice
}: Props): ReactNode {
  return explanation ? (
    <Notice tone="bad" title={explanation.cause} {...notice}>
      {explanation.next_step} {children}
    </Notice>
  ) : (
    <Notice tone={doubt ? "info" : "good"} title={doubt ? "The receiver answered" : "The test arrived"} {...notice}>
      The receiver {status ? `answered HTTP ${status}` : "took it"} in {formatLatency(latency_ms)}. {doubt}
    </Notice>
  );
}
