import { plural } from "@/lib/base/counts";
import type { ItemOf } from "@/server/api/client/pages";
import { api } from "../api";
import { EXIT } from "../failure";
import { localTime, type Row, say, sayRows, show, showList, showText } from "../output";
import { command, groupWithDefault, limitOption, scopeOption, seconds } from "./command";

type Problem = ItemOf<"GET /api/problems">;

export const problems = groupWithDefault("problems", "see what is broken now, and acknowledge or close it", [
  command("list", `list them; exits ${EXIT.attention} while one is unacknowledged`)
    .option("--closed", "list the closed ones")
    .option("--sender <name>", "only those of one source, or of the types that begin with this word")
    .addOption(limitOption)
    .action(async ({ closed, sender, limit, ...options }) => {
      const state = closed ? "closed" : "open";
      const page = await api.list("GET /api/problems", { state, sender }, limit);
      showList(options, page, `No problem is ${state}.`, problemRow);
      if (closed) return;
      // One that is past the limit counts too.
      const { items } = page.next_cursor ? await api.list("GET /api/problems", { sender }) : page;
      if (items.some(({ acknowledged_at }) => !acknowledged_at)) process.exitCode = EXIT.attention;
    }),

  command("ack <id>", "say that you know, which stops its reminders").action(async (id, options) => {
    const problem = await api.call("POST /api/problems/{id}/acknowledge", { params: { id } });
    showText(options, problem, `Acknowledged: ${problem.title}`);
  }),

  command("close <id>", "close one by hand, which tells nobody").action(async (id, options) => {
    const problem = await api.call("POST /api/problems/{id}/close", { params: { id } });
    showText(options, problem, `Closed: ${problem.title}`);
  }),
]);

export const mute = groupWithDefault("mute", "for a time, tell people nothing that matches: mute srv1 --for 2h", [
  command("add [text]", "mute what has this word in its title, source, watch or pair")
    .requiredOption("--for <time>", "such as 30m, 2h or 7d", withUnit)
    .option("--problem <id>", "only one problem")
    .option("--source <name>", "only what comes from one source")
    .addOption(scopeOption("only one account:<provider>:<email> or pair:<uid>; global is everything"))
    .option("--target <name>", "only at one target")
    .option("--dry-run", "only list the open problems that it would match")
    .action(async (text, { problem, source, scope, target, dryRun, ...options }) => {
      const terms = { text, problem_id: problem, source, scope, target };
      const matches = await api.call("GET /api/mutes/matches", { query: terms });
      const made = !dryRun && (await api.call("POST /api/mutes", { body: { ...terms, seconds: options.for } }));
      show(options, made || matches, () => {
        if (made) say(`Muted ${made.covers} until ${localTime(made.until)}. To end it: tierhook mute lift ${made.id}`);
        if (matches.count > 0) say(`It matches ${plural(matches.count, "open problem")}:`);
        sayRows(matches.items.map(problemRow), "It matches no problem that is open now.");
      });
    }),

  command("list", "list the mutes that last now").action(async (options) => {
    showList(options, await api.call("GET /api/mutes"), "Nothing is muted.", (mute) => ({
      ID: mute.id,
      UNTIL: localTime(mute.until),
      BY: mute.created_by,
      MUTES: mute.covers,
    }));
  }),

  command("lift <id>", "end a mute, so that what is still open is told").action(async (id, options) => {
    await api.call("DELETE /api/mutes/{id}", { params: { id } });
    showText(options, { id }, `Lifted mute ${id}.`);
  }),
]);

function problemRow(problem: Problem): Row {
  return {
    ID: problem.id,
    LEVEL: problem.level,
    STATE: stateOf(problem),
    SINCE: localTime(problem.opened_at),
    REPORTS: problem.count,
    TOLD: problem.told.join(", ") || "nobody",
    ABOUT: problem.about,
    WHAT: problem.title ?? problem.event,
  };
}

function stateOf({ closed_at, muted_until, acknowledged_at }: Problem): string {
  if (closed_at) return `closed ${localTime(closed_at)}`;
  return [acknowledged_at && "acknowledged", muted_until && "muted"].filter(Boolean).join(", ") || "open";
}

/** A bare 2 is far more likely meant as hours than as seconds. */
function withUnit(text: string): number {
  return seconds(/\d$/.test(text) ? "" : text);
}
