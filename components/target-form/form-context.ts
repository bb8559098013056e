"use client";

import { createContext, use } from "react";
import { keysOf } from "@/components/config/entries";
import { type EffectiveTarget, type FieldName, REMOVABLE_FIELDS, setsUrl } from "@/lib/config/fields";
import { usualEvents } from "@/lib/config/holding";
import type { EventChoice } from "@/lib/events/patterns";
import type { FormatName } from "@/lib/payload/formats";
import type { Base } from "./bases";
import { toEntry } from "./draft";
import type { Editing } from "./use-draft";

export interface Form extends Editing {
  baseOf(field: FieldName): Base;
  /** Set for a target that a higher level defines. */
  inherited?: EventChoice;
  /** Set in the form of a target, as opposed to that of a level's defaults. */
  isTarget?: true;
  /** Set for a target that is being added. */
  isNew?: boolean;
  /** The field that the form was opened to override. */
  opensAt?: FieldName;
}

export const FormContext = createContext<Form | null>(null);

export function useForm(): Form {
  const form = use(FormContext);
  if (!form) throw new Error("This field is outside a form.");
  return form;
}

export function isSetHere({ draft }: Form, field: FieldName): boolean {
  return keysOf(field).some((key) => draft[key] !== undefined);
}

/** Whether the field has to be overridden before it can be edited. */
export function isInherited(form: Form, field: FieldName): boolean {
  return form.inherited !== undefined || form.baseOf(field).origin !== undefined;
}

/** Whether the target shares the URL of a higher level, and with it the queue and the queue's fields. */
export function followsUrlAbove({ inherited, draft }: Form): boolean {
  return inherited !== undefined && !setsUrl(draft);
}

/** Whether there is an inherited value that this level may do without. */
export function canRemove(form: Form, field: FieldName): boolean {
  return (
    Boolean(form.isTarget) && form.baseOf(field).value !== undefined && REMOVABLE_FIELDS.some((name) => name === field)
  );
}

/** The value that would be in force. */
export function inForce(form: Form, field: FieldName): unknown {
  if (form.draft[field] === null) return undefined;
  return toEntry({ [field]: form.draft[field] })[field] ?? form.baseOf(field).value;
}

/** The two fields that decide whether a target is a person's. */
export function formatInForce(form: Form): Pick<EffectiveTarget, "format" | "ordered"> {
  return { format: inForce(form, "format") as FormatName, ordered: inForce(form, "ordered") === true };
}

/** What this level's lists of events start from. As in the resolver, who defines a target by adding events has named them. */
export function eventsAbove(form: Form): EventChoice {
  const hasAdded = toEntry(form.draft).events_add !== undefined;
  return form.inherited ?? { events: hasAdded ? [] : usualEvents(formatInForce(form)), events_excluded: [] };
}

/** What to store for a choice: nothing, where it is the built-in default that the field has anyway. */
export function unlessDefault(form: Form, field: FieldName, value: unknown): unknown {
  return !isInherited(form, field) && value === form.baseOf(field).value ? undefined : value;
}
