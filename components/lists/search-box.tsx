import { type ReactNode, useEffect, useEffectEvent, useState } from "react";
import { SearchInput } from "@/components/ui/field";

const PAUSE_MS = 200;

/** Calls `then` once the text has stayed the same for a moment. */
export function useAfterPause(text: string, then: (text: string) => void): void {
  const call = useEffectEvent(then);
  useEffect(() => {
    const timer = setTimeout(() => call(text), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [text]);
}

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

  useAfterPause(typed.trim(), (text) => text !== value && onChange(text));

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
