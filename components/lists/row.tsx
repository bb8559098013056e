"use client";

import Link from "next/link";
import type { ComponentProps, MouseEvent, ReactNode } from "react";
import { cn } from "@/components/ui/cn";
import { Tr } from "@/components/ui/table";

/** A row that `j` and `k` stop at, and that a click anywhere opens. It holds one `RowLink` or `RowButton`. */
export function Row({ selected, className, ...props }: ComponentProps<"tr"> & { selected?: boolean }): ReactNode {
  return (
    <Tr
      data-row
      onClick={open}
      className={cn(
        "cursor-pointer -outline-offset-2 outline-focus hover:bg-hover/50 has-[[data-row-link]:focus-visible]:outline-2",
        selected && "bg-info-tint hover:bg-info-tint",
        className,
      )}
      {...props}
    />
  );
}

function open({ target, currentTarget: row, nativeEvent }: MouseEvent<HTMLElement>): void {
  // A tap on a time shows it exactly. React also passes up clicks from the row's dialogs, which are not inside it.
  const own = (nativeEvent as PointerEvent).pointerType === "touch" ? "a, button, time" : "a, button";
  const clicked = target as Element;
  if (!row.contains(clicked) || clicked.closest(own) || getSelection()?.type === "Range") return;
  const link = row.querySelector<HTMLElement>("[data-row-link]");
  link?.focus();
  link?.click();
}

const LOOK = "scroll-my-28 text-left font-medium outline-none wrap-anywhere";

export function RowLink({ className, ...props }: ComponentProps<typeof Link>): ReactNode {
  return <Link data-row-link prefetch={false} className={cn(LOOK, className)} {...props} />;
}

export function RowButton({ className, ...props }: ComponentProps<"button">): ReactNode {
  return <button type="button" data-row-link className={cn(LOOK, className)} {...props} />;
}
