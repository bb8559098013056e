import { ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import { useApi } from "@/components/api/use-api";
import { ProblemRow, TroubleRow } from "@/components/problems/row";
import { ButtonLink, TextLink } from "@/components/ui/button";
import { Prose } from "@/components/ui/code";
import { formatCount, plural } from "@/lib/base/counts";
import type { Gist } from "@/lib/health/problems/schemas";
import type { Attention, Status } from "@/lib/health/status/schemas";
import { useSteadyOrder } from "./use-steady-order";

const MOST_NOTICES = 4;
const SEE_WHY = { href: "/events", children: "See why" };

/**
 * The kinds of attention that have no banner and no target's row. `link` leads to the page that says more.
 * `problem` begins the type of the events that make a problem of it, whose row then says it instead.
 */
const NOTICES: Partial<Record<Attention["kind"], { link?: typeof SEE_WHY; problem?: string }>> = {
  config_file: {},
  missing_secret: {},
  disk_low: { problem: "tierhook.disk." },
  backup_failed: { problem: "tierhook.backup." },
  refusals: { link: SEE_WHY },
  inbox: { link: SEE_WHY },
  watch_missed: { link: { href: "/sources", children: "See the watches" }, problem: "tierhook.watch." },
};

/** One list of all that is wrong: the open problems, what needs attention, and a fold for those that nobody heard of. */
export function Troubles({ status }: { status: Status }): ReactNode {
  const { data, error } = useApi("GET /api/problems/overview", { live: true });
  const { rows, pointerProps } = useSteadyOrder(data?.for_people.items ?? []);
  if (!data && !error) return null;
  const notices = status.attention.filter(({ kind }) => {
    const problem = NOTICES[kind]?.problem;
    return kind in NOTICES && !(problem && data?.noticed.some((type) => type.startsWith(problem)));
  });
  return (
    <div {...pointerProps} className="has-[>ul:empty]:hidden">
      <ul aria-label="What is wrong" className="card divide-y">
        {rows.map((problem) => (
          <ProblemRow key={problem.id} problem={problem} />
        ))}
        {data && <Rest gist={data.for_people} />}
        {notices.slice(0, MOST_NOTICES).map(({ kind, message, next_step }) => {
          const link = NOTICES[kind]?.link;
          const action = link && <ButtonLink size="sm" className="max-md:h-10" {...link} />;
          return (
            <TroubleRow
              key={message}
              tone="warn"
              title={<span className="line-clamp-2">{message}</span>}
              actions={action}
            >
              <span className={link && "max-md:line-clamp-2"}>
                <Prose text={next_step} />
              </span>
            </TroubleRow>
          );
        })}
        {notices.length > MOST_NOTICES && (
          <li className="px-4 py-2.5 text-muted">
            <Prose text={`And ${formatCount(notices.length - MOST_NOTICES)} more, which \`tierhook status\` lists.`} />
          </li>
        )}
        {data && data.untold.count > 0 && <Untold gist={data.untold} />}
      </ul>
    </div>
  );
}

function Untold({ gist }: { gist: Gist }): ReactNode {
  return (
    <li>
      <details className="group/fold">
        <summary className="flex list-none gap-1 py-2 pr-3 pl-2.5 -outline-offset-2 md:pl-3.5">
          <ChevronRight className="mt-0.75 size-3.5 shrink-0 text-faint group-open/fold:rotate-90" />
          <span className="min-w-0">
            <span className="font-medium">{plural(gist.count, "problem")} that nobody was told of</span>
            <span className="line-clamp-3 text-xs/4.5 text-muted wrap-anywhere group-open/fold:hidden md:line-clamp-1">
              {gist.items.map(({ title, about, event }) => title ?? about ?? event).join(" · ")}
            </span>
          </span>
        </summary>
        <ul className="divide-y border-t">
          {gist.items.map((problem) => (
            <ProblemRow key={problem.id} problem={problem} />
          ))}
          <Rest gist={gist} />
        </ul>
      </details>
    </li>
  );
}

function Rest({ gist: { count, items } }: { gist: Gist }): ReactNode {
  const rest = items.reduce((left, { others }) => left - 1 - others, count);
  if (rest <= 0) return null;
  return (
    <li>
      <TextLink href="/problems" className="block px-4 py-2.5 font-medium">
        And {plural(rest, "more problem")}
      </TextLink>
    </li>
  );
}
