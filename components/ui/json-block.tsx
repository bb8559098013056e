"use client";

import { type ReactNode, useMemo } from "react";
import { CodeBlock } from "./copy";
import { formatJson } from "./show-json";

/** A browser takes seconds to lay out megabytes of text. */
const MOST_SHOWN = 100_000;

/** A payload, indented if it is JSON. Copying gives the text exactly as it was. */
export function JsonBlock({ label, text }: { label: string; text: string }): ReactNode {
  const indented = useMemo(() => formatJson(text), [text]);
  return (
    <div>
      <CodeBlock label={label} code={indented.slice(0, MOST_SHOWN)} copyText={text} />
      {indented.length > MOST_SHOWN && (
        <p className="mt-2 text-xs text-faint">This is its beginning. Copy it to get the whole.</p>
      )}
    </div>
  );
}
