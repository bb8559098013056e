"use client";

import { Check, Minus } from "lucide-react";
import { Checkbox as RadixCheckbox, Switch as RadixSwitch } from "radix-ui";
import type { ComponentProps, ReactNode } from "react";
import { cn } from "./cn";
import { useFieldControl } from "./field";

/** Makes the area that takes a press larger than what is drawn. */
const ROOMY = "relative shrink-0 after:absolute after:-inset-2 disabled:opacity-50";

export function Checkbox({ className, ...props }: ComponentProps<typeof RadixCheckbox.Root>): ReactNode {
  return (
    <RadixCheckbox.Root
      {...useFieldControl()}
      className={cn(
        ROOMY,
        "flex size-4 items-center justify-center rounded border border-ink bg-ink text-inverse",
        "data-[state=unchecked]:border-control data-[state=unchecked]:bg-surface",
        className,
      )}
      {...props}
    >
      <RadixCheckbox.Indicator className="*:size-3 *:stroke-3">
        {props.checked === "indeterminate" ? <Minus /> : <Check />}
      </RadixCheckbox.Indicator>
    </RadixCheckbox.Root>
  );
}

export function Switch({ className, ...props }: ComponentProps<typeof RadixSwitch.Root>): ReactNode {
  return (
    <RadixSwitch.Root
      {...useFieldControl()}
      className={cn(ROOMY, "h-4.5 w-8 rounded-full bg-control p-0.5 data-[state=checked]:bg-ink", className)}
      {...props}
    >
      <RadixSwitch.Thumb className="block size-3.5 rounded-full bg-surface transition-transform data-[state=checked]:translate-x-3.5" />
    </RadixSwitch.Root>
  );
}
