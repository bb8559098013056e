import type { ReactNode } from "react";
import { useCan } from "@/components/api/user";
import type { ExplainedTarget } from "@/components/config/level";
import { configHref, kindOf, ScopeIcon, withNames } from "@/components/config/scopes";
import { describeEvents, describeValue, fieldLabel } from "@/components/config/values";
import { usePanel } from "@/components/lists/panel";
import { RequestPreview } from "@/components/target-form/request-preview";
import { State, type Tone } from "@/components/ui/badge";
import { Link, TextButton } from "@/components/ui/button";
import { cn } from "@/components/ui/cn";
import { SidePanel } from "@/components/ui/dialog";
import { capital } from "@/components/ui/format";
import { Table, Td, Tr } from "@/components/ui/table";
import { FIELDS, type FieldName } from "@/lib/config/fields";
import type { EffectiveView, ScopeExplanation } from "@/lib/config/views";
import { STATES } from "./all-pairs";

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
  const { scope, levels, targets, event } = explanation;
  const [previewed, preview] = usePanel("preview");
  const canPreview = useCan("admin");
  const getterOf = (name: string | null) => event?.targets.find((target) => target.name === name);
  const shown = canPreview && getterOf(previewed);
  const heads = levels.map((level) => (
    <Link key={level.scope} href={configHref(level.scope)} className="flex items-center gap-1.5 hover:text-ink">
      <ScopeIcon scope={level.scope} />
      <span className="truncate">{level.scope === "global" ? "Global" : level.label}</span>
    </Link>
  ));
  return (
    <>
      <Table label="Targets, level by level" className="md:[&>table]:table-fixed">
        {targets.map((target) => (
          <Tr key={target.name} data-row className="align-top">
            <Td wide head="Target" column="md:w-1/6">
              <Link
                data-row-link
                href={configHref(scope, target.name)}
                className="font-medium wrap-anywhere hover:underline"
              >
                {target.name}
              </Link>
            </Td>
            {target.steps.map((step, depth) => (
              <Td
                wide
                key={step.scope}
                head={heads[depth]}
                className={cn("max-md:order-2 max-md:flex", step.action === "absent" && "max-md:hidden")}
              >
                <span className="w-16 shrink-0 text-xs/5 text-faint md:hidden">{capital(kindOf(step.scope))}</span>
                <StepCell step={step} level={levels[depth]} />
              </Td>
            ))}
            <Td wide head="Result" column="md:border-l md:bg-canvas" className="max-md:mb-1">
              <Outcome target={target} explanation={explanation} />
              {canPreview && getterOf(target.name) && (
                <TextButton aria-label={`See what ${target.name} gets`} onClick={() => preview(target.name)}>
                  See what it gets
                </TextButton>
              )}
            </Td>
          </Tr>
        ))}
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

/** Whether the target fires, or gets the chosen event, and why not if it does not. */
function Outcome({ target, explanation }: { target: ExplainedTarget; explanation: ScopeExplanation }): ReactNode {
  const { levels, event, holds } = explanation;
  const isThis = ({ name }: { name: string }): boolean => name === target.name;
  const [getter, hold] = [event?.targets.find(isThis), holds.find(isThis)];
  const reason = target.dropped ?? event?.passed_over.find(isThis)?.reason;
  const sent = getter ? describeRequest(getter) : describeEvents(target.effective);

  let [words, tone]: [string, Tone] = [getter ? "Gets it" : "Fires", "good"];
  if (reason) [words, tone] = [target.dropped ? "Dropped" : "Passed over", "neutral"];
  else if (hold) [words, tone] = [capital(hold.state), STATES[hold.state][1]];
  return (
    <>
      <State tone={tone} className="font-medium">
        {words}
      </State>
      {hold && <p className="mt-0.5 text-xs wrap-anywhere">{capital(hold.reason)}.</p>}
      <p className="mt-0.5 text-xs text-muted wrap-anywhere">{reason ? sentenceOf(withNames(reason, levels)) : sent}</p>
    </>
  );
}

function StepCell({ step, level }: { step: Step; level: ScopeExplanation["levels"][number] | undefined }): ReactNode {
  const { action, set, from_defaults } = step;
  if (action === "absent" || action === "inherits") return <span className="text-faint">{DEEDS[action]}</span>;
  const { enabled, events, events_add, events_remove, headers_remove, fields_remove } = set ?? {};
  const others = (Object.keys(set ?? {}) as FieldName[]).filter(
    (field) => FIELDS[field].kind !== "own" && field !== "enabled" && field !== "events",
  );
  const isSwitch = action === "disables" || action === "enables";
  const labels = (fields: string[]) => fields.map(fieldLabel).join(", ");
  const lines = [
    isSwitch && enabled === undefined && level?.enabled !== null && "With the whole level",
    !isSwitch && enabled !== undefined && `Switched ${enabled ? "on" : "off"}`,
    events &&
      `${action === "defines" ? "For" : "Only"} ${events.join(", ").replace(/^\*/, "everything") || "no events"}`,
    events_add?.length && `Adds ${events_add.join(", ")}`,
    events_remove?.length && `Removes ${events_remove.join(", ")}`,
    action !== "defines" && others.length > 0 && `Sets ${labels(others)}`,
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
