"use client";

import { ListFilter, X } from "lucide-react";
import { Popover } from "radix-ui";
import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { FILTER_FIELDS, FilterField, FilterValue } from "./filter-fields";
import type { Filters } from "./filters";
import { SearchBox } from "./search-box";

interface Props {
  filters: Filters;
  /** What the search box finds. */
  search: string;
  /** The list's main switch, such as its states. */
  children?: ReactNode;
}

export function FilterBar({ filters, search, children }: Props): ReactNode {
  const fields = FILTER_FIELDS.filter(({ name }) => filters.names.includes(name));
  const inForce = fields.filter(({ name }) => filters.values[name]);
  return (
    <div className="mb-3 space-y-2">
      <div className="flex flex-wrap items-center gap-2">
        <SearchBox label={search} value={filters.values.q ?? ""} onChange={(q) => filters.set({ q })} />
        <Popover.Root>
          <Popover.Trigger asChild>
            <Button>
              <ListFilter />
              Filter
            </Button>
          </Popover.Trigger>
          <Popover.Portal>
            <Popover.Content
              aria-label="Filters"
              align="start"
              sideOffset={4}
              collisionPadding={16}
              className="z-40 grid max-h-(--radix-popover-content-available-height) w-[min(30rem,100vw-2rem)] gap-3 overflow-y-auto rounded-lg border bg-raised p-4 shadow-overlay sm:grid-cols-2"
            >
              {fields.map((field) => (
                <FilterField
                  key={field.name}
                  field={field}
                  value={filters.values[field.name] ?? ""}
                  onChange={(value) => filters.set({ [field.name]: value })}
                />
              ))}
            </Popover.Content>
          </Popover.Portal>
        </Popover.Root>
        {children && <div className="flex max-w-full max-sm:w-full max-sm:*:w-full md:ml-auto">{children}</div>}
      </div>
      {inForce.length > 0 && (
        <div className="flex flex-wrap items-center gap-1.5">
          {inForce.map((field) => (
            <Button
              key={field.name}
              size="sm"
              className="max-w-full font-normal"
              onClick={() => filters.set({ [field.name]: null })}
            >
              <span className="sr-only">Remove the filter</span>
              <span className="text-faint">{field.label}</span>
              <span className="truncate font-medium">
                <FilterValue field={field} value={filters.values[field.name] ?? ""} />
              </span>
              <X className="text-faint" />
            </Button>
          ))}
          <Button variant="ghost" size="sm" onClick={filters.clear}>
            Clear
          </Button>
        </div>
      )}
    </div>
  );
}
