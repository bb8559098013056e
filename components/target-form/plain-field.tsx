import type { ReactNode } from "react";
import { z } from "zod";
import { Switch } from "@/components/ui/field";
import { FIELDS, type FieldName } from "@/lib/config/fields";
import { Box, type BoxLook, DurationBox } from "./box";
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
        <DurationBox seconds={typed} base={base} unitLabel={`${FIELDS[name].label}: unit`} onChange={type} />
      ) : (
        <Box placeholder={String(base ?? "None")} inputMode={inputMode} {...look} value={typed} onChange={type} />
      )}
    </Setting>
  );
}
