import { z } from "zod";
import { isTable } from "@/lib/base/text";

/**
 * Who may read a field, or a member of one. Reads, the audit log and the log's scrubbing all go by it.
 * - `open`: every role. If it has members, each of them has its own word.
 * - `origin`: a URL. Others than admins get its scheme, host and port.
 * - `names`: a table. Others than admins get its names, and no values.
 * - `admin`: admins only. This holds wherever nothing is said.
 * - `secret`: nobody. Declare one with `secret` in credentials.ts, which also lets a save keep it.
 */
export type Visibility = "open" | "origin" | "names" | "admin" | "secret";

const declared = z.registry<{ visibility: Visibility }>();

export function visible<Schema extends z.ZodType>(visibility: Visibility, schema: Schema): Schema {
  // A copy, because fields share schemas.
  const own = schema.clone();
  declared.add<z.ZodType>(own, { visibility });
  return own;
}

export const open = <Schema extends z.ZodType>(schema: Schema): Schema => visible("open", schema);

export function visibilityOf(schema: z.ZodType): Visibility {
  const said = declared.get(schema)?.visibility;
  return said ?? (schema instanceof z.ZodOptional ? visibilityOf(schema.unwrap() as z.ZodType) : "admin");
}

/** The schemas of a value's members, if it has any. For a union, those of the option that the value is. */
export function membersOf(schema: z.ZodType, value: unknown): Record<string, z.ZodType> | undefined {
  if (schema instanceof z.ZodOptional) return membersOf(schema.unwrap() as z.ZodType, value);
  if (schema instanceof z.ZodObject) return schema.shape;
  if (!(schema instanceof z.ZodDiscriminatedUnion)) return undefined;
  const key = schema.def.discriminator;
  const shapes = (schema.options as z.ZodObject[]).map(({ shape }) => shape);
  return shapes.find((shape) => isTable(value) && shape[key].value === value[key]) ?? {};
}
