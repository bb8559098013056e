"use client";

import { ChevronsUpDown, LogOut, Monitor, Moon, Sun } from "lucide-react";
import type { ReactNode } from "react";
import { toast } from "sonner";
import { useUser } from "@/components/api/user";
import { leave } from "@/components/sign-in/sign-in";
import { cn } from "@/components/ui/cn";
import { Menu, MenuChoice, MenuItem, MenuSeparator } from "@/components/ui/menu";
import { NAV_ITEM } from "./navigation";
import { applyTheme, currentTheme } from "./theme";

const THEMES = [
  { value: "system", label: "Match the system", icon: Monitor },
  { value: "light", label: "Light", icon: Sun },
  { value: "dark", label: "Dark", icon: Moon },
] as const;

export function UserMenu(): ReactNode {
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
  return (
    <Menu align="start" trigger={trigger}>
      <ThemeChoice />
      <MenuSeparator />
      <MenuItem
        onSelect={() => leave().catch((error) => toast.error("You are not signed out", { description: error.message }))}
      >
        <LogOut />
        Sign out
      </MenuItem>
    </Menu>
  );
}

/** A component of its own, so that it reads the theme each time the menu opens, and never on the server. */
function ThemeChoice(): ReactNode {
  return <MenuChoice value={currentTheme()} onChange={applyTheme} options={THEMES} />;
}
