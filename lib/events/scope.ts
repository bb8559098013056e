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

/** The pair or the account that a scope names. */
export function subjectAt(scope: Scope): Subject {
  const [, pair = null] = /^pair:(.+)$/s.exec(scope) ?? [];
  const [, provider = "", email] = /^account:([^:]*):(.+)$/s.exec(scope) ?? [];
  return { pair, account: email ? { provider, email } : null };
}

/** The columns of `events` that say what an event is about. */
export interface SubjectRow {
  pair_uid: string | null;
  account_provider: string | null;
  account_email: string | null;
}

export function accountOf({ account_provider: provider, account_email: email }: SubjectRow): AccountRef | null {
  return provider === null || email === null ? null : { provider, email };
}
