import { type ReactNode, useState } from "react";
import { Button } from "@/components/ui/button";
import { Prose } from "@/components/ui/code";
import { plural } from "@/lib/base/counts";
import { type Definitions, fieldsOf, type SchemaField, typeInWords } from "./json-schema";

interface Props {
  fields: SchemaField[];
  definitions?: Definitions;
  /** Says which fields must be given, which matters only in a request. */
  marksRequired?: boolean;
}

/** A schema's fields as a list. What a field holds unfolds below it. */
export function SchemaFields({ fields, ...shared }: Props): ReactNode {
  return (
    <ul className="divide-y rounded-lg border">
      {fields.map((field) => (
        <FieldRow key={field.name} field={field} {...shared} />
      ))}
    </ul>
  );
}

function FieldRow({ field, ...shared }: Omit<Props, "fields"> & { field: SchemaField }): ReactNode {
  const { definitions = {}, marksRequired } = shared;
  const { name, required, schema } = field;
  const [open, setOpen] = useState(false);
  const inner = fieldsOf(schema, definitions);
  return (
    <li className="space-y-1 px-3 py-2">
      <div className="flex flex-wrap items-center gap-x-2 text-xs/5">
        <code className="font-medium wrap-anywhere">{name}</code>
        <span className="min-w-0 text-faint wrap-anywhere">
          {typeInWords(schema, definitions)}
          {schema.default !== undefined && `, ${JSON.stringify(schema.default)} unless given`}
        </span>
        {marksRequired && required && <span className="font-medium text-muted">required</span>}
        {inner.length > 0 && (
          <Button
            variant="ghost"
            size="sm"
            aria-expanded={open}
            className="-my-1 ml-auto"
            onClick={() => setOpen(!open)}
          >
            {open ? "Hide" : "Show"} {plural(inner.length, "field")}
          </Button>
        )}
      </div>
      {schema.description && (
        <p className="text-muted">
          <Prose text={schema.description} />
        </p>
      )}
      {open && <SchemaFields fields={inner} {...shared} />}
    </li>
  );
}
