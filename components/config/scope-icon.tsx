import { Folder, Globe, UserRound } from "lucide-react";
import type { ReactNode } from "react";
import { kindOf } from "./scopes";

const ICONS = { global: Globe, account: UserRound, pair: Folder };

export function ScopeIcon({ scope }: { scope: string }): ReactNode {
  const Icon = ICONS[kindOf(scope)];
  return <Icon className="size-3.5 shrink-0 text-faint" />;
}
