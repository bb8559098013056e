import { Tooltip as Radix } from "radix-ui";
import type { ReactElement, ReactNode } from "react";

interface Props extends Radix.TooltipProps {
  content: ReactNode;
  children: ReactElement;
}

export function Tooltip({ content, children, ...props }: Props): ReactNode {
  return (
    <Radix.Root disableHoverableContent {...props}>
      {/* Focus that a dialog or a menu moved here must not open it: it would swallow the next Escape. */}
      <Radix.Trigger asChild onFocus={(event) => event.preventDefault()}>
        {children}
      </Radix.Trigger>
      <Radix.Portal>
        <Radix.Content
          sideOffset={6}
          collisionPadding={8}
          className="z-60 max-w-72 rounded-md bg-ink px-2 py-1 text-xs text-inverse shadow-overlay"
        >
          {content}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}
