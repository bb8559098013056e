import { type ComponentProps, type ReactNode, useEffect, useRef } from "react";
import { flushSync } from "react-dom";
import { keysOf } from "@/components/config/level";
import { describeValue } from "@/components/config/values";
import { TextButton } from "@/components/ui/button";
import { cn } from "@/components/ui/cn";
import { Prose } from "@/components/ui/code";
import { Disclosure } from "@/components/ui/disclosure";
import { Field } from "@/components/ui/field";
import { FIELDS, type FieldName } from "@/lib/config/fields";
import { type Draft, overriding, resetting } from "./draft";
import { canRemove, followsUrlAbove, isInherited, isSetHere, useForm } from "./form";

interface Props {
  name: FieldName;
  label?: string;
  /** Backticks mark code. */
  hint?: string;
  /** `inline` puts a switch before the label. `group` is for several controls, which show their own errors. */
  layout?: "inline" | "group";
  /** The inherited value in words, where `describeValue` does not say enough. */
  inheritedAs?: string;
  className?: string;
  children: ReactNode;
}

/** One field of a target: grey, with its origin and Override, while it inherits; else its control, with Reset. */
export function Setting(props: Props): ReactNode {
  const { name, label = FIELDS[name].label, layout, inheritedAs, className, children } = props;
  const hint = props.hint && <Prose text={props.hint} />;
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

  const action = (verb: string, patch: Draft) => (
    <TextButton data-action={verb} aria-label={`${verb} ${label}`} onClick={() => change(patch)}>
      {verb}
    </TextButton>
  );
  const isGrey = !isSet && isInherited(form, name);
  const override = isGrey && !followsUrl && (
    <span className="flex gap-3">
      {canRemove(form, name) && action("Remove", { [name]: null })}
      {action("Override", overriding(name, value))}
    </span>
  );
  const hasDefault = kind !== "target" && layout !== "group" && form.draft[name] !== "";
  const canReset = isSet && (isInherited(form, name) || form.draft[name] === null || hasDefault);
  const reset = canReset && action("Reset", resetting(name, form.draft, value));
  const showsHint = hint && (!isGrey || layout === "inline");
  return (
    <div ref={box} data-setting={name} className={cn("min-w-0 scroll-my-6", className)}>
      {isGrey || layout === "group" ? (
        <fieldset aria-label={label} className="flex min-w-0 flex-col gap-1.5">
          <div className="flex items-center justify-between gap-3">
            <span className="font-medium">{label}</span>
            {override || reset}
          </div>
          {isGrey ? <Inherited origin={origin} value={inheritedAs ?? describeValue(name, value)} /> : children}
          {showsHint && <p className="text-xs text-faint">{hint}</p>}
          {isGrey && <GroupError error={error} />}
        </fieldset>
      ) : (
        <Field label={label} hint={hint} error={error} aside={reset} inline={layout === "inline"}>
          {children}
        </Field>
      )}
      {isSet && form.draft[name] === null && (
        <p className="mt-1.5 text-xs text-muted">Removed here. Reset brings back what is inherited.</p>
      )}
    </div>
  );
}

function focusIn(box: HTMLElement | null): void {
  const controls = "input:not([aria-hidden]), select, textarea, button[role], [data-action=Override]";
  box?.querySelector<HTMLElement>(controls)?.focus();
}

interface InheritedProps {
  value: ReactNode;
  origin: string | undefined;
  /** What can be done with it. */
  children?: ReactNode;
}

/** A value that a higher level sets. */
export function Inherited({ value, origin, children }: InheritedProps): ReactNode {
  return (
    <p className="flex min-h-8 flex-wrap items-baseline gap-x-3 rounded-md border border-dashed border-line-strong px-2.5 py-1.25 text-faint">
      <span className="min-w-0 grow wrap-anywhere">{value}</span>
      <span className="min-w-0 text-xs wrap-anywhere">{origin}</span>
      {children}
    </p>
  );
}

/** An error that belongs to no single control. It takes the focus as a control at fault would. */
export function GroupError({ error }: { error: string | undefined }): ReactNode {
  if (!error) return null;
  return (
    <p role="alert" data-fault tabIndex={-1} className="text-xs text-bad outline-none">
      {error}
    </p>
  );
}

/** A folded section. It opens by itself for an error in one of its fields, and for the field that is being overridden. */
export function Fold({
  fields,
  defaultOpen,
  ...fold
}: ComponentProps<typeof Disclosure> & { fields: FieldName[] }): ReactNode {
  const { opensAt, errorAt } = useForm();
  const isAskedFor = fields.some((field) => field === opensAt);
  return (
    <Disclosure {...fold} defaultOpen={defaultOpen || isAskedFor} mustOpen={fields.flatMap(keysOf).some(errorAt)} />
  );
}
