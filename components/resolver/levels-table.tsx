"use client";

import Link from "next/link";
import type { ReactNode } from "react";
import { useCan } from "@/components/api/user";
import { ScopeIcon } from "@/components/config/scope-icon";
import { configHref, kindOf, withNames } from "@/components/config/scopes";
import type { ExplainedTarget } from "@/components/config/use-level";
import { describeEvents, describeValue, fieldLabel } from "@/components/config/values";
import { usePanel } from "@/components/lists/use-panel";
import { RequestPreview } from "@/components/target-form/request-preview";
import { State } from "@/components/ui/badge";
import { TextButton } from "@/components/ui/button";
import { cn } from "@/components/ui/cn";
import { SidePanel } from "@/components/ui/dialog";
import { capital } from "@/components/ui/format";
import { Table, Td, Th, Tr } from "@/components/ui/table";
import type { ScopeExplanation } from "@/lib/config/explain";
import type { EffectiveView } from "@/lib/config/views";
import { STATES } from "./coverage-table";

type Step = ExplainedTarget["steps"][number];

const DEEDS = {
  absent: "Not defined yet",
  defines: "Defines it",
  inherits: "Inherits",
  overrides: "Overrides",
  disables: "Switches it off",
  enables: "Switches it on",
};

/** Level by level against target by target, and what comes of it. */
export function LevelsTable({ explanation }: { explanation: ScopeExplanation }): ReactNode {
  const { scope, levels, targets, event, holds } = explanation;
  const [previewed, preview] = usePanel("preview");
  const canPreview = useCan("admin");
  const getters = new Map(event?.targets.map((target) => [target.name, target]));
  const passedOver = new Map(event?.passed_over.map(({ name, reason }) => [name, reason]));
  const shown = canPreview && previewed !== null ? getters.get(previewed) : undefined;
  const head = (
    <>
      <Th className="w-1/6">Target</Th>
      {levels.map((level) => (
        <Th key={level.scope} className="max-w-40">
          <Link href={configHref(level.scope)} prefetch={false} className="flex items-center gap-1.5 hover:text-ink">
            <ScopeIcon scope={level.scope} />
            <span className="truncate">{level.scope === "global" ? "Global" : level.label}</span>
          </Link>
        </Th>
      ))}
      <Th className="border-l bg-canvas">Result</Th>
    </>
  );
  return (
    <>
      <Table label="Targets, level by level" head={head} className="md:[&>table]:table-fixed">
        {targets.map(({ name, steps, dropped, effective }) => {
          const reason = dropped ?? passedOver.get(name);
          const getter = getters.get(name);
          const hold = holds.find((one) => one.name === name);
          return (
            <Tr key={name} data-row className="align-top">
              <Td wide>
                <Link
                  data-row-link
                  href={configHref(scope, name)}
                  prefetch={false}
                  className="font-medium wrap-anywhere hover:underline"
                >
                  {name}
                </Link>
              </Td>
              {steps.map((step, depth) => (
                <Td
                  wide
                  key={step.scope}
                  className={cn("max-md:order-2 max-md:flex", step.action === "absent" && "max-md:hidden")}
                >
                  <span className="w-16 shrink-0 text-xs/5 text-faint md:hidden">{capital(kindOf(step.scope))}</span>
                  <StepCell step={step} level={levels[depth]} />
                </Td>
              ))}
              <Td wide className="max-md:mb-1 md:border-l md:bg-canvas">
                <State tone={reason ? "neutral" : hold ? STATES[hold.state][1] : "good"} className="font-medium">
                  {dropped
                    ? "Dropped"
                    : reason
                      ? "Passed over"
                      : hold
                        ? capital(hold.state)
                        : getter
                          ? "Gets it"
                          : "Fires"}
                </State>
                {hold && <p className="mt-0.5 text-xs wrap-anywhere">{capital(hold.reason)}.</p>}
                <p className="mt-0.5 text-xs text-muted wrap-anywhere">
                  {reason
                    ? sentenceOf(withNames(reason, levels))
                    : getter
                      ? describeRequest(getter)
                      : describeEvents(effective)}
                </p>
                {getter && canPreview && (
                  <TextButton aria-label={`See what ${name} gets`} onClick={() => preview(name)}>
                    See what it gets
                  </TextButton>
                )}
              </Td>
            </Tr>
          );
        })}
      </Table>
      {event && shown && (
        <SidePanel
          title={`What ${shown.name} gets`}
          description={`For an example of ${event.type}.`}
          onClose={() => preview(null)}
        >
          <RequestPreview event={event.type} fieldOf={(field) => Reflect.get(shown, field)} />
        </SidePanel>
      )}
    </>
  );
}

function StepCell({ step, level }: { step: Step; level: ScopeExplanation["levels"][number] | undefined }): ReactNode {
  const { action, set, from_defaults } = step;
  if (action === "absent" || action === "inherits") return <span className="text-faint">{DEEDS[action]}</span>;
  const {
    name: _name,
    define: _define,
    enabled,
    events,
    events_add,
    events_remove,
    headers_remove,
    fields_remove,
    ...others
  } = set ?? {};
  const isSwitch = action === "disables" || action === "enables";
  const labels = (fields: string[]) => fields.map(fieldLabel).join(", ");
  const lines = [
    isSwitch && enabled === undefined && level?.enabled !== null && "With the whole level",
    !isSwitch && enabled !== undefined && `Switched ${enabled ? "on" : "off"}`,
    events &&
      `${action === "defines" ? "For" : "Only"} ${events.join(", ").replace(/^\*/, "everything") || "no events"}`,
    events_add?.length && `Adds ${events_add.join(", ")}`,
    events_remove?.length && `Removes ${events_remove.join(", ")}`,
    action !== "defines" && Object.keys(others).length > 0 && `Sets ${labels(Object.keys(others))}`,
    fields_remove?.length && `Does without ${labels(fields_remove)}`,
    headers_remove?.length && `Leaves out ${headers_remove.join(", ")}`,
    action !== "defines" && from_defaults.length > 0 && `Defaults: ${labels(from_defaults)}`,
  ];
  return (
    <div className="min-w-0">
      <p className={action === "disables" ? "font-medium text-warn" : undefined}>{DEEDS[action]}</p>
      {lines.filter(Boolean).map((line) => (
        <p key={String(line)} className="mt-0.5 text-xs text-faint wrap-anywhere">
          {line}
        </p>
      ))}
    </div>
  );
}

function describeRequest({ format, include_paths, payload_form }: EffectiveView): string {
  const parts = [
    describeValue("format", format),
    payload_form === "minimal" && "minimal",
    `${include_paths ? "with" : "without"} paths`,
  ];
  return parts.filter(Boolean).join(", ");
}

/** A reason may start with an event's type, which keeps its letter case. */
function sentenceOf(reason: string): string {
  return `${/^(disabled|no|it) /.test(reason) ? capital(reason) : reason}.`;
}
