"use client";

import { NuqsAdapter } from "nuqs/adapters/next/app";
import { Tooltip } from "radix-ui";
import type { ReactNode } from "react";
import { Toaster } from "@/components/ui/toaster";

export function Providers({ children }: { children: ReactNode }): ReactNode {
  return (
    <NuqsAdapter>
      <Tooltip.Provider delayDuration={300}>{children}</Tooltip.Provider>
      <Toaster />
    </NuqsAdapter>
  );
}
