// What the form warns of before credentials are saved: that they would go to another host, or that a worker lacks one.

import type { ReactNode } from "react";
import { describeValue } from "@/components/config/values";
import { Button } from "@/components/ui/button";
import { Notice } from "@/components/ui/states";
import { CREDENTIAL_FIELDS } from "@/lib/config/credentials";
import { FIELDS } from "@/lib/config/fields";
import { type Draft, type HeaderRow, hostOf, type Members, toEntry } from "./draft";
import { type Form, inForce, useForm } from "./form";
import { usePreview } from "./use-preview";

interface Carried {
  host: string;
  /** What would go there, in words. */
  items: string[];
  /** The patch that keeps it all back. */
  without: Draft;
}

/** Where an entry sends to. A variable stands for its host, which the browser cannot know. */
const whereTo = ({ url, url_env }: Draft): string | undefined => (url_env ? `$${url_env}` : hostOf(url));

/** Whether a credential still has the secret that it was saved with, or reads it from the same place. */
function keepsSecret(credential: Members, saved: Members): boolean {
  return Object.entries(credential).some(([key, value]) =>
    key.endsWith("_set") ? !credential[key.slice(0, -4)] : /_(env|file)$/.test(key) && value === saved[key],
  );
}

/** The credentials and headers, stored here or inherited, that the draft would send to a host they were not given for. */
export function carriedAlong(form: Pick<Form, "draft" | "original" | "baseOf">): Carried | undefined {
  const { draft, original, baseOf } = form;
  const [entry, saved] = [toEntry(draft), toEntry(original)];
  const host = whereTo(entry);
  const above = whereTo({ url: baseOf("url").value, url_env: baseOf("url_env").value });
  if (!host || host === (whereTo(saved) ?? above)) return undefined;

  const items: string[] = [];
  const without: Draft = {};
  for (const field of CREDENTIAL_FIELDS) {
    const isInherited = host !== above && describeValue(field, baseOf(field).value) !== "None";
    const own = entry[field] as Members | undefined;
    if (own ? !keepsSecret(own, saved[field] ?? {}) : !isInherited || draft[field] === null) continue;
    items.push(`${FIELDS[field].label}: ${describeValue(field, own ?? baseOf(field).value)}`);
    without[field] = isInherited ? (field === "auth" ? { mode: "none" } : null) : undefined;
  }

  const rows = (draft.headers ?? []) as HeaderRow[];
  const kept = rows.filter(([name, value]) => saved.headers?.[name] === value).map(([name]) => name);
  const typed = rows.filter(([name]) => !kept.includes(name));
  const { headers_remove = [] } = entry;
  const settled = [...typed.map(([name]) => name), ...headers_remove].map((name) => name.trim().toLowerCase());
  const inherited = Object.keys(host === above ? {} : (baseOf("headers").value ?? {})).filter(
    (name) => !settled.includes(name.toLowerCase()),
  );
  items.push(...[...new Set([...kept, ...inherited])].map((name) => `Header: ${name}`));
  if (kept.length > 0) without.headers = typed;
  if (inherited.length > 0) without.headers_remove = [...headers_remove, ...inherited];
  return items.length > 0 ? { host, items, without } : undefined;
}

export function CarriedQuestion(props: Carried & { onAnswer(patch: Draft): void }): ReactNode {
  const { host, items, without, onAnswer } = props;
  const action = (
    <>
      <Button size="sm" variant="primary" onClick={() => onAnswer(without)}>
        Leave them out
      </Button>
      <Button size="sm" onClick={() => onAnswer({})}>
        Send them there
      </Button>
    </>
  );
  const title = `Send these to ${host} too? They were given for another host.`;
  return (
    <Notice tone="warn" title={title} action={action}>
      <ul>
        {items.map((item) => (
          <li key={item}>{item}</li>
        ))}
      </ul>
    </Notice>
  );
}

/** The variables that the draft names or inherits, and that a running worker does not have. */
export function MissingSecrets(): ReactNode {
  const form = useForm();
  const members = CREDENTIAL_FIELDS.flatMap((field) => Object.entries(inForce(form, field) ?? {}));
  if (form.draft.url === undefined) members.push(["url_env", inForce(form, "url_env")]);
  const names = members.filter(([key, name]) => key.endsWith("_env") && name).map(([, name]) => name);
  const { data } = usePreview("POST /api/previews/variables", names.length > 0 ? { names } : null);
  return data?.missing.map(({ name, hosts }) => (
    <Notice key={name} tone="warn" title={`${name} is not set`}>
      The worker on {hosts.join(", ")} does not have this variable, so every request would fail. Set it there, and
      restart the worker.
    </Notice>
  ));
}
