"use client";

import copy from "copy-to-clipboard";
import { Check, Copy } from "lucide-react";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { Button, IconButton } from "./button";
import { cn } from "./cn";

interface CopyProps {
  text: string;
  /** Such as "Copy token". */
  label: string;
  /** Shows the label beside the icon. */
  worded?: boolean;
}

/** Works over plain http too, where the browser has no clipboard API. */
export function CopyButton({ text, label, worded }: CopyProps): ReactNode {
  const [copied, setCopied] = useState(false);

  async function onClick(): Promise<void> {
    if (!(await copy(text, { format: "text/plain" }))) {
      toast.error("The browser would not copy. Select the text and copy it by hand.");
      return;
    }
    setCopied(true);
    setTimeout(() => setCopied(false), 1500);
  }

  const icon = copied ? <Check className="text-good" /> : <Copy />;
  return (
    <>
      {worded ? (
        <Button size="sm" onClick={onClick}>
          {icon}
          {label}
        </Button>
      ) : (
        <IconButton label={label} onClick={onClick}>
          {icon}
        </IconButton>
      )}
      <span aria-live="polite" className="sr-only">
        {copied && "Copied"}
      </span>
    </>
  );
}

interface CodeProps {
  code: string;
  /** What it is, such as "curl command": it names the block and its copy button. */
  label: string;
  /** What to copy, where that is not what is shown. */
  copyText?: string;
  className?: string;
}

export function CodeBlock({ code, label, copyText = code, className }: CodeProps): ReactNode {
  return (
    <div className="relative min-w-0 rounded-lg border bg-canvas">
      <section
        aria-label={label}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must be reachable by keyboard
        tabIndex={0}
        className={cn("max-h-96 overflow-y-auto rounded-lg py-2.5 pr-10 pl-3", className)}
      >
        <pre className="whitespace-pre-wrap text-xs/5 wrap-anywhere">{code}</pre>
      </section>
      <div className="absolute top-1.5 right-1.5">
        <CopyButton text={copyText} label={`Copy ${label}`} />
      </div>
    </div>
  );
}

/** A name, id or value within a sentence. */
export function Code({ children }: { children: ReactNode }): ReactNode {
  return <code className="rounded bg-hover px-1 py-px text-xs wrap-anywhere">{children}</code>;
}
