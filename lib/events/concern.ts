import type { StoredEvent } from "./event";
import { memberText } from "./json-text";
import { levelOf } from "./level";
import { prefixOf } from "./patterns";
import { accountScope, pairScope, type Subject } from "./scope";

/** What an event gives good or bad news of. The last message about one concern has to show its latest state. */
export interface Concern {
  /** The scope, with the source, and the alert or monitor if the event names one. */
  about: string;
  /** Absent when it is neither. */
  news?: "good" | "bad";
}

const NEWS = { urgent: "bad", problem: "bad", good: "good", info: undefined, quiet: undefined } as const;

/**
 * A sender that watches several things says which in `source.alert`, with the same text each time. Receivers see it,
 * so it is an id and not a name. The level `good` ends a problem, and so does an event with `source.ends`.
 */
export function concernOf(event: StoredEvent, { pair, account }: Subject): Concern {
  const scope = pair ? pairScope(pair) : account ? accountScope(account) : "global";
  const [app, alert = "", ends] = ["app", "alert", "ends"].map((key) => memberText(event.source, key));
  // Two senders may use the same id, and their types begin differently. A source's begin with its name.
  const sender = prefixOf(event.type);
  return {
    about: alert || app === `"${sender}"` ? `${scope} ${sender} ${alert}` : scope,
    news: NEWS[levelOf(event)] ?? (ends ? "good" : undefined),
  };
}
