"use client";

import { Plus, X } from "lucide-react";
import { type ReactNode, useRef } from "react";
import { flushSync } from "react-dom";
import { Button, IconButton, TextButton } from "@/components/ui/button";
import { cn } from "@/components/ui/cn";
import { Input } from "@/components/ui/input";
import { VERBATIM } from "@/components/ui/verbatim";
import type { HeaderRow } from "./draft";
import { useForm } from "./form-context";
import { GroupError, Setting } from "./setting";

const same = (one: string, other: string): boolean => one.trim().toLowerCase() === other.trim().toLowerCase();

export function HeadersField(): ReactNode {
  const form = useForm();
  const box = useRef<HTMLDivElement>(null);
  const rows = (form.draft.headers ?? []) as HeaderRow[];
  const removed = (form.draft.headers_remove ?? []) as string[];
  const { value: above = {}, origin } = form.baseOf("headers");
  const inherited = Object.entries(above as object).filter(([name]) => !rows.some(([own]) => same(own, name)));
  const faulty = rows.find(([name]) => form.errorAt(`headers.${name.trim()}`));

  function setRows(headers: HeaderRow[], focus: string, headers_remove = removed): void {
    flushSync(() => form.set({ headers, headers_remove }));
    [...(box.current?.querySelectorAll<HTMLElement>(focus) ?? [])].at(-1)?.focus();
  }

  return (
    <Setting
      name="headers"
      label="Extra headers"
      layout="group"
      className="col-span-full"
      hint="Only admins can read the values."
    >
      <div ref={box} className="space-y-2">
        {inherited.map(([name, value]) => {
          const others = removed.filter((other) => !same(other, name));
          const isRemoved = others.length < removed.length;
          return (
            <div
              key={name}
              className="flex min-h-8 flex-wrap items-baseline gap-x-3 rounded-md border border-dashed border-line-strong px-2.5 py-1.25 text-faint"
            >
              <span
                className={cn("min-w-0 flex-1 basis-40 wrap-anywhere", isRemoved && "line-through")}
              >{`${name}: ${value}`}</span>
              <span className="text-xs wrap-anywhere">{isRemoved ? "left out here" : origin}</span>
              <TextButton
                aria-label={`Override ${name}`}
                onClick={() => setRows([...rows, [name, value]], "input", others)}
              >
                Override
              </TextButton>
              <TextButton
                aria-label={`${isRemoved ? "Restore" : "Leave out"} ${name}`}
                onClick={() => form.set({ headers: rows, headers_remove: isRemoved ? others : [...removed, name] })}
              >
                {isRemoved ? "Restore" : "Leave out"}
              </TextButton>
            </div>
          );
        })}
        {rows.map((row, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: a row has no identity but its place while its name is typed
          <div key={index} className="flex items-center gap-2">
            {["Name", "Value"].map((part, column) => (
              <Input
                key={part}
                {...VERBATIM}
                aria-label={`${part} of header ${index + 1}`}
                aria-invalid={row === faulty || undefined}
                data-part={part}
                placeholder={part}
                value={row[column]}
                onChange={({ target }) =>
                  form.set({ headers: rows.with(index, row.with(column, target.value) as HeaderRow) })
                }
              />
            ))}
            <IconButton
              label={`Remove header ${index + 1}`}
              onClick={() => setRows(rows.toSpliced(index, 1), "button")}
            >
              <X />
            </IconButton>
          </div>
        ))}
        <GroupError error={form.errorAt("headers") ?? form.errorAt("headers_remove")} />
        <Button size="sm" onClick={() => setRows([...rows, ["", ""]], "[data-part=Name]")}>
          <Plus /> Add a header
        </Button>
      </div>
    </Setting>
  );
}
