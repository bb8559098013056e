import type { ReactNode } from "react";
import { Code } from "@/components/ui/copy";
import { ShownOnce } from "@/components/ui/shown-once";

export function SigningSecrets({ secrets, onClose }: { secrets: Record<string, string>; onClose(): void }): ReactNode {
  const names = Object.keys(secrets);
  const labelled = Object.entries(secrets).map(([name, value]) => ({ label: `signing secret of ${name}`, value }));
  return (
    <ShownOnce
      title={names.length === 1 ? `Signing secret of ${names[0]}` : "Signing secrets"}
      secrets={labelled}
      onClose={onClose}
    >
      <p className="text-muted">
        With it, a receiver can check the <Code>Webhook-Signature</Code> header using any Standard Webhooks library. A
        receiver that does not check needs nothing. If you lose it, rotate it on the target's page.
      </p>
    </ShownOnce>
  );
}
