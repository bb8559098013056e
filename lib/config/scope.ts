import { z } from "zod";

export type Scope = "global" | `account:${string}:${string}` | `pair:${string}`;

export interface AccountRef {
  provider: string;
  email: string;
}

/** What an event is about. With neither, it resolves at the global level. */
export interface Subject {
  pair: string | null;
  account: AccountRef | null;
}

/** The email is in lower case here, because its letter case does not matter. */
export function accountScope({ provider, email }: AccountRef): Scope {
  return `account:${provider}:${email.toLowerCase()}`;
}

export function pairScope(uid: string): Scope {
  return `pair:${uid}`;
}

/** A scope as a user writes it, brought to the form it is stored in. */
export const scopeSchema = z
  .string()
  .max(1024)
  .regex(/^(global|account:[^:]*:.+|pair:.+)$/, "Write global, account:<provider>:<email> or pair:<uid>.")
  .overwrite((scope) => scope.replace(/^(account:[^:]*:)(.+)$/, (_, head, email) => head + email.toLowerCase()))
  .describe("`global`, `account:<provider>:<email>` or `pair:<uid>`.") as unknown as z.ZodType<Scope, string>;
