"use client";

import { KeyRound } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api } from "@/components/api/client";
import { refreshAll, useApi } from "@/components/api/use-api";
import { useCan } from "@/components/api/user";
import { Button } from "@/components/ui/button";
import { Confirm, ShownOnce } from "@/components/ui/dialog";
import { Section } from "@/components/ui/layout";
import { RelativeTime } from "@/components/ui/time";
import type { EffectiveView } from "@/lib/config/views";
import type { LaneDetail } from "@/lib/health/lanes/schemas";

function describe(signature: EffectiveView["signature"], canRotate: boolean): string {
  if (!signature)
    return "Requests are not signed. With a signature, the receiver can tell that they come from Tierhook.";
  const scheme = { standard: "as Standard Webhooks", github: "as GitHub signs them", hmac: "with an HMAC" }[
    signature.scheme ?? "hmac"
  ];
  if (signature.secret_env)
    return `Requests are signed ${scheme}. To change the secret, change the worker’s variable ${signature.secret_env}.`;
  if (signature.scheme === "standard" && !canRotate)
    return `Requests are signed ${scheme}. To change the secret, change it in the configuration file.`;
  return `Requests are signed ${scheme}, with a stored secret.`;
}

/** How a target's requests are signed, and the rotation of its secret. */
export function Signing({ lane }: { lane: LaneDetail }): ReactNode {
  const resolved = useApi("GET /api/webhooks/resolved", { query: { scope: lane.scope } });
  const [asking, setAsking] = useState(false);
  const [secret, setSecret] = useState<string>();
  const isAdmin = useCan("admin");
  const target = resolved.data?.targets.find(({ name }) => name === lane.name);
  if (!target) return null;

  async function rotate(): Promise<void> {
    const { signing_secret } = await api("POST /api/targets/{id}/rotate-secret", { params: { id: lane.id } });
    setSecret(signing_secret);
    void refreshAll();
  }

  return (
    <Section title="Signature">
      <div className="card flex flex-wrap items-center gap-3 px-4 py-3">
        <p className="min-w-0 flex-1 basis-64 text-muted">
          {describe(target.signature, lane.can_rotate)}
          {lane.rotation_until && (
            <span className="block">
              The previous secret still signs beside it. That ends{" "}
              <RelativeTime time={lane.rotation_until} wording="due" />.
            </span>
          )}
        </p>
        {isAdmin && lane.can_rotate && (
          <Button size="sm" onClick={() => setAsking(true)}>
            <KeyRound />
            Rotate the secret
          </Button>
        )}
      </div>
      {asking && (
        <Confirm
          title="Rotate the signing secret?"
          description="You get a new secret. For 24 hours each request carries both signatures, so the receiver can change over without missing one."
          action="Rotate"
          onConfirm={rotate}
          onClose={() => setAsking(false)}
        />
      )}
      {secret && (
        <ShownOnce
          title="The new signing secret"
          secrets={[{ label: "signing secret", value: secret }]}
          onClose={() => setSecret(undefined)}
        >
          <p className="text-muted">
            Give it to the receiver within 24 hours. After that, the old one no longer signs.
          </p>
        </ShownOnce>
      )}
    </Section>
  );
}
