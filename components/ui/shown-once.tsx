"use client";

import type { ReactNode } from "react";
import { Button } from "./button";
import { CodeBlock } from "./copy";
import { Dialog } from "./dialog";

interface Props {
  title: string;
  /** `label` says what each is, such as "token". */
  secrets: { label: string; value: string }[];
  onClose(): void;
  children?: ReactNode;
}

/** Hands over secrets that can never be read again. */
export function ShownOnce({ title, secrets, onClose, children }: Props): ReactNode {
  const done = (
    <Button variant="primary" onClick={onClose}>
      Done
    </Button>
  );
  return (
    <Dialog
      title={title}
      description="Copy it now: it is shown only this once."
      footer={done}
      onClose={onClose}
      // A stray click must not lose what cannot be shown again.
      onInteractOutside={(event) => event.preventDefault()}
      className="max-w-xl"
    >
      <div className="space-y-4">
        {secrets.map(({ label, value }) => (
          <div key={value} className="space-y-1.5">
            {secrets.length > 1 && <p className="font-medium first-letter:uppercase">{label}</p>}
            <CodeBlock label={label} code={value} />
          </div>
        ))}
        {children}
      </div>
    </Dialog>
  );
}
