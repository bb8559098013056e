import { type ReactNode, useState } from "react";
import { Button } from "@/components/ui/button";
import { Prose } from "@/components/ui/code";
import { plural } from "@/lib/base/counts";

/** The parts of JSON Schema that the reference shows. */
export interface JsonSchema {
  $ref?: string;
  type?: string | string[];
  description?: string;
  format?: string;
  enum?: unknown[];
  const?: unknown;
  default?: unknown;
  properties?: Record<string, JsonSchema>;
  required?: string[];
  items?: JsonSchema;
  anyOf?: JsonSchema[];
  oneOf?: JsonSchema[];
}

interface SchemaField {
  name: string;
  required: boolean;
  schema: JsonSchema;
}

/** Parses an OpenAPI document, and gives each `$ref` the members of the schema that it points to. */
export function parseOpenApi<Document>(text: string): Document {
  const pointers: JsonSchema[] = [];
  const document = JSON.parse(text, (_key, value) => {
    if (value?.$ref) pointers.push(value);
    return value;
  });
  for (const pointer of pointers) {
    const schema = document.components.schemas?.[pointer.$ref?.split("/").at(-1) ?? ""];
    Object.assign(pointer, { ...schema, ...pointer });
  }
  return document;
}

/** Such as "list of string" or `"data" or "all"`. */
function typeInWords(schema: JsonSchema): string {
  const values = schema.enum ?? ("const" in schema ? [schema.const] : undefined);
  if (values) return values.map((value) => JSON.stringify(value)).join(" | ");
  const choices = schema.anyOf ?? schema.oneOf;
  if (choices) return [...new Set(choices.map(typeInWords))].join(" | ");
  if (schema.items) return `list of ${typeInWords(schema.items)}`;
  return schema.format === "date-time" ? "time" : [schema.type ?? "any"].flat().join(" | ");
}

/** The members of an object, or of the objects in a list. Of alternatives, every member that any of them has. */
export function fieldsOf({ properties = {}, required = [], items, anyOf, oneOf }: JsonSchema): SchemaField[] {
  if (items) return fieldsOf(items);
  const choices = (anyOf ?? oneOf)?.map(fieldsOf).filter(({ length }) => length > 0);
  if (choices) return mergeChoices(choices);
  return Object.entries(properties).map(([name, schema]) => ({ name, required: required.includes(name), schema }));
}

function mergeChoices(choices: SchemaField[][]): SchemaField[] {
  const all = choices.flat();
  return [...new Set(all.map(({ name }) => name))].map((name) => {
    const fields = all.filter((field) => field.name === name);
    const schemas = fields.map(({ schema }) => schema);
    return {
      name,
      required: fields.filter(({ required }) => required).length === choices.length,
      schema: { anyOf: schemas, description: schemas[0]?.description },
    };
  });
}

interface Props {
  fields: SchemaField[];
  /** Says which fields must be given, which matters only in a request. */
  marksRequired?: boolean;
}

/** A schema's fields as a list. What a field holds unfolds below it. */
export function SchemaFields({ fields, marksRequired }: Props): ReactNode {
  return (
    <ul className="divide-y rounded-lg border">
      {fields.map((field) => (
        <FieldRow key={field.name} field={field} marksRequired={marksRequired} />
      ))}
    </ul>
  );
}

function FieldRow({ field, marksRequired }: Omit<Props, "fields"> & { field: SchemaField }): ReactNode {
  const { name, required, schema } = field;
  const [open, setOpen] = useState(false);
  const inner = fieldsOf(schema);
  return (
    <li className="space-y-1 px-3 py-2">
      <div className="flex flex-wrap items-center gap-x-2 text-xs/5">
        <code className="font-medium wrap-anywhere">{name}</code>
        <span className="min-w-0 text-faint wrap-anywhere">
          {typeInWords(schema)}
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
      {open && <SchemaFields fields={inner} marksRequired={marksRequired} />}
    </li>
  );
}
