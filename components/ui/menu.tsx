import { Check, Ellipsis, type LucideIcon } from "lucide-react";
import { DropdownMenu as Radix } from "radix-ui";
import type { ComponentProps, ReactElement, ReactNode } from "react";
import { useState } from "react";
import { CloseDialog, IconButton, Link } from "./button";
import { cn } from "./cn";

const ITEM = cn(
  "flex h-8 cursor-pointer items-center gap-2 rounded-md px-2 outline-none max-md:h-10",
  "data-disabled:opacity-50 data-highlighted:bg-hover [&_svg]:size-3.5 [&_svg]:opacity-70",
);

interface MenuProps {
  trigger: ReactElement;
  align?: "start" | "end";
  children: ReactNode;
}

export function Menu({ trigger, align = "end", children }: MenuProps): ReactNode {
  return (
    <Radix.Root modal={false}>
      <Radix.Trigger asChild>{trigger}</Radix.Trigger>
      <Radix.Portal>
        <Radix.Content
          align={align}
          sideOffset={4}
          collisionPadding={8}
          className="z-50 min-w-48 rounded-lg border bg-raised p-1 shadow-overlay outline-none"
        >
          {children}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}

export function MenuItem({ danger, ...props }: ComponentProps<typeof Radix.Item> & { danger?: boolean }): ReactNode {
  return <Radix.Item className={cn(ITEM, danger && "text-bad")} {...props} />;
}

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
}

/** A menu of things to do, with the dialogs that they open. */
export function ActionMenu({ trigger, actions }: ActionMenuProps): ReactNode {
  const [chosen, choose] = useState<string>();
  const opened = actions.filter((action) => typeof action === "object").find(({ label }) => label === chosen);
  return (
    <>
      <Menu
        trigger={
          typeof trigger === "string" ? (
            <IconButton label={trigger}>
              <Ellipsis />
            </IconButton>
          ) : (
            trigger
          )
        }
      >
        {actions.map((action) => {
          if (!action) return null;
          if (action === "separator") return <MenuSeparator key={action} />;
          const { label, icon: Icon, href, dialog, ...item } = action;
          const content = (
            <>
              <Icon /> {label}
            </>
          );
          return (
            <MenuItem key={label} asChild={Boolean(href)} onSelect={() => choose(label)} {...item}>
              {href ? <Link href={href}>{content}</Link> : content}
            </MenuItem>
          );
        })}
      </Menu>
      <CloseDialog value={() => choose(undefined)}>{opened?.dialog}</CloseDialog>
    </>
  );
}

export function MenuSeparator(): ReactNode {
  return <Radix.Separator className="-mx-1 my-1 border-t" />;
}

interface ChoiceProps<Value extends string> {
  value: Value;
  onChange(value: Value): void;
  options: readonly { value: Value; label: string; icon: LucideIcon }[];
}

/** Items of which one is ticked. */
export function MenuChoice<Value extends string>({ value, onChange, options }: ChoiceProps<Value>): ReactNode {
  return (
    <Radix.RadioGroup value={value} onValueChange={(chosen) => onChange(chosen as Value)}>
      {options.map((option) => (
        <Radix.RadioItem key={option.value} value={option.value} className={ITEM}>
          <option.icon />
          {option.label}
          <Radix.ItemIndicator className="ml-auto">
            <Check />
          </Radix.ItemIndicator>
        </Radix.RadioItem>
      ))}
    </Radix.RadioGroup>
  );
}
