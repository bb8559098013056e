"use client";

import { createContext, use } from "react";
import { keysOf } from "@/components/config/entries";
import type { FieldName } from "@/lib/config/fields";
import type { EventChoice } from "@/lib/config/patterns";
import type { Base } from "./bases";
import { toEntry } from "./draft";
import type { Editing } from "./use-draft";

export interface Form extends Editing {
  baseOf(field: FieldName): Base;
  /** Set for a target that a higher level defines. */
  inherited?: EventChoice;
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

/** The value that would be in force. */
export function inForce(form: Form, field: FieldName): unknown {
  return toEntry({ [field]: form.draft[field] })[field] ?? form.baseOf(field).value;
}

/** What to store for a choice: nothing, where it is the built-in default that the field has anyway. */
export function unlessDefault(form: Form, field: FieldName, value: unknown): unknown {
  return !isInherited(form, field) && value === form.baseOf(field).value ? undefined : value;
}
