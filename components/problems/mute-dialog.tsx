import { type ReactNode, useState } from "react";
import { api } from "@/components/api/client";
import { useAll, useApi, useSourceNames } from "@/components/api/use-api";
import { useNamedScopes } from "@/components/config/scopes";
import { useAfterPause } from "@/components/lists/search-box";
import { ActionDialog } from "@/components/ui/dialog";
import { Field, Input, SelectField, VERBATIM } from "@/components/ui/field";
import { formatCount, plural } from "@/lib/base/counts";
import { inUnits } from "@/lib/events/schedule";
import type { ProblemView } from "@/lib/health/problems/schemas";
import type { QueryOf } from "@/server/api/client/calls";

type Terms = QueryOf<"GET /api/mutes/matches">;

const HOURS = [0.5, 1, 2, 4, 8, 24, 3 * 24, 7 * 24, 30 * 24];
const LENGTHS = HOURS.map((hours) => [hours * 3600, plural(...inUnits(hours * 3600))] as const);

export function MuteDialog({ problem }: { problem?: ProblemView }): ReactNode {
  // A choice is one of a mute's terms as JSON, or empty for a text.
  const choice = (terms: Terms): string => JSON.stringify(terms);
  const [chosen, choose] = useState(problem ? choice({ problem_id: problem.id }) : "");
  const [text, setText] = useState("");
  const [target, setTarget] = useState("");
  const [sources, scopes] = [useSourceNames(), useNamedScopes()];
  const targets = new Set(useAll("GET /api/targets").map(({ name }) => name));
  const terms: Terms = { ...(chosen ? JSON.parse(chosen) : { text: text.trim() }), target: target || undefined };
  const options = [
    ["", "Everything that names…"] as const,
    ...sources.map((source) => [choice({ source }), `Everything from ${source}`] as const),
    ...scopes.map(({ scope, label }) => [choice({ scope }), `Everything of ${label}`] as const),
    [choice({ scope: "global" }), "Everything"] as const,
  ];
  return (
    <ActionDialog
      title="Mute"
      description="People hear nothing that matches, urgent or not. When it ends they are told what is still open. Programs get everything."
      action="Mute"
      onSubmit={({ seconds }) => api("POST /api/mutes", { body: { ...terms, seconds: Number(seconds) } })}
    >
      <SelectField label="What" value={chosen} options={options} onValueChange={choose}>
        {problem && <option value={choice({ problem_id: problem.id })}>This problem</option>}
      </SelectField>
      {!chosen && (
        <Field
          label="Name"
          hint="A whole word of a title, or of the name of a source, watch or pair, such as srv1."
          name="text"
        >
          <Input required value={text} onChange={(event) => setText(event.target.value)} {...VERBATIM} />
        </Field>
      )}
      <div className="grid grid-cols-2 gap-3">
        <SelectField label="For" name="seconds" defaultValue={7200} options={LENGTHS} />
        <SelectField label="At" value={target} options={[["", "Every target"], ...targets]} onValueChange={setTarget} />
      </div>
      {terms.text !== "" && <Matches terms={choice(terms)} />}
    </ActionDialog>
  );
}

/** `terms` is JSON, so that a change shows by comparing it. */
function Matches({ terms }: { terms: string }): ReactNode {
  const [asked, ask] = useState(terms);
  useAfterPause(terms, ask);
  const { data, error } = useApi("GET /api/mutes/matches", { query: JSON.parse(asked) as Terms });
  const isCurrent = asked === terms && data && !error;
  return (
    <div role="status" className="min-h-16 rounded-lg border bg-sunken px-3 py-2.5">
      {!isCurrent && <p className="text-muted">{error?.errors[0]?.message ?? error?.message ?? "Looking…"}</p>}
      {isCurrent && (
        <>
          <p className="font-medium">
            It matches {data.count === 0 ? "no open problem" : plural(data.count, "open problem")} now.
          </p>
          <ul className="text-muted">
            {data.items.map(({ id, title }) => (
              <li key={id} className="truncate">
                {title}
              </li>
            ))}
            {data.count > data.items.length && <li>and {formatCount(data.count - data.items.length)} more</li>}
          </ul>
        </>
      )}
    </div>
  );
}
