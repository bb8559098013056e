import { z } from "zod";
import type { Context } from "@/lib/base/context";
import { TierhookError } from "@/lib/base/errors";
import { type Actor, ROLES } from "@/lib/base/roles";
import { passwordSchema } from "./passwords";
import { updateUser } from "./users";

export const meSchema = z.object({
  kind: z.enum(["user", "token", "system"]),
  id: z.string(),
  name: z.string().describe("A user's email, or a token's name."),
  role: z.enum(ROLES),
  has_password: z.boolean(),
});
export type Me = z.output<typeof meSchema>;

export const passwordChangeSchema = z.strictObject({
  current_password: z.string().max(1024).meta({ format: "password" }),
  new_password: passwordSchema,
});

export async function describeActor(ctx: Context, actor: Actor): Promise<Me> {
  const { kind, id, name, role } = actor;
  return { kind, id, name, role, has_password: (await passwordHashOf(ctx, actor)) !== null };
}

/** Ends the user's other sessions, and keeps this one. */
export async function changeOwnPassword(
  ctx: Context,
  actor: Actor,
  { current_password, new_password }: z.output<typeof passwordChangeSchema>,
): Promise<void> {
  if (!(await passwordHashOf(ctx, actor)))
    throw new TierhookError("conflict", `${actor.name} has no password to change.`);
  await updateUser(ctx, actor, actor.id, { password: new_password, current_password });
}

async function passwordHashOf(ctx: Context, actor: Actor): Promise<string | null> {
  if (actor.kind !== "user") return null;
  const user = await ctx.db.prisma.user.findUnique({ where: { id: Number(actor.id) } });
  return user?.passwordHash ?? null;
}
