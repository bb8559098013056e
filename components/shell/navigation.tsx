import {
  Activity,
  Antenna,
  ArrowDownToLine,
  Check,
  ChevronsUpDown,
  GitBranch,
  Layers,
  LogOut,
  MailWarning,
  Monitor,
  Moon,
  OctagonPause,
  Send,
  Settings,
  Siren,
  Sun,
} from "lucide-react";
import { usePathname } from "next/navigation";
import { DropdownMenu } from "radix-ui";
import { type ReactNode, use } from "react";
import { toast } from "sonner";
import { useStatus } from "@/components/api/use-api";
import { useCan, useUser } from "@/components/api/user";
import { leave } from "@/components/sign-in/sign-in";
import { Link } from "@/components/ui/button";
import { cn } from "@/components/ui/cn";
import { ActionMenu, MENU_ITEM } from "@/components/ui/menu";
import { CloseDialog, showDialog } from "@/components/ui/show-dialog";
import { formatCount } from "@/lib/base/counts";
import { StopDialog } from "./emergency";
import { THEME_COOKIE } from "./theme";

export const PAGES = [
  { href: "/", label: "Health", Icon: Activity },
  { href: "/problems", label: "Problems", Icon: Siren },
  { href: "/dead-letters", label: "Dead letters", Icon: MailWarning },
  { href: "/deliveries", label: "Deliveries", Icon: Send },
  { href: "/events", label: "Events", Icon: ArrowDownToLine },
  { href: "/config", label: "Configuration", Icon: Layers },
  { href: "/sources", label: "Sources", Icon: Antenna },
  { href: "/resolver", label: "Resolver", Icon: GitBranch },
  { href: "/settings", label: "Settings", Icon: Settings },
];

const NAV_ITEM = cn(
  "flex h-8 w-full shrink-0 items-center gap-2.5 rounded-md px-2 font-medium text-muted max-lg:h-10",
  "hover:bg-hover hover:text-ink aria-[current]:bg-hover aria-[current]:text-ink [&>svg]:size-4 [&>svg]:shrink-0 [&>svg]:opacity-75",
);

/** The sidebar's content, which on a phone is in a panel. */
export function Navigation(): ReactNode {
  const closePanel = use(CloseDialog);
  const canStop = useCan("operator");
  const path = usePathname();
  const current = path.startsWith("/targets/") ? "/" : path;
  const status = useStatus().data;
  const missed = status?.attention.filter(({ kind }) => kind === "watch_missed").length;
  const notes: Record<string, ReactNode> = {
    "/": status?.targets.down ? <span className="text-bad">{formatCount(status.targets.down)} down</span> : null,
    "/problems": status?.problems.open ? (
      <span className={cn(status.problems.urgent > 0 && "text-bad")}>{formatCount(status.problems.open)} open</span>
    ) : null,
    "/sources": missed ? <span className="text-bad">{formatCount(missed)} missed</span> : null,
    "/dead-letters": status?.totals.dead_letter ? formatCount(status.totals.dead_letter) : null,
  };
  return (
    <div className="flex h-full flex-col gap-0.5">
      <nav aria-label="Pages" className="mb-auto flex flex-col gap-0.5">
        {PAGES.map(({ href, label, Icon }) => (
          <Link
            key={href}
            href={href}
            aria-current={href === current ? "page" : undefined}
            className={cn(NAV_ITEM, href === "/config" && "mt-4")}
            onClick={closePanel}
          >
            <Icon />
            {label}
            <span className="ml-auto text-xs tabular-nums">{notes[href]}</span>
          </Link>
        ))}
      </nav>
      {canStop && (
        <button type="button" className={NAV_ITEM} onClick={() => showDialog(<StopDialog />).then(closePanel)}>
          <OctagonPause />
          Emergency stop
        </button>
      )}
      <UserMenu />
    </div>
  );
}

const THEMES = [
  { value: "system", label: "Match the system", Icon: Monitor },
  { value: "light", label: "Light", Icon: Sun },
  { value: "dark", label: "Dark", Icon: Moon },
] as const;

function UserMenu(): ReactNode {
  const user = useUser();
  const trigger = (
    <button type="button" className={cn(NAV_ITEM, "h-11 text-left max-lg:h-11")}>
      <span className="min-w-0 flex-1">
        <span className="block truncate">{user.name}</span>
        <span className="block text-xs font-normal capitalize">{user.role}</span>
      </span>
      <ChevronsUpDown />
    </button>
  );
  const signOut = () => leave().catch((error) => toast.error("You are not signed out", { description: error.message }));
  return (
    <ActionMenu
      align="start"
      trigger={trigger}
      actions={["separator", { label: "Sign out", icon: LogOut, onSelect: signOut }]}
    >
      <ThemeChoice />
    </ActionMenu>
  );
}

/** A component of its own, so that it reads the theme each time the menu opens, and never on the server. */
function ThemeChoice(): ReactNode {
  const { dataset } = document.documentElement;
  function apply(theme: string): void {
    dataset.theme = theme;
    // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API does not exist over plain http
    document.cookie = `${THEME_COOKIE}=${theme}; path=/; max-age=31536000; samesite=lax`;
  }
  return (
    <DropdownMenu.RadioGroup value={dataset.theme} onValueChange={apply}>
      {THEMES.map(({ value, label, Icon }) => (
        <DropdownMenu.RadioItem key={value} value={value} className={MENU_ITEM}>
          <Icon />
          {label}
          <DropdownMenu.ItemIndicator className="ml-auto">
            <Check />
          </DropdownMenu.ItemIndicator>
        </DropdownMenu.RadioItem>
      ))}
    </DropdownMenu.RadioGroup>
  );
}
