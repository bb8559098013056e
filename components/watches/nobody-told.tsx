"use client";

import { type ReactNode, useState } from "react";
import { useApi } from "@/components/api/use-api";
import { useCan } from "@/components/api/user";
import { Hearers } from "@/components/config/hearers";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { Notice } from "@/components/ui/notice";
import { wants } from "@/lib/events/patterns";

/** A watch is of little use while no target asks for its events. */
export function NobodyTold(): ReactNode {
  const targets = useApi("GET /api/webhooks/explain", { query: { scope: "global" } }).data?.targets;
  const isUnheard = targets?.every(({ dropped, effective }) => dropped || !wants(effective, "tierhook.watch.missed"));
  const [isChoosing, setChoosing] = useState(false);
  const close = () => setChoosing(false);
  const choose = useCan("admin") && (
    <Button size="sm" onClick={() => setChoosing(true)}>
      Choose who is told
    </Button>
  );
  return (
    <>
      {isUnheard && (
        <Notice tone="warn" title="No target is told of a missed watch" action={choose}>
          It would show only on these pages.
        </Notice>
      )}
      {isChoosing && (
        <Dialog
          title="Who should hear of a missed watch?"
          footer={<Button onClick={close}>Done</Button>}
          onClose={close}
        >
          <Hearers scope="global" pattern="tierhook.watch.*" />
        </Dialog>
      )}
    </>
  );
}
