"use client";

import { LoaderCircle, type LucideIcon } from "lucide-react";
import NextLink from "next/link";
import type { ComponentProps, MouseEvent, ReactNode } from "react";
import { useAction } from "@/components/api/use-api";
import { useCan } from "@/components/api/user";
import type { Role } from "@/lib/base/roles";
import { cn } from "./cn";
import { showDialog } from "./show-dialog";
import { Tooltip } from "./tooltip";

const VARIANTS = {
  primary: "border-ink bg-ink text-inverse shadow-control hover:bg-ink/85",
  secondary: "border-line-strong bg-surface text-ink shadow-control hover:bg-sunken",
  ghost: "border-transparent text-muted hover:bg-hover hover:text-ink",
  danger: "border-bad bg-bad text-inverse shadow-control hover:bg-bad/90",
};
const SIZES = { md: "h-8 px-3 max-md:h-9", sm: "h-7 px-2 text-xs max-md:h-8" };

interface Look {
  variant?: keyof typeof VARIANTS;
  size?: keyof typeof SIZES;
}

function buttonClasses({ variant = "secondary", size = "md" }: Look, className?: string): string {
  return cn(
    "inline-flex shrink-0 items-center justify-center gap-1.5 whitespace-nowrap rounded-md border text-sm font-medium",
    "disabled:pointer-events-none disabled:opacity-50 [&_svg]:size-3.5 [&_svg]:shrink-0",
    VARIANTS[variant],
    SIZES[size],
    className,
  );
}

interface ButtonProps extends ComponentProps<"button">, Look {
  icon?: LucideIcon;
  /** Only those who have this role see it. */
  needs?: Role;
  busy?: boolean;
  /** A press shows this, with the props that it has at that moment. */
  dialog?: ReactNode;
  /** A press runs this, as `useAction` does. */
  action?(): Promise<unknown>;
}

/** While `busy` it shows a spinner and ignores presses, but keeps the focus, which a disabled button would lose. */
export function Button(props: ButtonProps): ReactNode {
  const { variant, size, icon: Icon, needs, busy, dialog, action, className, onClick, children, ...button } = props;
  const write = useAction(async () => action?.());
  const isBusy = busy || write.busy;
  if (!useCan(needs)) return null;

  function press(event: MouseEvent<HTMLButtonElement>): void {
    if (dialog) void showDialog(dialog);
    if (action) void write.run();
    onClick?.(event);
  }

  return (
    <button
      type="button"
      aria-disabled={isBusy || undefined}
      className={buttonClasses({ variant, size }, className)}
      onClick={isBusy ? (event) => event.preventDefault() : press}
      {...button}
    >
      {isBusy ? <LoaderCircle className="animate-spin" /> : Icon && <Icon />}
      {children}
    </button>
  );
}

/** Every page is drawn for its request, so to fetch one ahead of the click would gain nothing. */
export function Link(props: ComponentProps<typeof NextLink>): ReactNode {
  return <NextLink prefetch={false} {...props} />;
}

/** A link within a line of text. */
export function TextLink({ className, ...props }: ComponentProps<typeof Link>): ReactNode {
  return <Link className={cn("link", className)} {...props} />;
}

export function ButtonLink({ variant, size, className, ...props }: ComponentProps<typeof Link> & Look): ReactNode {
  return <Link className={buttonClasses({ variant, size }, className)} {...props} />;
}

/** A button that shows only an icon; `label` is its name and its tooltip. */
export function IconButton({ label, className, ...props }: ButtonProps & { label: string }): ReactNode {
  return (
    <Tooltip content={label}>
      <Button variant="ghost" size="sm" aria-label={label} className={cn("aspect-square px-0", className)} {...props} />
    </Tooltip>
  );
}

/** A small action within a line of text. It takes a press over more than it covers. */
export function TextButton({ className, ...props }: ComponentProps<"button">): ReactNode {
  const look = "link relative shrink-0 rounded-sm text-xs/5 text-muted after:absolute after:-inset-1.5 hover:text-ink";
  return <button type="button" className={cn(look, className)} {...props} />;
}
