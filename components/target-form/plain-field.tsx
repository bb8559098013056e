import { type ReactNode, useState } from "react";
import { z } from "zod";
import { Select, Switch } from "@/components/ui/field";
import { FIELDS, type FieldName } from "@/lib/config/fields";
import { inUnits, UNITS, type Unit } from "@/lib/events/schedule";
import { Box, type BoxLook } from "./box";
import { isNumberField } from "./draft";
import { canRemove, inForce, unlessDefault, useForm } from "./form";
import { Setting } from "./setting";

interface Props extends BoxLook {
  name: FieldName;
  label?: string;
  hint?: string;
}

/** A field that is one switch, choice, number or text, as its declaration says. */
export function PlainField(props: Props): ReactNode {
  const { name, label, hint = FIELDS[name].hint ?? FIELDS[name].help, ...look } = props;
  const form = useForm();
  const { choices, schema } = FIELDS[name];
  const setting = { name, label, hint };
  const value = inForce(form, name);
  const choose = (chosen: unknown) => form.set({ [name]: unlessDefault(form, name, chosen) });
  if (schema instanceof z.ZodBoolean) {
    return (
      <Setting {...setting} layout="inline" className="col-span-full">
        <Switch checked={value === true} onCheckedChange={choose} />
      </Setting>
    );
  }
  if (choices) {
    return (
      <Setting {...setting}>
        <Box choices={choices} value={String(value)} onChange={(chosen) => choose(Number(chosen) || chosen)} />
      </Setting>
    );
  }

  const typed = String(form.draft[name] ?? "");
  const type = (text: string) => form.set({ [name]: text.trim() === "" && canRemove(form, name) ? null : text });
  const base = canRemove(form, name) ? undefined : form.baseOf(name).value;
  const inputMode = isNumberField(name) ? "decimal" : undefined;
  return (
    <Setting {...setting} className={isNumberField(name) ? undefined : "col-span-full"}>
      {name.endsWith("_seconds") ? (
        <Duration name={name} seconds={typed} base={base as number | undefined} onChange={type} />
      ) : (
        <Box placeholder={String(base ?? "None")} inputMode={inputMode} {...look} value={typed} onChange={type} />
      )}
    </Setting>
  );
}

interface DurationProps {
  name: FieldName;
  /** As in the draft: empty, a number, or text that is none. */
  seconds: string;
  /** What an empty box means. */
  base?: number;
  onChange(seconds: string): void;
}

/** A length of time, as a number and its unit. */
function Duration({ name, seconds, base, onChange }: DurationProps): ReactNode {
  const [typed, setTyped] = useState<{ count: string; unit: Unit; seconds: string }>();
  const isNumber = (text: string): boolean => text.trim() !== "" && Number.isFinite(Number(text));
  const [amount, fitting] = inUnits(isNumber(seconds) ? Number(seconds) : base || UNITS.minute);
  // What was typed stays as it is, until something else changes the value.
  const { count, unit } =
    typed?.seconds === seconds ? typed : { count: isNumber(seconds) ? String(amount) : seconds, unit: fitting };

  function change(count: string, unit: Unit): void {
    const made = isNumber(count) ? String(Math.round(Number(count) * UNITS[unit] * 1e6) / 1e6) : count.trim();
    setTyped({ count, unit, seconds: made });
    onChange(made);
  }

  const placeholder = base === undefined ? "" : String(Number((base / UNITS[unit]).toPrecision(3)));
  return (
    <span className="grid grid-cols-2 gap-2">
      <Box inputMode="decimal" placeholder={placeholder} value={count} onChange={(text) => change(text, unit)} />
      <Select
        id={undefined}
        aria-label={`${FIELDS[name].label}: unit`}
        options={Object.keys(UNITS).map((one) => [one, `${one}s`])}
        value={unit}
        onChange={({ target }) => change(count, target.value as Unit)}
      />
    </span>
  );
}
