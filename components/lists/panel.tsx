import { ChevronDown, ChevronUp } from "lucide-react";
import { useQueryState } from "nuqs";
import type { ReactNode } from "react";
import { IconButton } from "@/components/ui/button";

type Panel = [id: string | null, open: (id: string | null) => void];

/** What a side panel shows, kept in the URL. Opening it adds to the history, so that Back closes it. */
export function usePanel(parameter: string): Panel {
  const [id, setId] = useQueryState(parameter);
  return [id, (next) => void setId(next, { history: id === null ? "push" : "replace" })];
}

/** Moves an open panel to the row above or below its own, in the list behind it. */
export function PanelSteps({ id }: { id: string }): ReactNode {
  function step(by: number): void {
    const links = [...document.querySelectorAll<HTMLElement>("[data-opens]")];
    const index = links.findIndex((link) => link.dataset.opens === id);
    links[index < 0 ? 0 : index + by]?.click();
  }
  return (
    <div className="mr-auto -ml-2 flex">
      <IconButton label="Newer (k)" aria-keyshortcuts="k" onClick={() => step(-1)} icon={ChevronUp} />
      <IconButton label="Older (j)" aria-keyshortcuts="j" onClick={() => step(1)} icon={ChevronDown} />
    </div>
  );
}
