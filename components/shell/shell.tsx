"use client";

import { Menu, Search } from "lucide-react";
import { usePathname } from "next/navigation";
import { type ReactNode, useState } from "react";
import { JobProgress } from "@/components/deliveries/bulk";
import { Button, IconButton, Link } from "@/components/ui/button";
import { Kbd } from "@/components/ui/code";
import { SidePanel } from "@/components/ui/dialog";
import { Dialogs } from "@/components/ui/show-dialog";
import { Banners } from "./banners";
import { Wordmark } from "./bare-page";
import { CommandPalette } from "./command-palette";
import { Navigation, PAGES } from "./navigation";
import { useShortcuts } from "./shortcuts";

/** The frame around every page of the dashboard. */
export function Shell({ children }: { children: ReactNode }): ReactNode {
  const [hasPalette, setPalette] = useState(false);
  const path = usePathname();
  const title = PAGES.find(({ href }) => href === path)?.label ?? "Target";
  useShortcuts(() => setPalette(!hasPalette));
  const openPalette = () => setPalette(true);
  const menu = (
    <SidePanel title="Menu" className="max-w-72">
      <Navigation />
    </SidePanel>
  );

  return (
    <div className="lg:pl-54">
      <title>{`${title} · Tierhook`}</title>
      <a href="#content" className="card fixed top-2 left-2 z-50 px-3 py-2 font-medium not-focus:-translate-y-16">
        Skip to content
      </a>
      <aside
        aria-label="Sidebar"
        className="fixed inset-y-0 left-0 flex w-54 flex-col overflow-y-auto border-r p-3 max-lg:hidden"
      >
        <Link href="/" className="mb-3 flex h-9 shrink-0 items-center rounded-md px-1.5">
          <Wordmark />
        </Link>
        <Button
          icon={Search}
          className="mb-3 justify-start gap-2.5 border-line px-2 font-normal text-faint"
          onClick={openPalette}
        >
          Jump to…
          <Kbd className="ml-auto">Ctrl K</Kbd>
        </Button>
        <Navigation />
      </aside>
      <header className="sticky top-0 z-30 flex h-12 items-center gap-1 border-b bg-canvas pr-2 pl-4 lg:hidden">
        <Link href="/" className="mr-auto flex rounded-md">
          <Wordmark />
        </Link>
        <IconButton label="Jump to…" icon={Search} size="md" className="[&_svg]:size-4.5" onClick={openPalette} />
        <IconButton label="Menu" icon={Menu} size="md" className="[&_svg]:size-4.5" dialog={menu} />
      </header>
      <main id="content" tabIndex={-1} className="outline-none">
        <Banners />
        <div className="mx-auto max-w-7xl px-4 pt-5 pb-24 md:px-8 md:pt-7">{children}</div>
        <JobProgress />
      </main>
      {hasPalette && <CommandPalette onClose={() => setPalette(false)} />}
      <Dialogs />
    </div>
  );
}
