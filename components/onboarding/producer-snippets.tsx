import { type ReactNode, useState } from "react";
import { CodeBlock, Prose } from "@/components/ui/code";
import { Segmented } from "@/components/ui/tabs";
import { shellQuote } from "@/lib/base/encoding";
import type { Sample } from "./sample";

interface Props {
  token: string;
  sample?: Sample;
}

const PRODUCERS = { curl: "curl", daemon: "cloud-drive-sync" };
const CURL_HINT = "Run this in a terminal. Any program that can POST JSON can do the same.";
const DAEMON_HINT =
  "If the daemon has targets, import its `config.toml` here first. Then replace every `webhooks` table in that file with this one, and restart the daemon.";

/** What to paste into a producer. The address is the one this browser reached the server under. */
export function ProducerSnippets({ token, sample = { event: "sync.completed" } }: Props): ReactNode {
  const [producer, setProducer] = useState("curl");
  const isLoopback = ["localhost", "127.0.0.1", "[::1]"].includes(location.hostname);
  return (
    <div className="space-y-2.5">
      <Segmented label="Producer" value={producer} onChange={setProducer} options={PRODUCERS} />
      {producer === "curl" ? (
        <CodeBlock label="curl command" code={curlLine(location.origin, token, sample)} />
      ) : (
        <CodeBlock label="config.toml block" code={daemonBlock(location.origin, token)} />
      )}
      <p className="text-xs text-faint">
        <Prose text={producer === "curl" ? CURL_HINT : DAEMON_HINT} />
        {isLoopback && ` From another machine, put this server's name in place of ${location.hostname}.`}
      </p>
    </div>
  );
}

/** A shell command that posts this event. */
function curlLine(origin: string, token: string, sample: Sample): string {
  return [
    `curl ${shellQuote(`${origin}/api/events`)}`,
    `-H ${shellQuote(`Authorization: Bearer ${token}`)}`,
    `-H 'Content-Type: application/json'`,
    `-d ${shellQuote(JSON.stringify(sample))}`,
  ].join(" \\\n  ");
}

/** What makes the cloud-drive-sync daemon hand all its events to this server. */
function daemonBlock(origin: string, token: string): string {
  return [
    "[[webhooks.targets]]",
    "define = true",
    'name = "tierhook"',
    `url = "${origin}/api/events"`,
    'events = ["*"]',
    `auth = { mode = "bearer", token = "${token}" }`,
    // The daemon's queue is in memory, and its own few attempts do not outlast a restart of Tierhook.
    "max_attempts = 10",
  ].join("\n");
}
