import { type ComponentProps, createContext, type ReactNode, type SubmitEvent, use, useState } from "react";
import { ApiError } from "@/components/api/client";
import { Button } from "./button";
import { cn } from "./cn";
import { Notice } from "./states";

export interface Submission {
  onSubmit(event: SubmitEvent<HTMLFormElement>): Promise<void>;
  busy: boolean;
  /** The server's words on the control of this name. */
  errorAt(name: string): string | undefined;
  /** A refusal that is about none of the form's controls. */
  refusal: string | undefined;
}

/**
 * Sends a small form, whose controls are named as the members of `Values`.
 * A refusal keeps what was typed, and moves the focus to the control at fault.
 */
export function useSubmit<Values = Record<string, string>>(
  send: (values: Values, form: HTMLFormElement) => Promise<unknown>,
): Submission {
  const [busy, setBusy] = useState(false);
  const [failure, setFailure] = useState<{ fields: ApiError["errors"]; refusal?: string }>({ fields: [] });

  async function onSubmit(event: SubmitEvent<HTMLFormElement>): Promise<void> {
    event.preventDefault();
    const form = event.currentTarget;
    if (busy) return;
    setBusy(true);
    try {
      await send(Object.fromEntries(new FormData(form)) as Values, form);
      setFailure({ fields: [] });
    } catch (error) {
      const fields = error instanceof ApiError ? error.errors.filter(({ path }) => form.elements.namedItem(path)) : [];
      const [first] = fields;
      if (first) (form.elements.namedItem(first.path) as HTMLElement).focus();
      setFailure({ fields, refusal: first ? undefined : (error as Error).message });
    }
    setBusy(false);
  }

  const errorAt = (name: string) => failure.fields.find(({ path }) => path === name)?.message;
  return { onSubmit, busy, errorAt, refusal: failure.refusal };
}

const FormErrors = createContext<Submission["errorAt"]>(() => undefined);

/** What the server said of a control of the `Form` around the caller. */
export function useErrorAt(): Submission["errorAt"] {
  return use(FormErrors);
}

interface FormProps extends ComponentProps<"form"> {
  form: Submission;
  /** The words of its button. A form in a dialog has that in the footer instead. */
  submit?: string;
}

/** A form whose `Field`s find their errors by name. Any other refusal shows below them. */
export function Form({ form, submit, className, children, ...props }: FormProps): ReactNode {
  return (
    // POST, so that a press before the script has loaded cannot put a password in the address.
    <form method="post" onSubmit={form.onSubmit} className={cn("space-y-4", className)} {...props}>
      <FormErrors value={form.errorAt}>{children}</FormErrors>
      {form.refusal && <Notice tone="bad">{form.refusal}</Notice>}
      {submit && (
        <Button type="submit" variant="primary" busy={form.busy} className="w-full">
          {submit}
        </Button>
      )}
    </form>
  );
}
