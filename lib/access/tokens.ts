import { z } from "zod";
import { recordAudit } from "@/lib/base/audit";
import type { Context } from "@/lib/base/context";
import type { Db } from "@/lib/base/db/database";
import { withIsoTimes } from "@/lib/base/db/sql";
import { notFound, TierhookError } from "@/lib/base/errors";
import { listNewest, type Page, type PageQuery, rowId } from "@/lib/base/paging";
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

const SHOWN = "name, role, hint, made_by, user_id::text, created_at, last_used_at";

export function listTokens(ctx: Context, page: PageQuery): Promise<Page<Token>> {
  return listNewest(ctx.db.sql, `select id, ${SHOWN} from api_tokens`, page);
}

export async function createToken(
  ctx: Context,
  actor: Actor,
  { name, role }: z.output<typeof tokenRequestSchema>,
): Promise<NewToken> {
  const token = generateToken();
  const made = await ctx.db.transaction(async (tx) => {
    const [row] = await withIsoTimes(tx.sql)<Token>(
      `insert into api_tokens (name, role, hash, hint, made_by, user_id) values (:name, :role, :hash, :hint, :by, :user)
       on conflict do nothing returning id::text, ${SHOWN}`,
      { name, role, hash: hashToken(token), hint: token.slice(-4), by: actor.name, user: await userBehind(tx, actor) },
    );
    if (!row) throw new TierhookError("already_exists", `There is already a token named ${name}.`);
    await recordAudit(tx, actor, { action: "token.create", subject: name, after: { role } });
    return row;
  });
  await waitOutTokenCaches();
  return { ...made, token };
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
    "delete from api_tokens where id = :id returning name, role",
    { id: rowId(id) },
  );
  if (row) await recordAudit(tx, actor, { action: "token.remove", subject: row.name, before: { role: row.role } });
  return row !== undefined;
}

async function userBehind(tx: Db, { kind, id }: Actor): Promise<number | null> {
  if (kind === "user") return Number(id);
  return (await tx.prisma.apiToken.findUnique({ where: { id: rowId(id) } }))?.userId ?? null;
}
