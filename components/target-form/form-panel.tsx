import { type ReactNode, useEffect, useEffectEvent, useId, useRef, useState } from "react";
import { ApiError } from "@/components/api/client";
import { SaveRefusal } from "@/components/config/review";
import { Button } from "@/components/ui/button";
import { ActionDialog, SidePanel } from "@/components/ui/dialog";
import { useSubmit } from "@/components/ui/form";
import { Notice } from "@/components/ui/states";
import { type Form, FormContext } from "./form";

interface Props {
  form: Form;
  title: ReactNode;
  description: ReactNode;
  action: string;
  /** Goes at the start of the footer. */
  extra?: ReactNode;
  className?: string;
  /** Where the draft is in the block, such as `targets.2.`. Errors below that are shown at their fields. */
  path: string;
  /** True when it is saved. */
  onSave(): Promise<boolean>;
  onClose(): void;
  children: ReactNode;
}

/** The panel around a draft. It tells of refusals and conflicts, and asks before it drops what was typed. */
export function FormPanel({ form, action, extra, path, onSave, onClose, children, ...panel }: Props): ReactNode {
  const id = useId();
  const [leaving, setLeaving] = useState(false);
  const leave = useLeaveGuard(form.isDirty, () => setLeaving(true), onClose);
  const close = () => (form.isDirty ? setLeaving(true) : leave());
  const { onSubmit, busy } = useSubmit(() => form.attempt(path, async () => (await onSave()) && leave()));
  const error = form.refusal?.error;

  const catchUp = (
    <Button size="sm" onClick={form.catchUp}>
      Load their changes
    </Button>
  );
  const footer = (
    <>
      {error instanceof ApiError && error.code === "stale" ? (
        <Notice tone="warn" title="Someone else saved this level meanwhile" className="basis-full" action={catchUp}>
          Nothing was overwritten. Load their changes: the fields you edited stay as you typed them.
        </Notice>
      ) : (
        error && <SaveRefusal error={error} className="max-h-[40dvh] basis-full overflow-y-auto" />
      )}
      {extra}
      <Button onClick={close}>Cancel</Button>
      <Button type="submit" form={id} variant="primary" busy={busy}>
        {action}
      </Button>
    </>
  );
  return (
    <FormContext value={form}>
      <SidePanel {...panel} footer={footer} onClose={close}>
        <form id={id} onSubmit={onSubmit} noValidate>
          {children}
        </form>
      </SidePanel>
      {leaving && (
        <ActionDialog
          danger
          title="Discard your changes?"
          description="They have not been saved."
          action="Discard"
          cancel="Keep editing"
          onSubmit={async () => leave()}
          onClose={() => setLeaving(false)}
        />
      )}
    </FormContext>
  );
}

/**
 * While there are unsaved changes, Back calls `ask` and a reload has the browser ask. Back cannot be cancelled, so
 * it is given a copy of the present history entry to use up. The result closes the form and takes that copy away.
 */
function useLeaveGuard(isDirty: boolean, ask: () => void, onClose: () => void): () => void {
  const guard = useRef<{ href: string; isClosing?: true }>(undefined);

  const onBack = useEffectEvent(() => {
    if (guard.current?.href !== location.href) return;
    if (guard.current.isClosing || !isDirty) {
      guard.current = undefined;
      return onClose();
    }
    history.pushState(history.state, "");
    ask();
  });
  useEffect(() => {
    addEventListener("popstate", onBack);
    return () => removeEventListener("popstate", onBack);
  }, []);

  useEffect(() => {
    if (!isDirty) return;
    if (!guard.current) history.pushState(history.state, "");
    guard.current ??= { href: location.href };
    const warn = (event: Event) => event.preventDefault();
    addEventListener("beforeunload", warn);
    return () => removeEventListener("beforeunload", warn);
  }, [isDirty]);

  return () => {
    if (guard.current?.href !== location.href) return onClose();
    if (!guard.current.isClosing) history.back();
    guard.current.isClosing = true;
  };
}
