import type { Tone } from "@/components/ui/badge";
import { capital } from "@/components/ui/format";
import { countDeliveries, plural } from "@/lib/base/counts";
import type { Status } from "@/lib/health/status/schemas";

const LIST = new Intl.ListFormat("en");
/** The rest is in the list below, which must fit on a phone's first screen. */
const MOST_CLAUSES = 3;

/** The one sentence that says whether anything needs a person. */
export function headline({ attention, problems, targets, totals }: Status): { tone: Tone; sentence: string } {
  const has = (kind: string) => attention.some((item) => item.kind === kind);
  const are = (count: number) => `${plural(count, "target")} ${count === 1 ? "is" : "are"}`;

  const missed = attention.filter(({ kind }) => kind === "watch_missed").length;

  if (has("no_worker")) return { tone: "bad", sentence: "Nothing is being sent, because no worker is running." };
  const urgent = [
    has("disk_full") && "the disk is full",
    has("emergency_stop") && "an emergency stop is in force",
    has("target_down") && `${are(targets.down)} down`,
    missed > 0 && `${plural(missed, "watch is", "watches are")} missed`,
    has("missing_secret") && "a secret is missing",
    (has("refusals") || has("inbox")) && "some events were refused",
    has("config_file") && "the configuration file has an error",
  ].filter((part) => part !== false);
  const parts = [...urgent];
  if (has("disk_low")) parts.push("the disk is nearly full");
  if (has("backup_failed")) parts.push("the backup failed");
  const behind = attention.filter(({ kind }) => kind === "target_behind").length;
  if (behind > 0) parts.push(`${are(behind)} behind`);
  if (has("dead_letters")) parts.push(`${plural(totals.dead_letter, "dead letter")} can be replayed`);
  // What Tierhook noticed itself has a clause already, unless its cause has just gone.
  if (problems.open > (parts.length > 0 ? problems.noticed : 0))
    parts.unshift(`${plural(problems.open, "problem is", "problems are")} open`);
  if (parts.length > 0)
    return {
      tone: urgent.length > 0 || problems.urgent > 0 ? "bad" : "warn",
      sentence: `${capital(LIST.format(parts.slice(0, MOST_CLAUSES)))}.`,
    };

  if (totals.retrying > 0)
    return {
      tone: "warn",
      sentence: `Retrying ${countDeliveries(totals.retrying)}; nothing needs you yet.`,
    };
  if (targets.degraded > 0) return { tone: "warn", sentence: `${are(targets.degraded)} degraded.` };
  if (targets.paused > 0) return { tone: "info", sentence: `All is well, but ${are(targets.paused)} paused.` };
  if (targets.total === 0) return { tone: "neutral", sentence: "Tierhook is running, and has no targets yet." };
  return { tone: "good", sentence: "All is well." };
}
