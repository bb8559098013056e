import { z } from "zod";
import { recordAudit } from "@/lib/base/audit";
import type { Context } from "@/lib/base/context";
import type { Db } from "@/lib/base/db/database";
import type { User as UserRow } from "@/lib/base/db/generated/client";
import { withIsoTimes } from "@/lib/base/db/sql";
import { invalid, notFound, TierhookError } from "@/lib/base/errors";
import { listNewest, type Page, type PageQuery, rowId } from "@/lib/base/paging";
import { type Actor, ROLES, systemActor } from "@/lib/base/roles";
import { validate } from "@/lib/base/validate";
import { hashPassword, passwordSchema, requireCurrentPassword } from "./passwords";
import { waitOutTokenCaches } from "./token-lookup";
import { revokeToken } from "./tokens";

const userRole = z.enum(ROLES).exclude(["ingest"], "A user is a viewer, an operator or an admin.");

/** As a browser's email box has it, so that `admin@nas` is an address. */
export const emailSchema = z
  .string()
  .trim()
  .toLowerCase()
  .max(254)
  .regex(z.regexes.html5Email, "Not an email address.");

export const userSchema = z
  .object({
    id: z.string(),
    email: z.string(),
    role: userRole,
    has_password: z.boolean().describe("False for someone who signs in through OIDC only."),
    linked: z.boolean().describe("Whether they are linked to an identity at the OIDC provider."),
    created_at: z.iso.datetime(),
    last_sign_in_at: z.iso.datetime().nullable(),
  })
  .meta({ id: "User" });
export type User = z.output<typeof userSchema>;

export const newUserSchema = z.strictObject({
  email: emailSchema,
  role: userRole,
  password: passwordSchema.optional().describe("Leave it out for someone who signs in through OIDC only."),
});
type NewUser = z.output<typeof newUserSchema>;

export const userChangeSchema = z.strictObject({
  role: userRole.optional(),
  password: passwordSchema.optional().describe("Signs the user out everywhere else."),
  current_password: z.string().max(1024).meta({ format: "password" }).optional().describe("Needed to change your own."),
  revoke_tokens: z.array(z.string()).max(1000).optional().describe("The ids of tokens to revoke with this change."),
});

export const userRemovalSchema = z.object({
  revoke_tokens: z.string().optional().describe("The ids of tokens to revoke with the user, separated by commas."),
});

export const meSchema = z.object({
  kind: z.enum(["user", "token", "system"]),
  id: z.string(),
  name: z.string().describe("A user's email, or a token's name."),
  role: z.enum(ROLES),
  has_password: z.boolean(),
});

export const passwordChangeSchema = z.strictObject({
  current_password: z.string().max(1024).meta({ format: "password" }),
  new_password: passwordSchema,
});

const SHOWN = `email, role, password_hash is not null as has_password, oidc_subject is not null as linked,
  created_at, last_sign_in_at`;

export function listUsers(ctx: Context, page: PageQuery): Promise<Page<User>> {
  return listNewest(ctx.db.sql, `select id, ${SHOWN} from users`, page);
}

export async function hasUsers(db: Db): Promise<boolean> {
  return (await db.prisma.user.count()) > 0;
}

/** With `asFirst`, only while there is no user. Of several who try that at once, one succeeds. */
export async function createUser(ctx: Context, actor: Actor, user: NewUser, { asFirst = false } = {}): Promise<User> {
  const { email, role, password } = user;
  if (!password && !ctx.settings.TIERHOOK_OIDC_ISSUER) {
    throw invalid([{ path: "password", message: "Needed, because single sign-on is not set up." }]);
  }
  const passwordHash = password && (await hashPassword(password));
  return changeUsers(ctx, async (tx) => {
    if (asFirst && (await hasUsers(tx))) {
      throw new TierhookError("already_exists", "Tierhook is already set up. Sign in instead.");
    }
    const [row] = await withIsoTimes(tx.sql)<User>(
      `insert into users (email, role, password_hash) values (:email, :role, :hash)
       on conflict do nothing returning id::text, ${SHOWN}`,
      { email, role, hash: passwordHash ?? null },
    );
    if (!row) throw new TierhookError("already_exists", `${email} is already a user.`);
    await recordAudit(tx, actor, { action: "user.create", subject: email, after: { role } });
    return row;
  });
}

