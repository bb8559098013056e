"use client";

import { CircleAlert, CircleCheck } from "lucide-react";
import { NuqsAdapter } from "nuqs/adapters/next/app";
import { Tooltip } from "radix-ui";
import type { ReactNode } from "react";
import { Toaster } from "sonner";

export function Providers({ children }: { children: ReactNode }): ReactNode {
  return (
    <NuqsAdapter>
      <Tooltip.Provider delayDuration={300}>{children}</Tooltip.Provider>
      {/* Where `toast()` from sonner shows. */}
      <Toaster
        icons={{
          success: <CircleCheck className="size-4 text-good" />,
          error: <CircleAlert className="size-4 text-bad" />,
        }}
        // Clear of the buttons at the foot of a side panel.
        offset={{ bottom: 72 }}
        mobileOffset={{ bottom: 72 }}
        toastOptions={{
          unstyled: true,
          classNames: {
            toast:
              "pointer-events-auto flex w-full gap-2.5 rounded-lg border bg-raised p-3 font-sans text-sm shadow-overlay",
            icon: "relative mt-0.5 size-4 shrink-0",
            content: "min-w-0 flex-1",
            title: "font-medium",
            description: "text-muted",
            actionButton: "h-7 shrink-0 rounded-md border border-line-strong px-2 text-xs font-medium",
          },
        }}
      />
    </NuqsAdapter>
  );
}
