import { type ReactNode, useState } from "react";
import { describeValue, exactDuration } from "@/components/config/values";
import { MessageCard } from "@/components/events/message-card";
import { CodeBlock, JsonBlock } from "@/components/ui/code";
import { SelectField } from "@/components/ui/field";
import { Notice } from "@/components/ui/states";
import type { FieldName } from "@/lib/config/fields";
import { belowLevel, isBelow } from "@/lib/events/level";
import { prefixOf, wants } from "@/lib/events/patterns";
import type { EventLevel } from "@/lib/events/wording";
import { PAYLOAD_FIELDS } from "@/lib/payload/target";
import { useEvents } from "./event-ticks";
import { inForce, useForm } from "./form";
import { usePreview } from "./use-preview";

/** What a target would get for the example of an event type: a message as a person sees it, or else the body. */
export function RequestPreview({ fieldOf, event }: { fieldOf(name: FieldName): unknown; event: string }): ReactNode {
  const target = Object.fromEntries(PAYLOAD_FIELDS.map((name) => [name, fieldOf(name)]));
  const { data, problem } = usePreview("POST /api/previews/request", { target, event });
  if (problem) {
    return (
      <Notice tone="warn" title="No preview">
        {problem}
      </Notice>
    );
  }
  if (!data) return <div role="status" aria-label="Loading" className="h-40 rounded-lg bg-sunken" />;

  const { message, body, content_type, holds, level, below_level } = data;
  return (
    <div className="space-y-2">
      {message ? (
        <MessageCard from="Tierhook" {...message} message={message.body} />
      ) : content_type.includes("json") ? (
        <JsonBlock label="request body" text={body} />
      ) : (
        <CodeBlock label="request body" code={body} />
      )}
      {!holds && (
        <p className="text-xs text-warn">This example does not meet the condition, so it would not be sent.</p>
      )}
      {below_level && <p className="text-xs text-warn">This example would not be sent: {below_level}.</p>}
      {holds && !below_level && <Timing fieldOf={fieldOf} level={level} />}
    </div>
  );
}

/** What can make the message wait. */
function Timing({ fieldOf, level }: { fieldOf(name: FieldName): unknown; level: EventLevel }): ReactNode {
  const hours = fieldOf("quiet_hours");
  const window = Number(fieldOf("collapse_seconds"));
  const delay = Number(fieldOf("delay_seconds"));
  const sentences = [
    delay > 0 &&
      (isBelow(level, "problem")
        ? "With a delay, only problems and their ends are told."
        : `It comes only if it is still open and unacknowledged after ${exactDuration(delay)}.`),
    hours &&
      (level === "urgent"
        ? "It is urgent, so it comes in quiet hours too."
        : `In quiet hours (${describeValue("quiet_hours", hours)}) it waits until they end.`),
    window > 0 &&
      `Repeats within ${exactDuration(window)} come as one, and so do messages past ${fieldOf("messages_per_minute")} a minute.`,
  ].filter(Boolean);
  return sentences.length > 0 && <p className="text-xs text-muted">{sentences.join(" ")}</p>;
}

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
      <SelectField label="Preview" options={offered} value={event} onValueChange={setPicked} />
      <RequestPreview event={event} fieldOf={(name) => inForce(form, name)} />
      <p className="text-xs text-faint">Made from an example. Nothing is sent.</p>
    </div>
  );
}
