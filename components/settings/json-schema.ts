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
  additionalProperties?: JsonSchema | boolean;
  anyOf?: JsonSchema[];
  oneOf?: JsonSchema[];
}

export type Definitions = Record<string, JsonSchema>;

export interface SchemaField {
  name: string;
  required: boolean;
  schema: JsonSchema;
}

export function dereference({ $ref, ...schema }: JsonSchema, definitions: Definitions): JsonSchema {
  return $ref ? { ...definitions[$ref.slice($ref.lastIndexOf("/") + 1)], ...schema } : schema;
}

/** Such as "list of string" or `"data" or "all"`. */
export function typeInWords(given: JsonSchema, definitions: Definitions): string {
  const schema = dereference(given, definitions);
  const values = schema.enum ?? ("const" in schema ? [schema.const] : undefined);
  if (values) return values.map((value) => JSON.stringify(value)).join(" | ");
  const choices = schema.anyOf ?? schema.oneOf;
  if (choices) return [...new Set(choices.map((choice) => typeInWords(choice, definitions)))].join(" | ");
  if (schema.items) return `list of ${typeInWords(schema.items, definitions)}`;
  return schema.format === "date-time" ? "time" : [schema.type ?? "any"].flat().join(" | ");
}

/** The members of an object, or of the objects in a list. Of alternatives, every member that any of them has. */
export function fieldsOf(given: JsonSchema, definitions: Definitions): SchemaField[] {
  const { properties = {}, required = [], items, anyOf, oneOf } = dereference(given, definitions);
  if (items) return fieldsOf(items, definitions);
  const choices = (anyOf ?? oneOf)?.map((choice) => fieldsOf(choice, definitions)).filter(({ length }) => length > 0);
  if (choices) return mergeChoices(choices);
  return Object.entries(properties).map(([name, schema]) => ({
    name,
    required: required.includes(name),
    schema: dereference(schema, definitions),
  }));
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
