"use client";

import { type ReactNode, useState } from "react";
import { z } from "zod";
import { Input, Select, Textarea } from "@/components/ui/input";
import { Prose } from "@/components/ui/prose";
import { Switch } from "@/components/ui/toggles";
import { VERBATIM } from "@/components/ui/verbatim";
import { FIELDS, type FieldName } from "@/lib/config/fields";
import { inUnits, UNITS, type Unit } from "@/lib/events/schedule";
import { isNumberField } from "./draft";
import { canRemove, inForce, unlessDefault, useForm } from "./form-context";
import { Setting } from "./setting";

interface Props {
  name: FieldName;
  label?: string;
  hint?: ReactNode;
  placeholder?: string;
  /** The id of a `datalist` with suggestions. */
  list?: string;
}

/** A field that is one switch, choice, number or text, as its declaration says. */
export function PlainField({ name, label, placeholder, list, ...props }: Props): ReactNode {
  const form = useForm();
  const { hint = <Prose text={FIELDS[name].hint ?? FIELDS[name].help} /> } = props;
  const setting = { name, label, hint };
  const value = inForce(form, name);
  const { choices } = FIELDS[name];
  const choose = (chosen: unknown) => form.set({ [name]: unlessDefault(form, name, chosen) });
  const type = (typed: string) => form.set({ [name]: typed.trim() === "" && canRemove(form, name) ? null : typed });
  const base = canRemove(form, name) ? undefined : form.baseOf(name).value;
  const text = {
    value: String(form.draft[name] ?? ""),
    placeholder: placeholder ?? String(base ?? "None"),
    onChange: ({ target }: { target: { value: string } }) => type(target.value),
    ...VERBATIM,
  };

  if (FIELDS[name].schema instanceof z.ZodBoolean) {
    return (
      <Setting {...setting} layout="inline" className="col-span-full">
        <Switch checked={value === true} onCheckedChange={choose} />
      </Setting>
    );
  }
  if (choices) {
    return (
      <Setting {...setting}>
        <Select value={String(value)} onChange={({ target }) => choose(Number(target.value) || target.value)}>
          {Object.entries(choices).map(([choice, words]) => (
            <option key={choice} value={choice}>
              {words}
            </option>
          ))}
        </Select>
      </Setting>
    );
  }
  if (isNumberField(name)) {
    return (
      <Setting {...setting}>
        {name.endsWith("_seconds") ? (
          <Duration name={name} seconds={text.value} base={base as number | undefined} onChange={type} />
        ) : (
          <Input inputMode="decimal" {...text} />
        )}
      </Setting>
    );
  }
  return (
    <Setting {...setting} className="col-span-full">
      {name === "template" || name === "ca_cert" ? (
        <Textarea rows={name === "template" ? 8 : 3} className="font-mono text-xs/5" {...text} />
      ) : (
        <Input
          list={list}
          inputMode={name === "url" ? "url" : undefined}
          className={name === "when" ? "font-mono" : undefined}
          {...text}
        />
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

  return (
    <span className="grid grid-cols-2 gap-2">
      <Input
        {...VERBATIM}
        inputMode="decimal"
        placeholder={base === undefined ? "" : String(Number((base / UNITS[unit]).toPrecision(3)))}
        value={count}
        onChange={({ target }) => change(target.value, unit)}
      />
      <Select
        id={undefined}
        aria-label={`${FIELDS[name].label}: unit`}
        value={unit}
        onChange={({ target }) => change(count, target.value as Unit)}
      >
        {Object.keys(UNITS).map((one) => (
          <option key={one} value={one}>
            {one}s
          </option>
        ))}
      </Select>
    </span>
  );
}
