"use client";

import type { ReactNode } from "react";
import { DeadEnd } from "@/components/shell/dead-end";
import { Button } from "@/components/ui/button";

export default function PageError(): ReactNode {
  return (
    <DeadEnd title="This page could not be shown" action={<Button onClick={() => location.reload()}>Try again</Button>}>
      Most often the database is away, and Tierhook recovers by itself when it is back. Its log has the cause.
    </DeadEnd>
  );
}
