import { X } from "lucide-react";
import { Dialog as Radix } from "radix-ui";
import { type ComponentProps, type ReactNode, use, useId, useState } from "react";
import { refreshAll } from "@/components/api/use-api";
import { Button, CloseDialog } from "./button";
import { cn } from "./cn";
import { CodeBlock } from "./code";
import { Form, useSubmit } from "./form";
import { Notice } from "./states";

interface Props {
  title: ReactNode;
  description?: ReactNode;
  /** The buttons, the main one last. */
  footer?: ReactNode;
  /** Not needed in the `dialog` of a button or a menu. */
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
}: ComponentProps<typeof Radix.Content> & { onClose?(): void }): ReactNode {
  const close = useClose(onClose);
  // Radix gives the focus back to its own trigger, and these are opened without one.
  const [opener] = useState(() => globalThis.document?.activeElement as HTMLElement | null);
  return (
    <Radix.Root open onOpenChange={close}>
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

function useClose(onClose?: () => void): () => void {
  const close = use(CloseDialog);
  return onClose ?? close;
}

function isInToast(target: EventTarget | null): boolean {
  return target instanceof Element && target.closest("[data-sonner-toaster]") !== null;
}

interface QuestionProps extends Omit<Props, "footer"> {
  /** The main button's words: say what it does. */
  action: string;
  danger?: boolean;
}

interface ConfirmProps extends QuestionProps {
  cancel?: string;
  disabled?: boolean;
  /** The dialog closes when this resolves, and shows the error when it rejects. */
  onConfirm(): Promise<unknown>;
}

/** Asks before doing something. It is open for as long as it is rendered. */
export function Confirm({ action, cancel, danger, disabled, onConfirm, children, ...dialog }: ConfirmProps): ReactNode {
  const close = useClose(dialog.onClose);
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<Error>();

  function confirm(): void {
    setBusy(true);
    onConfirm()
      .then(close, setError)
      .finally(() => setBusy(false));
  }

  const footer = (
    <>
      <Button onClick={close}>{cancel ?? "Cancel"}</Button>
      <Button variant={danger ? "danger" : "primary"} busy={busy} disabled={disabled} onClick={confirm}>
        {action}
      </Button>
    </>
  );
  return (
    <Dialog {...dialog} footer={footer}>
      {(children || error) && (
        <div className="space-y-4">
          {children}
          {error && <Notice tone="bad">{error.message}</Notice>}
        </div>
      )}
    </Dialog>
  );
}

interface FormProps<Values, Saved> extends QuestionProps {
  onSubmit(values: Values): Promise<Saved>;
  /** What follows a success. Without it, the page is read again and the dialog closes. */
  onSaved?(saved: Saved): unknown;
}

/** A few fields in a dialog. It is open for as long as it is rendered. */
export function FormDialog<Values = Record<string, string>, Saved = unknown>(
  props: FormProps<Values, Saved>,
): ReactNode {
  const close = useClose(props.onClose);
  const { action, danger, onSubmit, onSaved = () => refreshAll().then(close), children, ...dialog } = props;
  const form = useSubmit((values: Values) => onSubmit(values).then(onSaved));
  const id = useId();
  const footer = (
    <>
      <Button onClick={close}>Cancel</Button>
      <Button type="submit" form={id} variant={danger ? "danger" : "primary"} busy={form.busy}>
        {action}
      </Button>
    </>
  );
  return (
    <Dialog {...dialog} footer={footer}>
      <Form id={id} form={form}>
        {children}
        {form.refusal && <Notice tone="bad">{form.refusal}</Notice>}
      </Form>
    </Dialog>
  );
}

interface ShownOnceProps extends Pick<Props, "title" | "onClose" | "children"> {
  /** `label` says what each is, such as "token". */
  secrets: { label: string; value: string }[];
}

/** Hands over secrets that can never be read again. */
export function ShownOnce({ title, secrets, onClose, children }: ShownOnceProps): ReactNode {
  const done = (
    <Button variant="primary" onClick={useClose(onClose)}>
      Done
    </Button>
  );
  return (
    <Dialog
      title={title}
      description="Copy it now: it is shown only this once."
      footer={done}
      onClose={onClose}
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
