"use client";

import type { ReactNode } from "react";
import { describeValue } from "@/components/config/values";
import { Button } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { CREDENTIAL_FIELDS } from "@/lib/config/credentials";
import { FIELDS } from "@/lib/config/fields";
import { type Draft, type HeaderRow, toEntry } from "./draft";
import type { Form } from "./form-context";

export interface Carried {
  origin: string;
  /** What would go there, in words. */
  items: string[];
  /** The patch that keeps it all back. */
  without: Draft;
}

const originOf = (url: unknown): string | undefined =>
  URL.canParse(String(url)) ? new URL(String(url)).origin : undefined;

/** The inherited credentials and headers that the draft would send to a host that they were not given for. */
export function carriedAlong({ draft, original, baseOf }: Form): Carried | undefined {
  const entry = toEntry(draft);
  const origin = originOf(entry.url);
  if (!origin || [baseOf("url").value, original.url].some((url) => originOf(url) === origin)) return undefined;

  const inherits = CREDENTIAL_FIELDS.filter((field) => draft[field] === undefined);
  const credentials = inherits.filter((field) => describeValue(field, baseOf(field).value) !== "None");
  const own = ((draft.headers ?? []) as HeaderRow[]).map(([name]) => name);
  const { headers_remove = [] } = entry;
  const settled = [...own, ...headers_remove].map((name) => name.trim().toLowerCase());
  const headers = Object.keys(baseOf("headers").value ?? {}).filter((name) => !settled.includes(name.toLowerCase()));

  const items = [
    ...credentials.map((field) => `${FIELDS[field].label}: ${describeValue(field, baseOf(field).value)}`),
    ...headers.map((name) => `Header: ${name}`),
  ];
  const without: Draft = Object.fromEntries(
    credentials.map((field) => [field, field === "auth" ? { mode: "none" } : null]),
  );
  if (headers.length > 0) without.headers_remove = [...headers_remove, ...headers];
  return items.length > 0 ? { origin, items, without } : undefined;
}

export function CarriedQuestion({
  origin,
  items,
  without,
  onAnswer,
}: Carried & { onAnswer(patch: Draft): void }): ReactNode {
  const action = (
    <>
      <Button size="sm" variant="primary" onClick={() => onAnswer(without)}>
        Leave them out
      </Button>
      <Button size="sm" onClick={() => onAnswer({})}>
        Send them there
      </Button>
    </>
  );
  return (
    <Notice
      tone="warn"
      title={<span className="wrap-anywhere">Send what is inherited to {origin} too?</span>}
      action={action}
    >
      <ul className="wrap-anywhere">
        {items.map((item) => (
          <li key={item}>{item}</li>
        ))}
      </ul>
    </Notice>
  );
}
