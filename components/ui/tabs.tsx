import { Tabs as Radix, ToggleGroup } from "radix-ui";
import type { ReactNode } from "react";

interface Choice<Value extends string> {
  label: string;
  value: Value;
  onChange(value: Value): void;
  /** The words for each value. */
  options: Record<Value, ReactNode>;
}

/** Tabs over `children`, which is the content of the chosen one. */
export function Tabs<Value extends string>(props: Choice<Value> & { children: ReactNode }): ReactNode {
  return (
    <Radix.Root value={props.value} onValueChange={(value) => props.onChange(value as Value)}>
      <Radix.List
        aria-label={props.label}
        className="flex gap-5 overflow-x-auto shadow-[inset_0_-1px_var(--color-line)] [scrollbar-width:none]"
      >
        {Object.entries<ReactNode>(props.options).map(([value, label]) => (
          <Radix.Trigger
            key={value}
            value={value}
            className="flex h-9 shrink-0 items-center gap-1.5 border-b-2 border-transparent font-medium text-faint -outline-offset-2 hover:text-ink data-[state=active]:border-ink data-[state=active]:text-ink"
          >
            {label}
          </Radix.Trigger>
        ))}
      </Radix.List>
      <Radix.Content value={props.value} tabIndex={-1} className="pt-5 outline-none">
        {props.children}
      </Radix.Content>
    </Radix.Root>
  );
}

/** One of a few short choices, side by side. */
export function Segmented<Value extends string>({ label, value, onChange, options }: Choice<Value>): ReactNode {
  return (
    <ToggleGroup.Root
      type="single"
      aria-label={label}
      value={value}
      onValueChange={(chosen) => chosen && onChange(chosen as Value)}
      className="inline-flex h-8 max-w-full shrink-0 overflow-x-auto rounded-md bg-hover p-0.5 [scrollbar-width:none] max-md:h-9"
    >
      {Object.entries<ReactNode>(options).map(([option, words]) => (
        <ToggleGroup.Item
          key={option}
          value={option}
          className="flex shrink-0 grow items-center justify-center gap-1.5 rounded-[5px] border border-transparent px-2.5 text-xs font-medium text-muted -outline-offset-1 hover:text-ink data-[state=on]:border-line-strong data-[state=on]:bg-surface data-[state=on]:text-ink"
        >
          {words}
        </ToggleGroup.Item>
      ))}
    </ToggleGroup.Root>
  );
}
