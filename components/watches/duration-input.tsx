"use client";

import { type ReactNode, useState } from "react";
import { Input, Select } from "@/components/ui/input";
import { inUnits, UNITS, type Unit } from "@/lib/events/schedule";

/** A number and its unit. It follows `initial` until someone changes it. `secondsIn` reads it from the form's values. */
export function DurationInput({
  name,
  initial,
  required,
}: {
  name: string;
  initial: number | null;
  required?: boolean;
}): ReactNode {
  const [typed, setTyped] = useState<[count: string | number, unit: string]>();
  const [count, unit] = typed ?? (initial === null ? ["", "minute"] : inUnits(initial));
  return (
    <div className="grid grid-cols-2 gap-3">
      <Input
        name={name}
        type="number"
        min={0}
        step="any"
        required={required}
        value={count}
        onChange={({ target }) => setTyped([target.value, unit])}
      />
      <Select
        id={undefined}
        name={`${name}_unit`}
        aria-label="Unit"
        value={unit}
        onChange={({ target }) => setTyped([count, target.value])}
      >
        {Object.keys(UNITS).map((one) => (
          <option key={one} value={one}>
            {one}s
          </option>
        ))}
      </Select>
    </div>
  );
}

export function secondsIn(values: Record<string, string>, name: string): number | null {
  return values[name] ? Math.round(Number(values[name]) * UNITS[values[`${name}_unit`] as Unit]) : null;
}
