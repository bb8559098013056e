"use client";

import { type ReactNode, useEffect, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { keysOf } from "@/components/config/entries";
import { describeValue } from "@/components/config/values";
import { TextButton } from "@/components/ui/button";
import { cn } from "@/components/ui/cn";
import { Disclosure } from "@/components/ui/disclosure";
import { Field } from "@/components/ui/field";
import { FIELDS, type FieldName } from "@/lib/config/fields";
import { type Draft, overriding, resetting } from "./draft";
import { canRemove, followsUrlAbove, isInherited, isSetHere, useForm } from "./form-context";

interface Props {
  name: FieldName;
  label?: string;
  hint?: ReactNode;
  /** `inline` puts a switch before the label. `group` is for several controls, which show their own errors. */
  layout?: "inline" | "group";
  /** The inherited value in words, where `describeValue` does not say enough. */
  inheritedAs?: string;
  className?: string;
  children: ReactNode;
}

/** One field of a target: grey, with its origin and Override, while it inherits; else its control, with Reset. */
export function Setting(props: Props): ReactNode {
  const { name, label = FIELDS[name].label, hint, layout, inheritedAs, className, children } = props;
  const form = useForm();
  const box = useRef<HTMLDivElement>(null);
  const { kind } = FIELDS[name];
  const { value, origin = "default" } = form.baseOf(name);
  const error = keysOf(name).map(form.errorAt).find(Boolean);
  const followsUrl = kind === "lane" && followsUrlAbove(form);
  const isSet = isSetHere(form, name) && !followsUrl;

  const isOpening = form.opensAt === name;
  useEffect(() => {
    if (isOpening) focusIn(box.current);
  }, [isOpening]);

  // The button that was pressed goes away, and the focus must not go with it.
  function change(patch: Draft): void {
    flushSync(() => form.set(patch));
    focusIn(box.current);
  }

  const canReset =
    isSet &&
    (isInherited(form, name) ||
      form.draft[name] === null ||
      (kind !== "target" && layout !== "group" && form.draft[name] !== ""));
  const reset = canReset && (
    <TextButton aria-label={`Reset ${label}`} onClick={() => change(resetting(name, form.draft, value))}>
      Reset
    </TextButton>
  );

  let content: ReactNode;
  if (!isSet && isInherited(form, name)) {
    const override = !followsUrl && (
      <span className="flex gap-3">
        {canRemove(form, name) && (
          <TextButton aria-label={`Remove ${label}`} onClick={() => change({ [name]: null })}>
            Remove
          </TextButton>
        )}
        <TextButton data-override aria-label={`Override ${label}`} onClick={() => change(overriding(name, value))}>
          Override
        </TextButton>
      </span>
    );
    content = (
      <Group label={label} aside={override} error={error}>
        <p className="flex min-h-8 flex-wrap items-baseline justify-between gap-x-3 rounded-md border border-dashed border-line-strong px-2.5 py-1.25 text-faint">
          <span className="min-w-0 wrap-anywhere">{inheritedAs ?? describeValue(name, value)}</span>
          <span className="min-w-0 text-xs wrap-anywhere">{origin}</span>
        </p>
        {layout === "inline" && hint && <p className="text-xs text-faint">{hint}</p>}
      </Group>
    );
  } else if (layout === "group") {
    content = (
      <Group label={label} aside={reset}>
        {children}
        {hint && <p className="text-xs text-faint">{hint}</p>}
      </Group>
    );
  } else {
    content = (
      <Field label={label} hint={hint} error={error} aside={reset} inline={layout === "inline"}>
        {children}
      </Field>
    );
  }
  return (
    <div ref={box} data-setting={name} className={cn("min-w-0 scroll-my-6", className)}>
      {content}
      {isSet && form.draft[name] === null && (
        <p className="mt-1.5 text-xs text-muted">Removed here. Reset brings back what is inherited.</p>
      )}
    </div>
  );
}

function focusIn(box: HTMLElement | null): void {
  box?.querySelector<HTMLElement>("input:not([aria-hidden]), select, textarea, button[role], [data-override]")?.focus();
}

interface GroupProps {
  label: string;
  aside: ReactNode;
  error?: string;
  children: ReactNode;
}

function Group({ label, aside, error, children }: GroupProps): ReactNode {
  return (
    <fieldset aria-label={label} className="flex min-w-0 flex-col gap-1.5">
      <div className="flex items-center justify-between gap-3">
        <span className="font-medium">{label}</span>
        {aside}
      </div>
      {children}
      <GroupError error={error} />
    </fieldset>
  );
}

/** An error that belongs to no single control. It takes the focus as a control at fault would. */
export function GroupError({ error }: { error: string | undefined }): ReactNode {
  return (
    error && (
      <p role="alert" data-fault tabIndex={-1} className="text-xs text-bad outline-none">
        {error}
      </p>
    )
  );
}

interface FoldProps {
  title: string;
  fields: FieldName[];
  summary?: string;
  unfolded?: boolean;
  children: ReactNode;
}

/** A folded section. It opens by itself for an error in one of its fields, and for the field that is being overridden. */
export function Fold({ title, fields, summary, unfolded, children }: FoldProps): ReactNode {
  const form = useForm();
  const [open, setOpen] = useState(unfolded || fields.some((field) => field === form.opensAt));
  if (!open && fields.flatMap(keysOf).some(form.errorAt)) setOpen(true);
  return (
    <Disclosure title={title} summary={open ? undefined : summary} open={open} onOpenChange={setOpen}>
      {children}
    </Disclosure>
  );
}
