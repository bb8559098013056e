"use client";

import { createContext, use } from "react";
import { keysOf } from "@/components/config/entries";
import { type FieldName, REMOVABLE_FIELDS } from "@/lib/config/fields";
import type { EventChoice } from "@/lib/events/patterns";
import type { Base } from "./bases";
import { toEntry } from "./draft";
import type { Editing } from "./use-draft";

export interface Form extends Editing {
  baseOf(field: FieldName): Base;
  /** Set for a target that a higher level defines. */
  inherited?: EventChoice;
  /** Set in the form of a target, as opposed to that of a level's defaults. */
  isTarget?: true;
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

/** What to store for a choice: nothing, where it is the built-in default that the field has anyway. */
export function unlessDefault(form: Form, field: FieldName, value: unknown): unknown {
  return !isInherited(form, field) && value === form.baseOf(field).value ? undefined : value;
}
