import { createHmac } from "node:crypto";
import { z } from "zod";
import type { Context } from "@/lib/base/context";
import { TierhookError } from "@/lib/base/errors";
import { systemActor } from "@/lib/base/roles";
import { validate } from "@/lib/base/validate";
import { passwordSchema } from "./passwords";
import { hashToken } from "./token-lookup";
import { createUser, emailSchema, hasUsers, type User } from "./users";

const adminSettings = z.object({
  TIERHOOK_ADMIN_EMAIL: emailSchema,
  TIERHOOK_ADMIN_PASSWORD: passwordSchema,
});

export const setupSchema = z.strictObject({
  token: z.string().describe("From the link that start-up printed."),
  email: emailSchema,
  password: passwordSchema,
});

/** With no user yet, makes the admin that the settings name, or gives the link that makes one. */
export async function bootstrapAccess(ctx: Context): Promise<{ setupPath: string | null }> {
  if (await hasUsers(ctx.db)) return { setupPath: null };
  if (!ctx.settings.TIERHOOK_ADMIN_EMAIL && !ctx.settings.TIERHOOK_ADMIN_PASSWORD) {
    return { setupPath: `/setup?token=${await setupToken(ctx)}` };
  }
  const { TIERHOOK_ADMIN_EMAIL: email, TIERHOOK_ADMIN_PASSWORD: password } = validate(adminSettings, ctx.settings);
  const actor = systemActor("TIERHOOK_ADMIN_EMAIL");
  await createUser(ctx, actor, { email, password, role: "admin" }, { asFirst: true }).catch((error) => {
    // Another process was starting at the same moment.
    if (error.code !== "already_exists") throw error;
  });
  return { setupPath: null };
}

export async function completeSetup(ctx: Context, setup: z.output<typeof setupSchema>): Promise<User> {
  if (!(await isSetupToken(ctx, setup.token))) {
    throw new TierhookError("forbidden", "This is not the set-up link. Tierhook prints it on its console at start-up.");
  }
  return createUser(ctx, systemActor("set-up link"), { ...setup, role: "admin" }, { asFirst: true });
}

export async function isSetupToken(ctx: Context, token: string): Promise<boolean> {
  return hashToken(token) === hashToken(await setupToken(ctx));
}

/** The same in every process and after a restart. It works once, because the last admin can never be removed. */
async function setupToken(ctx: Context): Promise<string> {
  const { instanceId } = await ctx.db.prisma.installation.findFirstOrThrow();
  return createHmac("sha256", ctx.keyring.derive("set-up link")).update(instanceId).digest("hex").slice(0, 32);
}
