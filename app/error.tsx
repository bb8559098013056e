"use client";

import { type ReactNode, useEffect, useState } from "react";
import { useApi } from "@/components/api/use-api";
import { DeadEnd } from "@/components/shell/frames";
import { Button } from "@/components/ui/button";

const OUTAGES: Record<string, string> = {
  database_unavailable: "The database is away",
  disk_full: "Tierhook’s disk is full",
};

/** The server keeps an error's cause to itself, so this asks whether the database is away, and waits for it. */
export default function PageError(): ReactNode {
  const { error } = useApi("GET /healthz", { live: true });
  const [wasAway, setWasAway] = useState(false);
  if (error && !wasAway) setWasAway(true);

  useEffect(() => {
    if (wasAway && !error) location.reload();
  }, [wasAway, error]);

  const retry = <Button onClick={() => location.reload()}>Try again</Button>;
  if (!wasAway) {
    return (
      <DeadEnd title="This page could not be shown" action={retry}>
        If it keeps happening, Tierhook’s log has the cause.
      </DeadEnd>
    );
  }
  return (
    <DeadEnd title={OUTAGES[error?.code ?? ""] ?? "Tierhook does not answer"} action={retry}>
      Events that were taken in are safe. This page comes back by itself when the outage ends.
    </DeadEnd>
  );
}
