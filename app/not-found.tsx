import type { ReactNode } from "react";
import { DeadEnd } from "@/components/shell/frames";
import { ButtonLink } from "@/components/ui/button";

export default function NotFound(): ReactNode {
  return (
    <DeadEnd title="There is no such page" action={<ButtonLink href="/">Go to Health</ButtonLink>}>
      The address may be mistyped, or the page may need a role that you do not have.
    </DeadEnd>
  );
}
