"use client";

import { X } from "lucide-react";
import { Dialog as Radix } from "radix-ui";
import { type ComponentProps, type ReactNode, useId, useState } from "react";
import { Button } from "./button";
import { cn } from "./cn";

interface Props {
  title: ReactNode;
  description?: ReactNode;
  /** The buttons, the main one last. */
  footer?: ReactNode;
  onClose(): void;
  /** Prevent its default to stay open on a click outside. */
  onInteractOutside?(event: Event): void;
  className?: string;
  children?: ReactNode;
}

/** A box in the middle of the page. It is open for as long as it is rendered. */
export function Dialog({ className, ...props }: Props): ReactNode {
  const place = "inset-x-3 top-[10dvh] mx-auto max-h-[80dvh] max-w-md rounded-xl border";
  return <Modal className={cn(place, className)} {...props} />;
}

/** A sheet at the right edge, and the whole screen on a phone. It is open for as long as it is rendered. */
export function SidePanel({ className, ...props }: Props): ReactNode {
  const place = "inset-y-0 right-0 w-full max-w-xl motion-safe:animate-slide-in sm:border-l";
  return <Modal ruled className={cn(place, className)} {...props} />;
}

function Modal({ title, description, footer, ruled, children, ...overlay }: Props & { ruled?: true }): ReactNode {
  const id = useId();
  return (
    <Overlay {...overlay} aria-describedby={description ? id : undefined}>
      <div className={cn("py-4 pr-12 pl-5", ruled && "border-b")}>
        <Radix.Title className="text-lg font-semibold tracking-tight">{title}</Radix.Title>
        {description && (
          <div id={id} className="mt-1 text-muted">
            {description}
          </div>
        )}
      </div>
      {children && (
        <div className={cn("relative min-h-0 flex-1 overflow-y-auto px-5 pb-5", ruled ? "pt-5" : "pt-1")}>
          {children}
        </div>
      )}
      {footer && <div className="flex flex-wrap items-center justify-end gap-2 border-t px-5 py-3">{footer}</div>}
      <Radix.Close asChild>
        <Button variant="ghost" size="sm" aria-label="Close" className="absolute top-3.5 right-3 aspect-square px-0">
          <X />
        </Button>
      </Radix.Close>
    </Overlay>
  );
}

/** A bare box over the page, which holds the focus until it closes. */
export function Overlay({
  onClose,
  className,
  ...props
}: ComponentProps<typeof Radix.Content> & { onClose(): void }): ReactNode {
  // Radix gives the focus back to its own trigger, and these are opened without one.
  const [opener] = useState(() => globalThis.document?.activeElement as HTMLElement | null);
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className="fixed inset-0 z-40 bg-scrim" />
        <Radix.Content
          aria-describedby={undefined}
          onCloseAutoFocus={() => document.activeElement === document.body && opener?.focus()}
          onInteractOutside={(event) => isInToast(event.target) && event.preventDefault()}
          className={cn("fixed z-40 flex flex-col bg-surface shadow-overlay outline-none", className)}
          {...props}
        />
      </Radix.Portal>
    </Radix.Root>
  );
}

function isInToast(target: EventTarget | null): boolean {
  return target instanceof Element && target.closest("[data-sonner-toaster]") !== null;
}
