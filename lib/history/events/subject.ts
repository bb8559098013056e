import { type Configuration, labelOf } from "@/lib/config/configuration";
import { accountOf, pairScope, type SubjectRow } from "@/lib/events/scope";
import type { Delivery } from "../deliveries/schemas";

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
