import type { Sql } from "@/lib/base/db/sql";

/** Its sentences go to viewers and to targets, so they hold no path. */
export interface Trouble {
  state: "failed" | "low" | "full";
  cause: string;
  next_step: string;
}

/** Notes how a subject stands, for the status and for the worker that tells of it. No `trouble` means all is well. */
export async function noteTrouble(sql: Sql, subject: "backup" | "disk", trouble?: Trouble): Promise<void> {
  if (!trouble) {
    await sql("update troubles set state = 'recovered' where subject = :subject and state <> 'recovered'", { subject });
    return;
  }
  await sql(
    `insert into troubles as was (subject, state, cause, next_step) values (:subject, :state, :cause, :next_step)
     on conflict (subject) do update
     set state = :state, cause = :cause, next_step = :next_step,
       since = case was.state when 'recovered' then now() else was.since end
     where (was.state, was.cause) <> (:state, :cause)`,
    { subject, ...trouble },
  );
}
