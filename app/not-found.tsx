import type { ReactNode } from "react";
import { BarePage } from "@/components/shell/bare-page";
import { ButtonLink } from "@/components/ui/button";

export default function NotFound(): ReactNode {
  return (
    <BarePage title="There is no such page">
      <p className="text-muted">The address may be mistyped, or the page may need a role that you do not have.</p>
      <ButtonLink href="/">Go to Health</ButtonLink>
    </BarePage>
  );
}
