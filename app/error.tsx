"use client";

import { type ReactNode, useEffect, useState } from "react";
import { useApi } from "@/components/api/use-api";
import { BarePage } from "@/components/shell/bare-page";
import { Button } from "@/components/ui/button";

const OUTAGES: Record<string, string> = {
  database_unavailable: "The database is away",
  disk_full: "Tierhook’s disk is full",
};
const WAIT = "Events that were taken in are safe. This page comes back by itself when the outage ends.";

/** The server keeps an error's cause to itself, so this asks whether the database is away, and waits for it. */
export default function PageError(): ReactNode {
  const { error } = useApi("GET /healthz", { live: true });
  const [wasAway, setWasAway] = useState(false);
  if (error && !wasAway) setWasAway(true);

  useEffect(() => {
    if (wasAway && !error) location.reload();
  }, [wasAway, error]);

  const [title, advice] = wasAway
    ? [OUTAGES[error?.code ?? ""] ?? "Tierhook does not answer", WAIT]
    : ["This page could not be shown", "If it keeps happening, Tierhook’s log has the cause."];
  return (
    <BarePage title={title} description={advice}>
      <Button onClick={() => location.reload()}>Try again</Button>
    </BarePage>
  );
}
