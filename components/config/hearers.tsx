"use client";

import type { ReactNode } from "react";
import { send } from "@/components/api/client";
import { useEventTypes, useSourceNames } from "@/components/api/common-reads";
import { useAction } from "@/components/api/use-api";
import { hasWhole, NO_EVENTS, toggled, touches } from "@/components/target-form/event-choice";
import { ButtonLink } from "@/components/ui/button";
import { Field } from "@/components/ui/field";
import { withQuery } from "@/components/ui/href";
import { Loaded } from "@/components/ui/states";
import { Checkbox } from "@/components/ui/toggles";
import { blockWrite } from "@/server/api/client/blocks";
import { entryIn, withEntry } from "./entries";
import { type LevelData, useLevel } from "./use-level";

/** The targets of a scope. A tick adds the pattern to that target's events there, and is saved at once. */
export function Hearers({ scope, pattern }: { scope: string; pattern: string }): ReactNode {
  const resource = useLevel(scope);
  const [types, sources] = [useEventTypes(), useSourceNames()];
  const tick = useAction(({ block, etag, inherited }: LevelData, name: string, on: boolean) => {
    const entry = entryIn(block, name) ?? { name };
    const above = (!entry.define && inherited.targets.find(({ target }) => target.name === name)?.target) || NO_EVENTS;
    const lists = Object.entries(toggled(above, entry, pattern, on, types, sources));
    const said = lists.map(([list, patterns]) => [list, list === "events" || patterns?.length ? patterns : undefined]);
    return send(
      blockWrite(scope, { body: withEntry(block, { ...entry, ...Object.fromEntries(said) }), ifMatch: etag }),
    );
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
                <Field key={name} inline label={<span className="wrap-anywhere">{name}</span>} className="px-3 py-2.5">
                  <Checkbox
                    checked={hasWhole(effective, pattern, sources) || (hasSome && "indeterminate")}
                    disabled={isManaged}
                    aria-busy={tick.busy}
                    onCheckedChange={(on) => tick.busy || tick.run(level, name, on === true)}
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
