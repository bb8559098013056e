"use client";

import type { ReactNode } from "react";
import { State } from "@/components/ui/badge";
import { CodeBlock } from "@/components/ui/copy";
import { JsonBlock } from "@/components/ui/json-block";
import { Notice } from "@/components/ui/notice";
import type { FieldName } from "@/lib/config/fields";
import { PAYLOAD_FIELDS } from "@/lib/payload/target";
import { usePreview } from "./use-preview";

const LEVELS = {
  urgent: ["bad", "Urgent"],
  problem: ["warn", "Problem"],
  good: ["good", "Good news"],
  info: ["info", "Information"],
  quiet: ["neutral", "Quiet"],
} as const;

/** What a target would get for the example of an event type: a message as a person sees it, or else the body. */
export function RequestPreview({ fieldOf, event }: { fieldOf(name: FieldName): unknown; event: string }): ReactNode {
  const target = Object.fromEntries(PAYLOAD_FIELDS.map((name) => [name, fieldOf(name)]));
  const { data, problem } = usePreview("POST /api/previews/request", { target, event });
  if (problem) {
    return (
      <Notice tone="warn" title="No preview">
        {problem}
      </Notice>
    );
  }
  if (!data) return <div role="status" aria-label="Loading" className="h-40 rounded-lg bg-sunken" />;

  const { message, body, content_type, holds } = data;
  return (
    <div className="space-y-2">
      {message ? (
        <figure aria-label="Message" className="rounded-xl border bg-raised p-3.5 shadow-control">
          <div className="flex justify-between text-xs text-faint">
            Tierhook <State tone={LEVELS[message.level][0]}>{LEVELS[message.level][1]}</State>
          </div>
          <p className="mt-1.5 font-semibold wrap-anywhere">{message.title}</p>
          <p className="mt-1 whitespace-pre-wrap text-muted wrap-anywhere">{message.body}</p>
        </figure>
      ) : content_type.includes("json") ? (
        <JsonBlock label="request body" text={body} />
      ) : (
        <CodeBlock label="request body" code={body} />
      )}
      {!holds && (
        <p className="text-xs text-warn">This example does not meet the condition, so it would not be sent.</p>
      )}
    </div>
  );
}
