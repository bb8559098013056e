import { Command } from "cmdk";
import {
  AlarmClock,
  Antenna,
  Folder,
  type LucideIcon,
  OctagonPause,
  Plus,
  Search,
  Settings,
  Upload,
  UserRound,
  Webhook,
} from "lucide-react";
import { useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import { useAll } from "@/components/api/use-api";
import { useCan } from "@/components/api/user";
import { configHref } from "@/components/config/scopes";
import { useSettingsTabs } from "@/components/settings/tabs";
import { Overlay } from "@/components/ui/dialog";
import { withQuery } from "@/components/ui/href";
import { showDialog } from "@/components/ui/show-dialog";
import { StopDialog } from "./emergency";
import { PAGES } from "./navigation";

const PER_GROUP = 8;

interface Entry {
  label: string;
  note?: string;
  Icon: LucideIcon;
  /** Where it leads; without one it opens the emergency stop. */
  href?: string;
}

export function CommandPalette({ onClose }: { onClose(): void }): ReactNode {
  const router = useRouter();
  const [typed, setTyped] = useState("");
  const groups = Object.entries(useEntries(typed.trim())).filter(([, entries]) => entries.length > 0);

  // Targets and pairs can arrive after the typing, and the best match must take the highlight then too.
  const best = groups.flatMap(([, entries]) => entries).map(keyOf)[0];
  const [highlight, setHighlight] = useState({ best, key: best });
  if (highlight.best !== best) setHighlight({ best, key: best });

  function choose({ href }: Entry): void {
    onClose();
    if (href) router.push(href);
    else void showDialog(<StopDialog />);
  }

  return (
    <Overlay
      aria-label="Jump to"
      onClose={onClose}
      className="inset-x-3 top-[12dvh] mx-auto max-w-lg rounded-xl border"
    >
      <Command
        label="Jump to"
        value={highlight.key}
        onValueChange={(key) => setHighlight({ best, key })}
        shouldFilter={false}
        vimBindings={false}
        loop
      >
        <div className="flex items-center gap-2.5 border-b px-4">
          <Search className="size-4 text-faint" />
          <Command.Input
            value={typed}
            onValueChange={setTyped}
            placeholder="Jump to a page, setting, target, source, pair or event"
            className="h-12 min-w-0 flex-1 text-base outline-none placeholder:text-faint pointer-coarse:text-lg"
          />
        </div>
        <Command.List className="max-h-[min(26rem,60dvh)] scroll-py-2 overflow-y-auto p-1.5">
          {groups.map(([heading, entries]) => (
            <Command.Group key={heading} heading={<div className="px-2.5 pt-2 pb-1 text-xs text-faint">{heading}</div>}>
              {entries.map((entry) => (
                <Command.Item
                  key={keyOf(entry)}
                  value={keyOf(entry)}
                  onSelect={() => choose(entry)}
                  className="flex h-9 cursor-pointer items-center gap-2.5 rounded-md px-2.5 data-[selected=true]:bg-hover"
                >
                  <entry.Icon className="size-4 shrink-0 text-faint" />
                  <span className="truncate">{entry.label}</span>
                  <span className="ml-auto max-w-1/2 truncate text-xs text-muted">{entry.note}</span>
                </Command.Item>
              ))}
            </Command.Group>
          ))}
        </Command.List>
      </Command>
    </Overlay>
  );
}

function entryOf(Icon: LucideIcon, label: string, href: string, note?: string): Entry {
  return { Icon, label, href, note };
}

function keyOf({ href, label }: Entry): string {
  return href ?? label;
}

function useEntries(typed: string): Record<string, Entry[]> {
  const lanes = useAll("GET /api/targets");
  const pairs = useAll("GET /api/pairs");
  const accounts = useAll("GET /api/accounts");
  const sources = useAll("GET /api/sources");
  const watches = useAll("GET /api/watches");
  const tabs = useSettingsTabs();
  const isAdmin = useCan("admin");
  const isOperator = useCan("operator");

  const actions: Entry[] = [];
  if (isAdmin) actions.push({ label: "Add a target", Icon: Plus, href: "/config?add=1" });
  if (isAdmin) actions.push({ label: "Add a source", Icon: Plus, href: "/sources?add=source" });
  if (isAdmin) actions.push({ label: "Add a watch", Icon: Plus, href: "/sources?add=watch" });
  if (isAdmin) actions.push({ label: "Import a configuration", Icon: Upload, href: "/config?import=1" });
  if (isOperator) actions.push({ label: "Emergency stop", Icon: OctagonPause });
  if (typed === "") return { Pages: PAGES, Actions: actions };

  const matching = (entries: Entry[]) =>
    entries
      .filter(({ label, note = "" }) => `${label} ${note}`.toLowerCase().includes(typed.toLowerCase()))
      .slice(0, PER_GROUP);
  return {
    Pages: matching(PAGES),
    Targets: matching(lanes.map(({ id, name, scope_label }) => entryOf(Webhook, name, `/targets/${id}`, scope_label))),
    Sources: matching(sources.map(({ id, name, kind }) => entryOf(Antenna, name, `/sources?source=${id}`, kind))),
    Watches: matching(watches.map(({ id, name, state }) => entryOf(AlarmClock, name, `/sources#watch-${id}`, state))),
    Pairs: matching(pairs.map(({ scope, title, account_id }) => entryOf(Folder, title, configHref(scope), account_id))),
    Accounts: matching(accounts.map((one) => entryOf(UserRound, one.email, configHref(one.scope), one.provider))),
    Actions: matching(actions),
    Settings: matching(tabs.map(({ value, label }) => entryOf(Settings, label, `/settings?tab=${value}`))),
    Search: [
      { label: `Events matching “${typed}”`, Icon: Search, href: withQuery("/events", { q: typed }) },
      { label: `Deliveries matching “${typed}”`, Icon: Search, href: withQuery("/deliveries", { q: typed }) },
    ],
  };
}
