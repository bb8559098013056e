import { z } from "zod";
import { recordAudit } from "@/lib/base/audit";
import type { Context } from "@/lib/base/context";
import type { Db } from "@/lib/base/db/database";
import type { ApiToken } from "@/lib/base/db/generated/client";
import { notFound, TierhookError } from "@/lib/base/errors";
import { newestFirst, type Page, type PageQuery, rowId, toPage } from "@/lib/base/paging";
import { type Actor, ROLES, type Role } from "@/lib/base/roles";
import { generateToken, hashToken, waitOutTokenCaches } from "./token-lookup";

export const tokenSchema = z
  .object({
    id: z.string(),
    name: z.string(),
    role: z.enum(ROLES),
    hint: z.string().describe("The token's last four characters."),
    made_by: z.string().nullable().describe("A user's email, or the name of the token that made it."),
    user_id: z.string().nullable().describe("The user who made it, in person or with a token of theirs."),
    created_at: z.iso.datetime(),
    last_used_at: z.iso.datetime().nullable().describe("Right to within a minute."),
  })
  .meta({ id: "Token" });
export type Token = z.output<typeof tokenSchema>;

export const newTokenSchema = tokenSchema.extend({ token: z.string().describe("Shown this once.") });
export type NewToken = z.output<typeof newTokenSchema>;

export const tokenRequestSchema = z.strictObject({
  name: z
    .string()
    .trim()
    .min(1, "Give the token a name.")
    .max(100)
    .refine((name) => !/\p{Cc}/u.test(name), "A name holds no control characters."),
  role: z.enum(ROLES),
});

export async function listTokens(ctx: Context, page: PageQuery): Promise<Page<Token>> {
  const rows = await ctx.db.prisma.apiToken.findMany(newestFirst(page));
  return toPage(rows.map(toToken), page.limit, ({ id }) => id);
}

export function createToken(
  ctx: Context,
  actor: Actor,
  { name, role }: z.output<typeof tokenRequestSchema>,
): Promise<NewToken> {
  const token = generateToken();
  return ctx.db.transaction(async (tx) => {
    const maker = { madeBy: actor.name, userId: await userBehind(tx, actor) };
    const data = { name, role, hash: hashToken(token), hint: token.slice(-4), ...maker };
    const [row] = await tx.prisma.apiToken.createManyAndReturn({ data, skipDuplicates: true });
    if (!row) throw new TierhookError("already_exists", `There is already a token named ${name}.`);
    await recordAudit(tx, actor, { action: "token.create", subject: name, after: { role } });
    return { ...toToken(row), token };
  });
}

export async function removeToken(ctx: Context, actor: Actor, id: string): Promise<void> {
  await ctx.db.transaction(async (tx) => {
    if (!(await revokeToken(tx, actor, id))) throw notFound("such token");
  });
  await waitOutTokenCaches();
}

/** False when there is no such token. Call `waitOutTokenCaches` once the transaction has ended. */
export async function revokeToken(tx: Db, actor: Actor, id: string): Promise<boolean> {
  const [row] = await tx.sql<{ name: string; role: Role }>(
    "delete from api_tokens where id = $1 returning name, role",
    [rowId(id)],
  );
  if (row) await recordAudit(tx, actor, { action: "token.remove", subject: row.name, before: { role: row.role } });
  return row !== undefined;
}

async function userBehind(tx: Db, { kind, id }: Actor): Promise<number | undefined | null> {
  if (kind === "user") return Number(id);
  return (await tx.prisma.apiToken.findUnique({ where: { id: rowId(id) } }))?.userId;
}

function toToken(row: ApiToken): Token {
  return {
    id: String(row.id),
    name: row.name,
    role: row.role as Role,
    hint: row.hint,
    made_by: row.madeBy,
    user_id: row.userId?.toString() ?? null,
    created_at: row.createdAt.toISOString(),
    last_used_at: row.lastUsedAt?.toISOString() ?? null,
  };
}
