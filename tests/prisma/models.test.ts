import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PACKAGE_ROOT } from "@/lib/install/package-root";
import { startApp } from "@/tests/support/app";

// Prisma's own diff needs its schema engine, which is a download, so this reads the models itself.

const TYPES = {
  BigInt: "int8",
  Boolean: "bool",
  Bytes: "bytea",
  DateTime: "timestamp",
  Float: "float8",
  Int: "int4",
  Json: "jsonb",
  "@db.Json": "json",
  SmallInt: "int2",
  String: "text",
  Timestamptz: "timestamptz",
  Uuid: "uuid",
};

function columnsOfModels() {
  const folder = join(PACKAGE_ROOT, "prisma");
  const files = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(".prisma"));
  const models = [
    ...files
      .map((name) => readFileSync(join(folder, name), "utf8"))
      .join("\n")
      .matchAll(/^model (\w+) \{(.*?)^\}/gms),
  ];
  const isRelation = (type) => models.some(([, name]) => name === type);

  return models.flatMap(([, , body]) => {
    const table = /@@map\("(\w+)"\)/.exec(body)[1];
    const key = /@@id\(\[(.*)\]/.exec(body)?.[1].split(", ") ?? [];
    const fields = [...body.matchAll(/^ +(\w+) +(\w+)(\?|\[\])?(.*)$/gm)].filter(([, , type]) => !isRelation(type));
    return fields.map(([, name, type, modifier, attributes]) => ({
      column: `${table}.${/@map\("(\w+)"\)/.exec(attributes)?.[1] ?? name}`,
      type: (modifier === "[]" ? "_" : "") + TYPES[/@db\.Json\b|(?<=@db\.)\w+/.exec(attributes)?.[0] ?? type],
      optional: modifier === "?",
      has_default: attributes.includes("@default"),
      in_key: attributes.includes("@id") || key.includes(name),
      is_unique: attributes.includes("@unique"),
    }));
  });
}

test("the migrated database has the tables, columns and keys of the Prisma models, and no others", async () => {
  const { sql } = await startApp();
  const migrated = await sql(`
    select relname || '.' || attname as column, typname::text as type, not attnotnull as optional,
      atthasdef or attidentity <> '' as has_default,
      exists (select from pg_constraint where conrelid = attrelid and contype = 'p' and attnum = any (conkey)) as in_key,
      exists (select from pg_constraint where conrelid = attrelid and contype = 'u' and conkey = array[attnum]) as is_unique
    from pg_attribute join pg_class on pg_class.oid = attrelid join pg_type on pg_type.oid = atttypid
    where relnamespace = 'tierhook'::regnamespace and relkind = 'r' and relname <> 'migrations'
      and attnum > 0 and not attisdropped`);
  const byName = (columns) => Object.fromEntries(columns.map(({ column, ...rest }) => [column, rest]));
  expect(migrated.length).toBeGreaterThan(100);
  expect(byName(columnsOfModels())).toEqual(byName(migrated));
});
