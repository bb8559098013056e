import { expect, test } from "vitest";
import { isDatabaseUnavailable } from "@/lib/base/db/unavailable";
import { startApp } from "@/tests/support/app";

test("SQL gives the same values inside and outside a transaction", async () => {
  const { ctx } = await startApp();
  const statement = `select 5::bigint as big, $1::int[] as list, $2::jsonb as doc, 1.5::float8 as real,
    '2026-01-02T03:04:05.678Z'::timestamptz as at, current_schema()::text as schema`;
  const values = [[1, 2], '{"a":[1]}'];
  const expected = [
    { big: 5, list: [1, 2], doc: { a: [1] }, real: 1.5, at: new Date("2026-01-02T03:04:05.678Z"), schema: "tierhook" },
  ];
  expect(await ctx.db.sql(statement, values)).toEqual(expected);
  expect(await ctx.db.transaction((tx) => tx.sql(statement, values))).toEqual(expected);
  expect(await ctx.db.byIndex((sql) => sql(statement, values))).toEqual(expected);
});

test("a database that is away is told apart from a wrong statement, on every path to it", async () => {
  const away = await startApp({ DATABASE_URL: "postgresql://tierhook@127.0.0.1:1/none" });
  const gone = await startApp({ DATABASE_URL: "postgresql://tierhook@localhost/none?host=/nonexistent" });
  const present = await startApp();
  const verdicts = ({ ctx: { db } }) =>
    Promise.all(
      [
        db.sql("select nonsense"),
        db.prisma.$queryRaw`select nonsense`,
        db.transaction((tx) => tx.sql("select nonsense")),
      ].map((work) => work.catch(isDatabaseUnavailable)),
    );
  expect(await verdicts(away)).toEqual([true, true, true]);
  expect(await verdicts(gone)).toEqual([true, true, true]);
  expect(await verdicts(present)).toEqual([false, false, false]);
});
