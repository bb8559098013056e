import { ChevronDown, Eye, EyeOff, Search } from "lucide-react";
import { Switch as RadixSwitch } from "radix-ui";
import {
  type ComponentProps,
  createContext,
  type ReactElement,
  type ReactNode,
  use,
  useEffect,
  useId,
  useImperativeHandle,
  useRef,
  useState,
} from "react";
import { IconButton } from "./button";
import { cn } from "./cn";
import { Kbd, Prose } from "./code";
import { useErrorAt } from "./form";

interface ControlProps {
  id?: string;
  name?: string;
  "aria-describedby"?: string;
  "aria-invalid"?: true;
}

/** What ties a control to the label, hint and error of the `Field` around it. */
const FieldContext = createContext<ControlProps>({});

interface FieldProps {
  label: ReactNode;
  /** Names the control, and shows what the server says of that name. */
  name?: string;
  hint?: ReactNode;
  error?: string;
  /** Shown at the far end of the label's line. */
  aside?: ReactNode;
  /** Puts the control before the label, as a checkbox or a switch wants. */
  inline?: boolean;
  className?: string;
  children: ReactNode;
}

/** A label, a hint and an error around one control. */
export function Field({ label, name, hint, aside, inline, className, children, ...props }: FieldProps): ReactNode {
  const errorAt = useErrorAt();
  const error = props.error ?? (name && errorAt(name));
  const id = useId();
  const describedBy = [error && `${id}-error`, hint && `${id}-hint`].filter(Boolean).join(" ") || undefined;
  const control = (
    <FieldContext value={{ id, name, "aria-describedby": describedBy, "aria-invalid": error ? true : undefined }}>
      {children}
    </FieldContext>
  );
  const text = (
    <div className={cn("flex min-w-0 flex-1 flex-col", inline ? "gap-0.5" : ["gap-1.5", className])}>
      <div className="flex flex-wrap items-center justify-between gap-x-3">
        <label htmlFor={id} className="min-w-0 font-medium wrap-anywhere">
          {label}
        </label>
        {aside}
      </div>
      {!inline && control}
      {error && (
        <p id={`${id}-error`} role="alert" className="text-xs text-bad">
          {error}
        </p>
      )}
      {hint && (
        <p id={`${id}-hint`} className="text-xs text-faint">
          {typeof hint === "string" ? <Prose text={hint} /> : hint}
        </p>
      )}
    </div>
  );
  if (!inline) return text;
  return (
    <div className={cn("flex gap-2.5", className)}>
      <div className="flex h-5 items-center">{control}</div>
      {text}
    </div>
  );
}

// Phones zoom in on a control whose text is under 16 px.
const CONTROL = cn(
  "w-full min-w-0 rounded-md border border-line-strong bg-surface px-2.5 text-sm shadow-control pointer-coarse:text-lg",
  "placeholder:text-faint focus-visible:-outline-offset-1 disabled:bg-sunken disabled:text-faint aria-invalid:border-bad",
);
const ONE_LINE = "h-8 max-md:h-9";

/** `suggestions` are offered while typing. */
type InputProps = ComponentProps<"input"> & { suggestions?: readonly string[] };

export function Input({ suggestions, className, ...props }: InputProps): ReactNode {
  const id = useId();
  return (
    <>
      <input list={suggestions && id} {...use(FieldContext)} className={cn(CONTROL, ONE_LINE, className)} {...props} />
      {suggestions && <datalist id={id}>{optionsOf(suggestions)}</datalist>}
    </>
  );
}

export function Textarea({ className, ...props }: ComponentProps<"textarea">): ReactNode {
  return <textarea rows={4} {...use(FieldContext)} className={cn(CONTROL, "py-1.5", className)} {...props} />;
}

/** Values, alone or each with its label. */
type Options = readonly (string | readonly [value: string | number, label: string])[];

function optionsOf(options: Options): ReactElement[] {
  return options
    .map((option) => (typeof option === "string" ? [option, option] : option))
    .map(([value, label]) => (
      <option key={value} value={value}>
        {label}
      </option>
    ));
}

