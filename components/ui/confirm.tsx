"use client";

import { type ReactNode, useState } from "react";
import { Button } from "./button";
import { Dialog } from "./dialog";
import { Notice } from "./notice";

interface Props {
  title: ReactNode;
  description?: ReactNode;
  /** The main button's words: say what it does. */
  action: string;
  cancel?: string;
  danger?: boolean;
  disabled?: boolean;
  /** The dialog closes when this resolves, and shows the error when it rejects. */
  onConfirm(): Promise<unknown>;
  onClose(): void;
  children?: ReactNode;
}

/** Asks before doing something. It is open for as long as it is rendered. */
export function Confirm({
  action,
  cancel = "Cancel",
  danger,
  disabled,
  onConfirm,
  children,
  ...dialog
}: Props): ReactNode {
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<Error>();

  function confirm(): void {
    setBusy(true);
    onConfirm()
      .then(dialog.onClose, setError)
      .finally(() => setBusy(false));
  }

  const footer = (
    <>
      <Button onClick={dialog.onClose}>{cancel}</Button>
      <Button variant={danger ? "danger" : "primary"} busy={busy} disabled={disabled} onClick={confirm}>
        {action}
      </Button>
    </>
  );
  return (
    <Dialog {...dialog} footer={footer}>
      {(children || error) && (
        <div className="space-y-4">
          {children}
          {error && <Notice tone="bad">{error.message}</Notice>}
        </div>
      )}
    </Dialog>
  );
}
