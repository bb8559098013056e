"use client";

import { createContext, type ReactNode, use, useId } from "react";
import { cn } from "./cn";

interface ControlProps {
  id?: string;
  "aria-describedby"?: string;
  "aria-invalid"?: true;
}

const FieldContext = createContext<ControlProps>({});

/** What ties a control to the label, hint and error of the `Field` around it. */
export function useFieldControl(): ControlProps {
  return use(FieldContext);
}

interface FieldProps {
  label: ReactNode;
  hint?: ReactNode;
  error?: string;
  /** Shown at the far end of the label's line. */
  aside?: ReactNode;
  /** Puts the control before the label, as a checkbox or a switch wants. */
  inline?: boolean;
  className?: string;
  children: ReactNode;
}

/** A label, a hint and an error around one control. */
export function Field({ label, hint, error, aside, inline, className, children }: FieldProps): ReactNode {
  const id = useId();
  const describedBy = [error && `${id}-error`, hint && `${id}-hint`].filter(Boolean).join(" ") || undefined;
  const control = (
    <FieldContext value={{ id, "aria-describedby": describedBy, "aria-invalid": error ? true : undefined }}>
      {children}
    </FieldContext>
  );
  const text = (
    <div className={cn("flex min-w-0 flex-1 flex-col", inline ? "gap-0.5" : ["gap-1.5", className])}>
      <div className="flex flex-wrap items-center justify-between gap-x-3">
        <label htmlFor={id} className="min-w-0 font-medium">
          {label}
        </label>
        {aside}
      </div>
      {!inline && control}
      {error && (
        <p id={`${id}-error`} role="alert" className="text-xs text-bad">
          {error}
        </p>
      )}
      {hint && (
        <p id={`${id}-hint`} className="text-xs text-faint">
          {hint}
        </p>
      )}
    </div>
  );
  if (!inline) return text;
  return (
    <div className={cn("flex gap-2.5", className)}>
      <div className="flex h-5 items-center">{control}</div>
      {text}
    </div>
  );
}
