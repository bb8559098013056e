"use client";

import { type ReactNode, useEffect, useEffectEvent, useState } from "react";
import { SearchInput } from "@/components/ui/field";

const PAUSE_MS = 200;

interface Props {
  label: string;
  value: string;
  onChange(value: string): void;
}

/** A search that goes out when the typing pauses. Enter or the down arrow moves on to the rows. */
export function SearchBox({ label, value, onChange }: Props): ReactNode {
  const [typed, setTyped] = useState(value);
  const [known, setKnown] = useState(value);
  if (value !== known) {
    setKnown(value);
    if (value !== typed.trim()) setTyped(value);
  }

  const search = useEffectEvent((text: string) => text !== value && onChange(text));
  useEffect(() => {
    const timer = setTimeout(() => search(typed.trim()), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed]);

  return (
    <SearchInput
      label={label}
      className="flex-1 basis-40 md:max-w-80"
      value={typed}
      onChange={(event) => setTyped(event.target.value)}
      onKeyDown={(event) => {
        if (event.key === "Escape") event.currentTarget.blur();
        if (event.key !== "Enter" && event.key !== "ArrowDown") return;
        event.preventDefault();
        document.querySelector<HTMLElement>("[data-row-link]")?.focus();
      }}
    />
  );
}
