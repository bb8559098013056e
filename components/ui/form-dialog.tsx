import { type ReactNode, useId } from "react";
import { Button } from "./button";
import { Dialog } from "./dialog";
import type { Submission } from "./form";
import { Notice } from "./states";

interface Props {
  title: ReactNode;
  description?: ReactNode;
  /** The main button's words: say what it does. */
  action: string;
  danger?: boolean;
  form: Submission;
  onClose(): void;
  children: ReactNode;
}

/** A few fields in a dialog. It is open for as long as it is rendered. */
export function FormDialog({ action, danger, form, children, ...dialog }: Props): ReactNode {
  const id = useId();
  const footer = (
    <>
      <Button onClick={dialog.onClose}>Cancel</Button>
      <Button type="submit" form={id} variant={danger ? "danger" : "primary"} busy={form.busy}>
        {action}
      </Button>
    </>
  );
  return (
    <Dialog {...dialog} footer={footer}>
      <form id={id} onSubmit={form.onSubmit} className="space-y-4">
        {children}
        {form.refusal && <Notice tone="bad">{form.refusal}</Notice>}
      </form>
    </Dialog>
  );
}
