import type { z } from "zod";
import { isTable } from "@/lib/base/text";
import {
  belongsToAnotherMode,
  CREDENTIAL_FIELDS,
  type CredentialField,
  credentialSchema,
  secretNameOf,
} from "@/lib/config/credentials";

const BOOLEANS = new Map(Object.entries({ true: true, yes: true, 1: true, false: false, no: false, 0: false }));

/** Reads values as the sync daemon does. Whatever cannot be read that way is left for validation to refuse. */
export function coerce(schema: z.ZodType, value: unknown): unknown {
  switch (schema.def.type) {
    case "optional":
    case "nullable":
      return coerce((schema as z.ZodOptional<z.ZodType>).unwrap(), value);
    case "boolean":
      return typeof value === "object" ? value : (BOOLEANS.get(String(value).trim().toLowerCase()) ?? value);
    case "number":
    case "literal":
      return typeof value === "string" && /^\s*[+-]?\d+(\.\d+)?\s*$/.test(value) ? Number(value) : value;
    case "string":
      return typeof value === "number" || typeof value === "bigint" ? String(value) : value;
    case "array": {
      const list = typeof value === "string" ? [value] : value;
      return Array.isArray(list) ? list.map((item) => coerce((schema as z.ZodArray<z.ZodType>).element, item)) : value;
    }
    case "record":
      return mapMembers(value, (_key, member) => coerce((schema as z.ZodRecord).valueType as z.ZodType, member));
    case "object":
      return mapMembers(value, (key, member) => coerceMember(schema as z.ZodObject, key, member));
    default:
      return value;
  }
}

function coerceMember({ shape }: z.ZodObject, key: string, value: unknown): unknown {
  if (!Object.hasOwn(shape, key)) return value;
  const field = CREDENTIAL_FIELDS.find((name) => name === key);
  return field ? coerceCredential(field, value) : coerce(shape[key], value);
}

/** An empty text is absent, as is what an earlier auth mode left behind, and a literal secret beats its variable. */
function coerceCredential(field: CredentialField, value: unknown): unknown {
  if (!isTable(value)) return value;
  const isLeftOver = (key: string): boolean => field === "auth" && belongsToAnotherMode(value, key);
  const credential = Object.fromEntries(
    Object.entries(value).filter(([key, member]) => member !== "" && !isLeftOver(key)),
  );
  const name = secretNameOf(field, credential);
  if (name && name in credential) delete credential[`${name}_env`];
  const schema = credentialSchema(field, credential);
  return schema ? coerce(schema, credential) : credential;
}

function mapMembers(value: unknown, map: (key: string, member: unknown) => unknown): unknown {
  if (!isTable(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, map(key, member)]));
}
