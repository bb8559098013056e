import type { ReactNode } from "react";
import { send } from "@/components/api/client";
import { useAction, useEventTypes, useSourceNames } from "@/components/api/use-api";
import { patchedBlock } from "@/components/target-form/draft";
import { hasWhole, NO_EVENTS, toggled, touches } from "@/components/target-form/event-choice";
import { ButtonLink } from "@/components/ui/button";
import { Checkbox, Field } from "@/components/ui/field";
import { withQuery } from "@/components/ui/href";
import { Loaded } from "@/components/ui/states";
import { blockWrite } from "@/server/api/client/blocks";
import { entryIn, inheritedTarget, type LevelData, useLevel } from "./level";

/** The targets of a scope. A tick adds the pattern to that target's events there, and is saved at once. */
export function Hearers({ scope, pattern }: { scope: string; pattern: string }): ReactNode {
  const resource = useLevel(scope);
  const [types, sources] = [useEventTypes(), useSourceNames()];
  const tick = useAction((level: LevelData, name: string, on: boolean) => {
    const above = inheritedTarget(level, name) ?? NO_EVENTS;
    const lists = toggled(above, entryIn(level.block, name) ?? {}, pattern, on, types, sources);
    return send(blockWrite(scope, { body: patchedBlock(level, name, lists), ifMatch: level.etag }));
  });
  return (
    <Loaded resource={resource}>
      {(level) => {
        const targets = level.explanation.targets.filter(({ dropped }) => !dropped);
        const isManaged = level.explanation.levels.at(-1)?.managed;
        if (targets.length === 0) {
          return <ButtonLink href={withQuery("/config", { scope, add: "1" })}>Add a target first</ButtonLink>;
        }
        return (
          <div className="divide-y rounded-lg border">
            {targets.map(({ name, effective }) => {
              const hasSome = effective.events.some((wanted) => touches(wanted, pattern, sources));
              return (
                <Field key={name} inline label={name} className="px-3 py-2.5">
                  <Checkbox
                    checked={hasWhole(effective, pattern, sources) || (hasSome && "indeterminate")}
                    disabled={isManaged}
                    aria-busy={tick.busy}
                    onCheckedChange={(on) => tick.busy || tick.run(level, name, on)}
                  />
                </Field>
              );
            })}
            <p className="px-3 py-2 text-xs text-faint">
              {isManaged
                ? `The configuration file owns these. Add "${pattern}" to a target's events there.`
                : `A tick adds ${pattern} to the target's events at once.`}
            </p>
          </div>
        );
      }}
    </Loaded>
  );
}
