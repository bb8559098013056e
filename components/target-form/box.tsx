import type { ComponentProps, ReactNode } from "react";
import { Input, PasswordInput, Select, Textarea, VERBATIM } from "@/components/ui/field";

export interface BoxLook extends Pick<ComponentProps<"input">, "placeholder" | "className" | "inputMode" | "list"> {
  /** Makes it a choice. Without a value it shows the first. */
  choices?: string[] | Record<string, string>;
  /** Makes it several lines high. */
  rows?: number;
  /** Hides what is typed, in a box of one line. */
  secret?: boolean;
}

/** The control for any value that a form keeps as text. */
export function Box(props: BoxLook & { value: string; onChange(text: string): void }): ReactNode {
  const { choices, rows, secret, value, onChange, ...look } = props;
  const control = { value, onChange: ({ target }: { target: { value: string } }) => onChange(target.value) };
  const text = { ...VERBATIM, ...look, ...control };
  if (choices) return <Select options={Array.isArray(choices) ? choices : Object.entries(choices)} {...control} />;
  if (rows) return <Textarea {...text} rows={rows} className="font-mono text-xs/5" />;
  // Anything else lets the browser fill in the dashboard's own password.
  return secret ? <PasswordInput {...text} autoComplete="new-password" /> : <Input {...text} />;
}
