import { Fragment, type ReactNode } from "react";
import { JsonBlock } from "@/components/ui/code";
import type { DeliveryRequest } from "@/lib/history/deliveries/schemas";

/** For the protocols whose URL is only the server's. */
const VERBS: Record<string, string> = { smtp: "MAIL", mqtt: "PUBLISH" };

export function RequestView({
  request: { method, origin, url, headers, body, note },
}: {
  request: DeliveryRequest;
}): ReactNode {
  const verb = VERBS[origin.slice(0, 4)];
  return (
    <div className="space-y-2">
      <div className="rounded-lg border bg-canvas font-mono text-xs/5 wrap-anywhere">
        <p className="border-b px-3 py-2">
          <span className="font-semibold">{verb ?? method}</span> {verb ? origin : (url ?? `${origin}/…`)}
        </p>
        <dl className="grid gap-x-4 px-3 py-2 sm:grid-cols-[fit-content(45%)_1fr]">
          {Object.entries(headers).map(([name, value]) => (
            <Fragment key={name}>
              <dt className="text-faint">{name}</dt>
              <dd className="max-sm:not-last:mb-1">{value ?? "•••"}</dd>
            </Fragment>
          ))}
        </dl>
      </div>
      {note && <p className="text-muted">{note}</p>}
      {body === null ? (
        <p className="text-faint">Operators and admins can read the body.</p>
      ) : (
        <JsonBlock label="body" text={body} />
      )}
    </div>
  );
}
