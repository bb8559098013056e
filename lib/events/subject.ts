import { type Configuration, labelOf } from "@/lib/config/configuration";
import { type AccountRef, pairScope } from "@/lib/config/scope";
import type { Delivery } from "@/lib/deliveries/schemas";

/** The columns of `events` that say what an event is about. */
export interface SubjectRow {
  pair_uid: string | null;
  account_provider: string | null;
  account_email: string | null;
}

export function accountOf({ account_provider: provider, account_email: email }: SubjectRow): AccountRef | null {
  return provider === null || email === null ? null : { provider, email };
}

export function subjectOf(row: SubjectRow, configuration: Configuration): Pick<Delivery, "pair" | "account"> {
  const uid = row.pair_uid;
  return {
    pair:
      uid === null
        ? null
        : { uid, label: configuration.pairs.has(uid) ? labelOf(configuration, pairScope(uid)) : null },
    account: accountOf(row),
  };
}
