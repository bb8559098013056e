import type { Sighting } from "@/lib/events/event";
import type { IncomingScope } from "./schemas";

/** What an event's `scope` comes to: the JSON that is sent on, and what routing and the records take from it. */
export type ReadScope = Omit<Sighting, "type"> & { scope: string };

export function readScope(incoming: IncomingScope): ReadScope {
  const scope = withoutEmpty(incoming);
  const { account } = scope;
  return {
    scope: JSON.stringify(scope),
    subject: {
      pair: storable(scope.pair_id) ?? null,
      account: account ? { provider: storable(account.provider) ?? "", email: storable(account.email) ?? "" } : null,
    },
    pair_label: storable(scope.pair_label),
    local_path: storable(scope.local_path),
    remote_folder_id: storable(scope.remote_folder_id),
  };
}

/** Empty means absent, and an account without an email is none. */
function withoutEmpty(scope: IncomingScope): IncomingScope {
  const filled = <Value extends object>(value: Value): Value =>
    Object.fromEntries(Object.entries(value).filter(([, member]) => (member ?? "") !== "")) as Value;
  return filled({ ...scope, account: scope.account?.email ? filled(scope.account) : undefined });
}

/** A text column holds no \u0000 and no half of a surrogate pair. The JSON that is sent on keeps them. */
export function storable(text: string | null | undefined): string | undefined {
  return text ? text.toWellFormed().replaceAll("\0", "\uFFFD") : undefined;
}
