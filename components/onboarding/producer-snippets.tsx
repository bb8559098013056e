"use client";

import { type ReactNode, useState } from "react";
import { Code, CodeBlock } from "@/components/ui/copy";
import { Segmented } from "@/components/ui/tabs";
import { curlLine, daemonBlock } from "./snippets";

const PRODUCERS = [
  { value: "curl", label: "curl" },
  { value: "daemon", label: "cloud-drive-sync" },
];

/** What to paste into a producer. The address is the one this browser reached the server under. */
export function ProducerSnippets({ token, type = "sync.completed" }: { token: string; type?: string }): ReactNode {
  const [producer, setProducer] = useState("curl");
  const isLoopback = ["localhost", "127.0.0.1", "[::1]"].includes(location.hostname);
  return (
    <div className="space-y-2.5">
      <Segmented label="Producer" value={producer} onChange={setProducer} options={PRODUCERS} />
      {producer === "curl" ? (
        <CodeBlock label="curl command" code={curlLine(location.origin, token, type)} />
      ) : (
        <CodeBlock label="config.toml block" code={daemonBlock(location.origin, token)} />
      )}
      <p className="text-xs text-faint">
        {producer === "curl" ? (
          "Run this in a terminal. Any program that can POST JSON can do the same."
        ) : (
          <>
            If the daemon has targets, import its <Code>config.toml</Code> here first. Then replace every{" "}
            <Code>webhooks</Code> table in that file with this one, and restart the daemon.
          </>
        )}
        {isLoopback && ` From another machine, put this server's name in place of ${location.hostname}.`}
      </p>
    </div>
  );
}
