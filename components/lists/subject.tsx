import type { ReactNode } from "react";
import type { Delivery } from "@/lib/history/deliveries/schemas";

/** The pair that an event was about, or else its account. */
export function Subject({ pair, account }: Pick<Delivery, "pair" | "account">): ReactNode {
  const name = pair ? pair.label || pair.uid : account?.email;
  if (!name) return <span className="text-faint max-md:hidden">–</span>;
  return (
    <span title={name} className="block truncate text-muted md:max-w-36 xl:max-w-48">
      {name}
    </span>
  );
}
