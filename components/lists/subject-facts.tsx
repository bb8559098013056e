import Link from "next/link";
import type { ReactNode } from "react";
import { configHref } from "@/components/config/scopes";
import { Fact } from "@/components/ui/headings";
import { accountScope, pairScope } from "@/lib/events/scope";
import type { Delivery } from "@/lib/history/deliveries/schemas";

/** An event's pair and account, each leading to its configuration. */
export function SubjectFacts({ pair, account }: Pick<Delivery, "pair" | "account">): ReactNode {
  return (
    <>
      {pair && (
        <Fact name="Pair">
          <Link className="link" href={configHref(pairScope(pair.uid))}>
            {pair.label || pair.uid}
          </Link>
        </Fact>
      )}
      {account && (
        <Fact name="Account">
          <Link className="link" href={configHref(accountScope(account))}>
            {account.email}
          </Link>
        </Fact>
      )}
    </>
  );
}
