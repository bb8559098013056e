import { Ellipsis, type LucideIcon } from "lucide-react";
import { DropdownMenu as Radix } from "radix-ui";
import type { ReactElement, ReactNode } from "react";
import { IconButton, Link } from "./button";
import { cn } from "./cn";
import { showDialog } from "./show-dialog";

export const MENU_ITEM = cn(
  "flex h-8 cursor-pointer items-center gap-2 rounded-md px-2 outline-none max-md:h-10",
  "data-disabled:opacity-50 data-highlighted:bg-hover [&_svg]:size-3.5 [&_svg]:opacity-70",
);

interface MenuAction {
  label: string;
  icon: LucideIcon;
  danger?: boolean;
  disabled?: boolean;
  // Choosing it does one of these three.
  href?: string;
  dialog?: ReactNode;
  onSelect?(): void;
}

interface ActionMenuProps {
  /** The button that opens it, or only a name for one with three dots. */
  trigger: ReactElement | string;
  /** Those that are false are left out. */
  actions: (MenuAction | "separator" | false)[];
  align?: "start" | "end";
  /** Shown above the actions. */
  children?: ReactNode;
}

/** A menu of things to do. */
export function ActionMenu({ trigger, actions, align = "end", children }: ActionMenuProps): ReactNode {
  function itemOf(action: MenuAction | "separator"): ReactNode {
    if (action === "separator") return <Radix.Separator key={action} className="-mx-1 my-1 border-t" />;
    const { label, icon: Icon, danger, disabled, href, dialog, onSelect } = action;
    const content = (
      <>
        <Icon /> {label}
      </>
    );
    return (
      <Radix.Item
        key={label}
        asChild
        disabled={disabled}
        onSelect={dialog ? () => showDialog(dialog) : onSelect}
        className={cn(MENU_ITEM, danger && "text-bad")}
      >
        {href ? <Link href={href}>{content}</Link> : <div>{content}</div>}
      </Radix.Item>
    );
  }

  return (
    <Radix.Root modal={false}>
      <Radix.Trigger asChild>
        {typeof trigger === "string" ? <IconButton label={trigger} icon={Ellipsis} /> : trigger}
      </Radix.Trigger>
      <Radix.Portal>
        <Radix.Content
          align={align}
          sideOffset={4}
          collisionPadding={8}
          className="z-50 min-w-48 rounded-lg border bg-raised p-1 shadow-overlay outline-none"
        >
          {children}
          {actions.map((action) => action && itemOf(action))}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}
