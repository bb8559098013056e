import { X } from "lucide-react";
import { Dialog as Radix } from "radix-ui";
import { type ComponentProps, type ReactNode, use, useId, useRef, useState } from "react";
import { refreshAll } from "@/components/api/use-api";
import { Button, IconButton } from "./button";
import { cn } from "./cn";
import { CodeBlock } from "./code";
import { Form, useSubmit } from "./form";
import { CloseDialog } from "./show-dialog";

interface Props {
  title: ReactNode;
  description?: ReactNode;
  /** The buttons, the main one last. */
  footer?: ReactNode;
  /** Not needed with `showDialog`, or in the `dialog` of a button or a menu. */
  onClose?(): void;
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
        <Radix.Title className="text-lg font-semibold tracking-tight wrap-anywhere">{title}</Radix.Title>
        {description && (
          <div id={id} className="mt-1 text-muted">
            {description}
          </div>
        )}
      </div>
      <div
        // What scrolls must be reachable by keyboard, and a panel without a footer may have no control at all.
        tabIndex={ruled && !footer ? 0 : undefined}
        className={cn(
          "relative min-h-0 flex-1 overflow-y-auto px-5 pb-5 outline-none",
          ruled ? "space-y-7 pt-5" : "pt-1 has-[>:empty:only-child]:hidden",
        )}
      >
        {children}
      </div>
      {footer && <div className="flex flex-wrap items-center justify-end gap-2 border-t px-5 py-3">{footer}</div>}
      <Radix.Close asChild>
        <IconButton label="Close" icon={X} className="absolute top-3.5 right-3" />
      </Radix.Close>
    </Overlay>
  );
}

/** A bare box over the page, which holds the focus until it closes. */
export function Overlay({
  onClose,
  className,
  ...props
}: ComponentProps<typeof Radix.Content> & { onClose?(): void }): ReactNode {
  const close = useClose(onClose);
  // Radix gives the focus back to its own trigger, and these are opened without one.
  const [opener] = useState(() => globalThis.document?.activeElement as HTMLElement | null);
  const scrim = useRef<HTMLDivElement>(null);
  return (
    <Radix.Root open onOpenChange={close}>
      <Radix.Portal>
        <Radix.Overlay ref={scrim} className="fixed inset-0 z-40 bg-scrim" />
        <Radix.Content
          aria-describedby={undefined}
          onCloseAutoFocus={() => document.activeElement === document.body && opener?.focus()}
          // A press on a toast or in another dialog leaves it open.
          onInteractOutside={(event) => event.target !== scrim.current && event.preventDefault()}
          className={cn("fixed z-40 flex flex-col bg-surface shadow-overlay outline-none", className)}
          {...props}
        />
      </Radix.Portal>
    </Radix.Root>
  );
}

function useClose(onClose?: () => void): () => void {
  const close = use(CloseDialog);
  return onClose ?? close;
}

interface ActionProps<Values, Saved> extends Omit<Props, "footer"> {
  /** The main button's words: say what it does. */
  action: string;
  cancel?: string;
  danger?: boolean;
  disabled?: boolean;
  /** Gets the values of the named controls. If it rejects, the dialog stays and shows the error. */
  onSubmit(values: Values): Promise<Saved>;
  /** After a success the page is read again and the dialog closes. This comes last. */
  onSaved?(saved: Saved): unknown;
}

/** Asks for a yes or for a few fields, and then does something. It is open for as long as it is rendered. */
export function ActionDialog<Values = Record<string, string>, Saved = unknown>(
  props: ActionProps<Values, Saved>,
): ReactNode {
  const { action, cancel = "Cancel", danger, disabled, onSubmit, onSaved, children, ...dialog } = props;
  const close = useClose(dialog.onClose);
  const form = useSubmit(async (values: Values) => {
    const saved = await onSubmit(values);
    await refreshAll();
    close();
    onSaved?.(saved);
  });
  const id = useId();
  const footer = (
    <>
      <Button onClick={close}>{cancel}</Button>
      <Button type="submit" form={id} variant={danger ? "danger" : "primary"} busy={form.busy} disabled={disabled}>
        {action}
      </Button>
    </>
  );
  return (
    <Dialog {...dialog} footer={footer}>
      <Form id={id} form={form}>
        {children}
      </Form>
    </Dialog>
  );
}

interface ShownOnceProps extends Pick<Props, "title" | "children"> {
  /** `label` says what each is, such as "token". */
  secrets: { label: string; value: string }[];
}

/** Hands over secrets that can never be read again. */
export function ShownOnce({ title, secrets, children }: ShownOnceProps): ReactNode {
  const done = (
    <Button variant="primary" onClick={useClose()}>
      Done
    </Button>
  );
  return (
    <Dialog
      title={title}
      description="Copy it now: it is shown only this once."
      footer={done}
      // A stray click must not lose what cannot be shown again.
      onInteractOutside={(event) => event.preventDefault()}
      className="max-w-xl"
    >
      <div className="space-y-4">
        {secrets.map(({ label, value }) => (
          <div key={value} className="space-y-1.5">
            {secrets.length > 1 && <p className="font-medium first-letter:uppercase">{label}</p>}
            <CodeBlock label={label} code={value} />
          </div>
        ))}
        {children}
      </div>
    </Dialog>
  );
}
