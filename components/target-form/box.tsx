import { type ComponentProps, type ReactNode, useState } from "react";
import { Input, PasswordInput, Select, Textarea, VERBATIM } from "@/components/ui/field";
import { inUnits, UNITS, type Unit } from "@/lib/events/schedule";

export interface BoxLook extends Pick<ComponentProps<"input">, "placeholder" | "className" | "inputMode"> {
  suggestions?: string[];
  /** Makes it a choice. Without a value it shows the first. */
  choices?: Record<string, string>;
  /** Makes it several lines high. */
  rows?: number;
  /** Hides what is typed, in a box of one line. */
  secret?: boolean;
}

/** The control for any value that a form keeps as text. */
export function Box(props: BoxLook & { value: string; onChange(text: string): void }): ReactNode {
  const { choices, rows, secret, value, onChange, ...look } = props;
  if (choices) return <Select options={Object.entries(choices)} value={value} onValueChange={onChange} />;
  const text = {
    ...VERBATIM,
    ...look,
    value,
    onChange: (event: { target: { value: string } }) => onChange(event.target.value),
  };
  if (rows) return <Textarea {...text} rows={rows} className="font-mono text-xs/5" />;
  // Anything else lets the browser fill in the dashboard's own password.
  return secret ? <PasswordInput {...text} autoComplete="new-password" /> : <Input {...text} />;
}

interface DurationProps extends Omit<ComponentProps<"input">, "value" | "onChange"> {
  /** Empty, a number, or text that is none. */
  seconds: string;
  /** The seconds that an empty box stands for, if any. */
  base?: unknown;
  unitLabel: string;
  onChange(seconds: string): void;
}

/** A length of time, as a number and its unit. */
export function DurationBox({ seconds, base, unitLabel, onChange, ...look }: DurationProps): ReactNode {
  const [typed, setTyped] = useState<{ count: string; unit: Unit; seconds: string }>();
  const isNumber = (text: string): boolean => text.trim() !== "" && Number.isFinite(Number(text));
  const [amount, fitting] = inUnits(isNumber(seconds) ? Number(seconds) : Number(base) || UNITS.minute);
  // What was typed stays as it is, until something else changes the value.
  const { count, unit } =
    typed?.seconds === seconds ? typed : { count: isNumber(seconds) ? String(amount) : seconds, unit: fitting };

  function change(count: string, unit: Unit): void {
    const made = isNumber(count) ? String(Math.round(Number(count) * UNITS[unit] * 1e6) / 1e6) : count.trim();
    setTyped({ count, unit, seconds: made });
    onChange(made);
  }

  const hint = typeof base === "number" ? String(Number((base / UNITS[unit]).toPrecision(3))) : "";
  return (
    <span className="grid grid-cols-2 gap-2">
      <Box inputMode="decimal" placeholder={hint} {...look} value={count} onChange={(text) => change(text, unit)} />
      <Select
        id={undefined}
        name={undefined}
        aria-label={unitLabel}
        options={Object.keys(UNITS).map((one) => [one, `${one}s`])}
        value={unit}
        onValueChange={(chosen: Unit) => change(count, chosen)}
      />
    </span>
  );
}
