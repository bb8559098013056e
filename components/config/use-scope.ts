"use client";

import { createSerializer, parseAsString, useQueryStates } from "nuqs";
import { scopeSchema } from "@/lib/events/scope";

/** The parameters that open a form at the chosen scope. */
const FORM_PARAMETERS = {
  target: parseAsString,
  override: parseAsString,
  add: parseAsString,
  defaults: parseAsString,
};

// Global stays in the URL too: without a scope, the Resolver shows all pairs.
const PARAMETERS = {
  ...FORM_PARAMETERS,
  scope: parseAsString.withDefault("global").withOptions({ clearOnDefault: false }),
};

/** The chosen scope, which lives in the URL. A form that was asked for at one scope does not follow to the next. */
export function useScope(): [scope: string, choose: (scope: string) => void] {
  const [{ scope }, set] = useQueryStates(PARAMETERS, { history: "push" });
  const choose = (chosen: string) => set({ scope: chosen, target: null, override: null, add: null, defaults: null });
  return [scopeSchema.safeParse(scope).data ?? scope, choose];
}

type OpenForm = Record<keyof typeof FORM_PARAMETERS, string | null>;
const addressWith = createSerializer(FORM_PARAMETERS);

/**
 * The form that the URL opens, and how to open or close one. These write to the history at once: nuqs would queue
 * the change, and drop it when the form's guard against Back adds its entry, which closes the form.
 */
export function useOpenForm(): [open: OpenForm, show: (form: Partial<OpenForm>) => void, close: () => void] {
  const [open] = useQueryStates(FORM_PARAMETERS);
  return [
    open,
    (form) => history.pushState(null, "", addressWith(location.href, form)),
    () => history.replaceState(null, "", addressWith(location.href, null)),
  ];
}
