import { useEffect, useEffectEvent } from "react";

const TAKES_KEYS = "input:not([type=checkbox]), textarea, select, [role=menu]";

/**
 * The dashboard's keys. They work on the markup, so a list needs no code for them: `j` and `k` move the focus
 * between `data-row-link`s, and any key presses the nearest control that names it in `aria-keyshortcuts`.
 */
export function useShortcuts(togglePalette: () => void): void {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    if (event.key === "k" && (event.ctrlKey || event.metaKey)) {
      event.preventDefault();
      togglePalette();
      return;
    }
    const focused = event.target as HTMLElement;
    if (event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented || focused.matches(TAKES_KEYS)) return;
    if (press(event.key, focused)) event.preventDefault();
  });
  useEffect(() => {
    document.addEventListener("keydown", onKeyDown);
    return () => document.removeEventListener("keydown", onKeyDown);
  }, []);
}

function press(key: string, focused: HTMLElement): boolean {
  const area = [...document.querySelectorAll("[role=dialog]")].at(-1) ?? document.body;
  const row = focused.closest("[data-row]");
  if (key === "/") {
    const search = area.querySelector<HTMLInputElement>("input[type=search]");
    search?.focus();
    search?.select();
    return Boolean(search);
  }
  if (!["j", "k", "x", "r"].includes(key)) return false;

  // A control outside the rows, such as the one that replays the selection, comes before the row's own.
  const named = `[aria-keyshortcuts="${key}"]`;
  const control = area.querySelector<HTMLElement>(`${named}:not([data-row] *)`) ?? row?.querySelector(named);
  if (control) control.click();
  else if (key === "j" || key === "k") moveFocus(area, row, key === "j" ? 1 : -1);
  return true;
}

/** Where the keys last were. A replayed row leaves the list and takes the focus with it; they go on from its place. */
let last = { href: "", index: 0 };

function moveFocus(area: Element, from: Element | null, step: number): void {
  const rows = [...area.querySelectorAll("[data-row]")];
  const resumed = last.href === location.href ? last.index : 0;
  const index = from ? rows.indexOf(from) + step : Math.min(resumed, rows.length - 1);
  last = { href: location.href, index };
  rows[index]?.querySelector<HTMLElement>("[data-row-link]")?.focus();
}
