import { Plus, X } from "lucide-react";
import { type ReactNode, useRef } from "react";
import { flushSync } from "react-dom";
import { Button, IconButton, TextButton } from "@/components/ui/button";
import { cn } from "@/components/ui/cn";
import { FIELDS } from "@/lib/config/fields";
import { Box } from "./box";
import type { HeaderRow } from "./draft";
import { useForm } from "./form";
import { GroupError, Inherited, Setting } from "./setting";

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

  const type = (index: number, row: HeaderRow) => form.set({ headers: rows.with(index, row) });
  const remove = (index: number) => setRows(rows.toSpliced(index, 1), "button");
  return (
    <Setting name="headers" label="Extra headers" layout="group" className="col-span-full" hint={FIELDS.headers.hint}>
      <div ref={box} className="space-y-2">
        {inherited.map(([name, value]) => {
          const others = removed.filter((other) => !same(other, name));
          const isRemoved = others.length < removed.length;
          const [verb, toggled] = isRemoved ? ["Restore", others] : ["Leave out", [...removed, name]];
          const header = <span className={cn(isRemoved && "line-through")}>{`${name}: ${value}`}</span>;
          const override = () => setRows([...rows, [name, value]], "input", others);
          const toggle = () => form.set({ headers: rows, headers_remove: toggled });
          return (
            <Inherited key={name} value={header} origin={isRemoved ? "left out here" : origin}>
              <TextButton aria-label={`Override ${name}`} onClick={override}>
                Override
              </TextButton>
              <TextButton aria-label={`${verb} ${name}`} onClick={toggle}>
                {verb}
              </TextButton>
            </Inherited>
          );
        })}
        {rows.map((row, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: a row has no identity but its place while its name is typed
          <div key={index} className="flex items-center gap-2">
            {["Name", "Value"].map((part, column) => (
              <Box
                key={part}
                aria-label={`${part} of header ${index + 1}`}
                aria-invalid={row === faulty || undefined}
                data-part={part}
                placeholder={part}
                value={row[column] ?? ""}
                onChange={(text) => type(index, row.with(column, text) as HeaderRow)}
              />
            ))}
            <IconButton icon={X} label={`Remove header ${index + 1}`} onClick={() => remove(index)} />
          </div>
        ))}
        <GroupError error={form.errorAt("headers") ?? form.errorAt("headers_remove")} />
        <Button icon={Plus} size="sm" onClick={() => setRows([...rows, ["", ""]], "[data-part=Name]")}>
          Add a header
        </Button>
      </div>
    </Setting>
  );
}