interface SelectProps<Value extends string> extends ComponentProps<"select"> {
  /** Drawn after the `option`s among its children. Without children, a `value` that is not among them is added. */
  options?: Options;
  value?: Value | number;
  onValueChange?(value: NoInfer<Value>): void;
}

/** The browser's own select, which is the best one on a phone. */
export function Select<Value extends string = string>(props: SelectProps<Value>): ReactNode {
  const { options = [], onValueChange, className, children, ...select } = props;
  const listed = optionsOf(options);
  const isUnlisted = Boolean(select.value) && !children && listed.every(({ key }) => key !== String(select.value));
  return (
    <span className={cn("relative block min-w-0", className)}>
      <select
        {...use(FieldContext)}
        className={cn(CONTROL, ONE_LINE, "appearance-none truncate pr-7")}
        onChange={({ target }) => onValueChange?.(target.value as Value)}
        {...select}
      >
        {children}
        {listed}
        {isUnlisted && <option>{select.value}</option>}
      </select>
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
        icon={shown ? EyeOff : Eye}
        onClick={() => setShown(!shown)}
        className="absolute top-0.5 right-0.5"
      />
    </span>
  );
}

/** Props for a box whose text has to stay as it is typed: a name, a URL, a secret. */
export const VERBATIM = { autoComplete: "off", autoCapitalize: "none", spellCheck: false };

/** Makes the area that takes a press larger than what is drawn. */
const ROOMY = "relative shrink-0 after:absolute after:-inset-2 disabled:opacity-50";

interface CheckboxProps extends Omit<ComponentProps<"input">, "checked"> {
  checked?: boolean | "indeterminate";
  onCheckedChange?(checked: boolean): void;
}

export function Checkbox({ checked, onCheckedChange, className, ref, ...props }: CheckboxProps): ReactNode {
  const box = useRef<HTMLInputElement>(null);
  useImperativeHandle(ref, () => box.current as HTMLInputElement, []);
  useEffect(() => {
    // There is no attribute for this, and a press clears it.
    if (box.current) box.current.indeterminate = checked === "indeterminate";
  });

  return (
    <input
      type="checkbox"
      ref={box}
      checked={checked && checked !== "indeterminate"}
      onChange={({ target }) => onCheckedChange?.(target.checked)}
      {...use(FieldContext)}
      className={cn(ROOMY, "block size-4 cursor-pointer accent-ink", className)}
      {...props}
    />
  );
}

export function Switch({ className, ...props }: ComponentProps<typeof RadixSwitch.Root>): ReactNode {
  return (
    <RadixSwitch.Root
      {...use(FieldContext)}
      className={cn(ROOMY, "h-4.5 w-8 rounded-full bg-control p-0.5 data-[state=checked]:bg-ink", className)}
      {...props}
    >
      <RadixSwitch.Thumb className="block size-3.5 rounded-full bg-surface transition-transform data-[state=checked]:translate-x-3.5" />
    </RadixSwitch.Root>
  );
}

// The usual controls, each in its `Field`.

type Labelled<Props> = Props & Pick<FieldProps, "label" | "hint" | "error">;

export function TextField({ label, hint, error, name, type, ...input }: Labelled<InputProps>): ReactNode {
  return (
    <Field {...{ label, hint, error, name }}>
      {type === "password" ? <PasswordInput {...input} /> : <Input type={type} autoComplete="off" {...input} />}
    </Field>
  );
}

export function SelectField<Value extends string = string>(props: Labelled<SelectProps<Value>>): ReactNode {
  const { label, hint, error, name, className, ...select } = props;
  return (
    <Field {...{ label, hint, error, name, className }}>
      <Select {...select} />
    </Field>
  );
}

export function CheckField({ label, hint, error, className, ...box }: Labelled<CheckboxProps>): ReactNode {
  return (
    <Field inline {...{ label, hint, error, className }}>
      <Checkbox {...box} />
    </Field>
  );
}
