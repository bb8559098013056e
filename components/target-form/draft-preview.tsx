"use client";

import { type ReactNode, useState } from "react";
import { Field } from "@/components/ui/field";
import { Select } from "@/components/ui/input";
import { belowLevel } from "@/lib/events/level";
import { prefixOf, wants } from "@/lib/events/patterns";
import type { EventLevel } from "@/lib/events/wording";
import { inForce, useForm } from "./form-context";
import { RequestPreview } from "./request-preview";
import { useEvents } from "./use-events";

/** The draft's request, for an example of one of the events that it takes. */
export function DraftPreview(): ReactNode {
  const form = useForm();
  const { types, sources, choice } = useEvents();
  const [picked, setPicked] = useState("");
  const least = inForce(form, "min_level") as EventLevel;
  const wanted = types
    .map(({ type }) => type)
    .filter((type) => wants(choice, type, sources.includes(prefixOf(type))) && !belowLevel(least, { type }));
  const offered = wanted.length > 0 ? wanted : ["webhook.test"];
  const event = offered.includes(picked) ? picked : (offered[0] as string);
  return (
    <div className="space-y-2">
      <Field label="Preview">
        <Select value={event} onChange={({ target }) => setPicked(target.value)}>
          {offered.map((type) => (
            <option key={type}>{type}</option>
          ))}
        </Select>
      </Field>
      <RequestPreview event={event} fieldOf={(name) => inForce(form, name)} />
      <p className="text-xs text-faint">Made from an example. Nothing is sent.</p>
    </div>
  );
}
