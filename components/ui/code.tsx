"use client";

import copy from "copy-to-clipboard";
import { Copy } from "lucide-react";
import { type ComponentProps, type ReactNode, useMemo } from "react";
import { toast } from "sonner";
import { Button, IconButton } from "./button";
import { cn } from "./cn";
import { formatJson } from "./show-json";

interface CopyProps {
  text: string;
  /** Such as "Copy token". */
  label: string;
  /** Shows the label beside the icon. */
  worded?: boolean;
}

/** Works over plain http too, where the browser has no clipboard API. */
export function CopyButton({ text, label, worded }: CopyProps): ReactNode {
  async function onClick(): Promise<void> {
    if (await copy(text, { format: "text/plain" })) toast.success("Copied", { duration: 1500 });
    else toast.error("The browser would not copy. Select the text and copy it by hand.");
  }

  if (!worded) return <IconButton label={label} icon={Copy} onClick={onClick} />;
  return (
    <Button size="sm" icon={Copy} onClick={onClick}>
      {label}
    </Button>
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

/** A browser takes seconds to lay out megabytes of text. */
const MOST_SHOWN = 100_000;

/** A payload, indented if it is JSON. Copying gives the text exactly as it was. */
export function JsonBlock({ label, text }: { label: string; text: string }): ReactNode {
  const indented = useMemo(() => formatJson(text), [text]);
  return (
    <div>
      <CodeBlock label={label} code={indented.slice(0, MOST_SHOWN)} copyText={text} />
      {indented.length > MOST_SHOWN && (
        <p className="mt-2 text-xs text-faint">This is its beginning. Copy it to get the whole.</p>
      )}
    </div>
  );
}

/** A sentence from a schema's description, in which backticks mark code. */
export function Prose({ text }: { text: string }): ReactNode {
  // biome-ignore lint/suspicious/noArrayIndexKey: the parts of one sentence never move
  return text.split("`").map((part, index) => (index % 2 === 1 ? <Code key={index}>{part}</Code> : part));
}

export function Kbd({ className, ...props }: ComponentProps<"kbd">): ReactNode {
  const look = "inline-flex h-4.5 min-w-4.5 items-center justify-center rounded border bg-surface px-1";
  return <kbd className={cn(look, "font-sans text-xs text-faint", className)} {...props} />;
}
