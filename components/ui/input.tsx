"use client";

import { ChevronDown, Eye, EyeOff, Search } from "lucide-react";
import { type ComponentProps, type ReactNode, useState } from "react";
import { IconButton } from "./button";
import { cn } from "./cn";
import { useFieldControl } from "./field";
import { Kbd } from "./prose";

// Phones zoom in on a control whose text is under 16 px.
const CONTROL = cn(
  "w-full min-w-0 rounded-md border border-line-strong bg-surface px-2.5 text-sm shadow-control pointer-coarse:text-lg",
  "placeholder:text-faint focus-visible:-outline-offset-1 disabled:bg-sunken disabled:text-faint aria-invalid:border-bad",
);
const ONE_LINE = "h-8 max-md:h-9";

export function Input({ className, ...props }: ComponentProps<"input">): ReactNode {
  return <input {...useFieldControl()} className={cn(CONTROL, ONE_LINE, className)} {...props} />;
}

export function Textarea({ className, ...props }: ComponentProps<"textarea">): ReactNode {
  return <textarea rows={4} {...useFieldControl()} className={cn(CONTROL, "py-1.5", className)} {...props} />;
}

/** The browser's own select, which is the best one on a phone. Its children are `option`s. */
export function Select({ className, ...props }: ComponentProps<"select">): ReactNode {
  return (
    <span className={cn("relative block min-w-0", className)}>
      <select {...useFieldControl()} className={cn(CONTROL, ONE_LINE, "appearance-none truncate pr-7")} {...props} />
      <ChevronDown className="pointer-events-none absolute top-1/2 right-2 size-3.5 -translate-y-1/2 text-faint" />
    </span>
  );
}

/** A list's search box. Pressing `/` anywhere on the page focuses it. */
export function SearchInput({ label, className, ...props }: ComponentProps<"input"> & { label: string }): ReactNode {
  return (
    <span className={cn("relative block min-w-0", className)}>
      <Search className="pointer-events-none absolute top-1/2 left-2.5 size-3.5 -translate-y-1/2 text-faint" />
      <Input type="search" aria-label={label} placeholder={label} spellCheck={false} className="peer pl-8" {...props} />
      <Kbd className="pointer-events-none absolute top-1/2 right-2 hidden -translate-y-1/2 md:peer-[:placeholder-shown:not(:focus)]:inline-flex">
        /
      </Kbd>
    </span>
  );
}

/** A box that hides what is typed, with a button to check it. */
export function PasswordInput(props: ComponentProps<"input">): ReactNode {
  const [shown, setShown] = useState(false);
  return (
    <span className="relative block">
      <Input type={shown ? "text" : "password"} autoCapitalize="none" spellCheck={false} className="pr-9" {...props} />
      <IconButton
        label={shown ? "Hide what is typed" : "Show what is typed"}
        onClick={() => setShown(!shown)}
        className="absolute top-0.5 right-0.5"
      >
        {shown ? <EyeOff /> : <Eye />}
      </IconButton>
    </span>
  );
}
