import { type ReactNode, useState } from "react";
import { CodeBlock, Prose } from "@/components/ui/code";
import { Disclosure } from "@/components/ui/disclosure";
import { Section } from "@/components/ui/layout";
import { Notice } from "@/components/ui/states";
import { Segmented } from "@/components/ui/tabs";
import { RelativeTime } from "@/components/ui/time";
import { filledIn } from "@/server/api/source-words";
import { type Source, useKind } from "./source";

/** What to paste where. The address is the one that this browser reached the server under. */
export function Setup({ source }: { source: Source }): ReactNode {
  const setup = useKind(source.kind)?.setup ?? [];
  const [chosen, choose] = useState<string>();
  const { sender = "", steps = [] } = setup.find((one) => one.sender === chosen) ?? setup[0] ?? {};
  const senders = Object.fromEntries(setup.map((one) => [one.sender, one.sender]));
  const fill = (text: string): string => filledIn(text, source, location.origin);
  const isLoopback = ["localhost", "127.0.0.1", "[::1]"].includes(location.hostname);
  const warnings = source.warnings.map((warning) => (
    <Notice key={warning} tone="warn" className="mb-2.5">
      {warning}
    </Notice>
  ));
  if (!source.path) return warnings;
  return (
    <Section title="Its address">
      {warnings}
      <CodeBlock label="address" code={fill("{address}")} />
      <p className="mt-1.5 text-xs text-faint">
        Keep it as you would a password.
        {source.key_env && ` Its key is in ${source.key_env}.`}
        {source.mail_port && fill(" The mail server is {host}, port {port}, and any domain works.")}
        {isLoopback && ` From another machine, put this server's name in place of ${location.hostname}.`}
        {source.old_path_until && (
          <RelativeTime lead=" The address before it stops working" time={source.old_path_until} />
        )}
      </p>
      <Disclosure title="What to paste where" defaultOpen={!source.last_heard_at} className="mt-1 -mb-3">
        {setup.length > 1 && <Segmented label="Program" value={sender} onChange={choose} options={senders} />}
        <ol className="mt-2.5 space-y-3">
          {steps.map(({ text, paste }, index) => (
            <li key={text} className="space-y-1.5">
              <p className="text-muted">
                <Prose text={text} />
              </p>
              {paste && <CodeBlock label={`text of step ${index + 1}`} code={fill(paste)} />}
            </li>
          ))}
        </ol>
      </Disclosure>
    </Section>
  );
}