export async function updateUser(
  ctx: Context,
  actor: Actor,
  id: string,
  { role, password, current_password, revoke_tokens = [] }: z.output<typeof userChangeSchema>,
): Promise<User> {
  if (password && actor.kind === "user" && actor.id === id) {
    await requireCurrentPassword(ctx, (await findUser(ctx.db, id)).passwordHash, current_password);
  }
  const passwordHash = password && (await hashPassword(password));
  return changeAndRevoke(ctx, actor, revoke_tokens, async (tx) => {
    const before = await findUser(tx, id);
    if (role && role !== "admin") await keepAnAdmin(tx, before);
    await tx.prisma.user.update({ where: { id: before.id }, data: { role, passwordHash } });
    const subject = before.email;
    if (role && role !== before.role) {
      const roles = { before: { role: before.role }, after: { role } };
      await recordAudit(tx, actor, { action: "user.change_role", subject, ...roles });
    }
    if (passwordHash) {
      await tx.prisma.session.deleteMany({ where: { userId: before.id, id: { not: actor.sessionId } } });
      await recordAudit(tx, actor, { action: "user.change_password", subject });
    }
    const [after] = await withIsoTimes(tx.sql)(`select id::text, ${SHOWN} from users where id = :id`, before);
    return after as User;
  });
}

export async function describeActor(ctx: Context, { kind, id, name, role }: Actor): Promise<z.output<typeof meSchema>> {
  const user = kind === "user" ? await ctx.db.prisma.user.findUnique({ where: { id: Number(id) } }) : null;
  return { kind, id, name, role, has_password: Boolean(user?.passwordHash) };
}

/** Ends the user's other sessions, and keeps this one. */
export async function changeOwnPassword(
  ctx: Context,
  actor: Actor,
  change: z.output<typeof passwordChangeSchema>,
): Promise<void> {
  const { has_password } = await describeActor(ctx, actor);
  if (!has_password) throw new TierhookError("conflict", `${actor.name} has no password to change.`);
  await updateUser(ctx, actor, actor.id, { password: change.new_password, current_password: change.current_password });
}

export function removeUser(
  ctx: Context,
  actor: Actor,
  id: string,
  { revoke_tokens }: z.output<typeof userRemovalSchema>,
): Promise<void> {
  return changeAndRevoke(ctx, actor, revoke_tokens?.split(",") ?? [], async (tx) => {
    const user = await findUser(tx, id);
    await keepAnAdmin(tx, user);
    await tx.prisma.user.delete({ where: { id: user.id } });
    await recordAudit(tx, actor, { action: "user.remove", subject: user.email, before: { role: user.role } });
  });
}

/** For whoever can reach the database and is locked out of the pages. */
export async function resetPassword(ctx: Context, email: string, password: string): Promise<User> {
  const user = await ctx.db.prisma.user.findUnique({ where: { email: validate(emailSchema, email) } });
  if (!user) throw notFound(`user ${email}`);
  const actor = systemActor("tierhook user reset-password");
  return updateUser(ctx, actor, String(user.id), validate(userChangeSchema, { password }));
}

/** One change at a time: "the first admin" and "the last admin" are facts about the whole table. */
export function changeUsers<Result>(ctx: Context, change: (tx: Db) => Promise<Result>): Promise<Result> {
  return ctx.db.transaction(async (tx) => {
    await tx.sql("lock table users in exclusive mode");
    return change(tx);
  });
}

async function changeAndRevoke<Result>(
  ctx: Context,
  actor: Actor,
  tokenIds: string[],
  change: (tx: Db) => Promise<Result>,
): Promise<Result> {
  const wrong = tokenIds.find((id) => !rowId(id));
  if (wrong !== undefined) throw invalid([{ path: "revoke_tokens", message: `"${wrong}" is not a token's id.` }]);
  const result = await changeUsers(ctx, async (tx) => {
    for (const id of tokenIds) await revokeToken(tx, actor, id);
    return change(tx);
  });
  if (tokenIds.length > 0) await waitOutTokenCaches();
  return result;
}

async function findUser(tx: Db, id: string): Promise<UserRow> {
  const user = await tx.prisma.user.findUnique({ where: { id: rowId(id) } });
  if (!user) throw notFound("such user");
  return user;
}

async function keepAnAdmin(tx: Db, leaving: UserRow): Promise<void> {
  if (leaving.role !== "admin" || (await tx.prisma.user.count({ where: { role: "admin" } })) > 1) return;
  throw new TierhookError("conflict", `${leaving.email} is the last admin. Make someone else an admin first.`);
}
