import { z } from "zod";
import type { Context } from "@/lib/base/context";
import { invalid, TierhookError } from "@/lib/base/errors";
import type { Page, PageQuery } from "@/lib/base/paging";
import type { Actor } from "@/lib/base/roles";
import { line } from "@/lib/base/text";
import type { Account, Configuration } from "@/lib/config/configuration";
import { type AccountRef, accountScope } from "@/lib/events/scope";
import { currentConfiguration } from "@/lib/routing/current";
import { changeConfiguration } from "./change";
import { levelShape, levelSummary, pageOfRecords } from "./listing";

export const providerSchema = line(128).regex(/^[^:]*$/, "Leave out the colon.");

export const newAccountSchema = z.strictObject({
  provider: providerSchema.min(1).describe("Such as `gdrive` or `nextcloud`."),
  email: line(320).trim().min(1).describe("Its letter case does not matter."),
});

export const accountSchema = z
  .object({ provider: z.string(), email: z.string(), discovered: z.boolean(), ...levelShape })
  .meta({ id: "Account" });
export type AccountView = z.output<typeof accountSchema>;

export function accountView(configuration: Configuration, { provider, email, discovered }: Account): AccountView {
  return { provider, email, discovered, ...levelSummary(configuration, accountScope({ provider, email })) };
}

export async function listAccounts(ctx: Context, query: PageQuery): Promise<Page<AccountView>> {
  const configuration = await currentConfiguration(ctx);
  return pageOfRecords(configuration.accounts.values(), query, (account) => accountView(configuration, account));
}

/** An account that ingest discovered is adopted. */
export async function createAccount(ctx: Context, actor: Actor, ref: AccountRef): Promise<AccountView> {
  const scope = accountScope(ref);
  const account = { ...ref, seq: 0, discovered: false };
  const { after } = await changeConfiguration(ctx, actor, {
    action: "account.create",
    subject: scope,
    plan(configuration) {
      requireEmail(configuration, "email", ref.email);
      if (configuration.accounts.get(scope)?.discovered === false) {
        throw new TierhookError("already_exists", `The ${ref.provider} account ${ref.email} exists already.`);
      }
      return { after: { ...configuration, accounts: new Map(configuration.accounts).set(scope, account) } };
    },
  });
  return accountView(after, account);
}

/** A provider may call an account something else, so one that an event or a file has named is always taken. */
export function requireEmail({ accounts }: Configuration, path: string, email: string): void {
  if (/^[^\s@]+@[^\s@][^\s]*$/.test(email)) return;
  if ([...accounts.values()].some((known) => known.email.toLowerCase() === email.toLowerCase())) return;
  throw invalid([{ path, message: "Write the account's email, such as work@example.com." }]);
}
