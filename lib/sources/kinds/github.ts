import { plural } from "@/lib/base/counts";
import { isTable } from "@/lib/base/text";
import type { SenderEvent, SourceKind } from "../kind";
import { hmac, matchFault } from "../proofs";
import { firstLine, firstOf, inWords, joined, listed, type Members, table, tables, text } from "../values";

/** Where an event has what it is about, if that is not under the event's own name. The most particular first. */
const SUBJECTS = ["pull_request", "issue", "discussion", "alert", "forkee", "team", "key", "rule"];
/** The members that may name it, likewise. */
const NAMES = ["secret_type_display_name", "affected_package_name", "title", "name", "summary", "tag_name", "login"];
const FAILURES = ["failure", "timed_out", "startup_failure", "error", "errored"];
const SUCCESSES = ["success", "built"];
/** What is done to a security alert. Any other action leaves it as it is. */
const RAISED = /^(created?|reopen|auto_reopened|reintroduced|appeared)/;
const SETTLED = /^(fixed|resolve|dismiss|auto_dismissed|closed)/;

export const github: SourceKind = {
  label: "GitHub, Gitea or Forgejo",
  describes: { type: "`X-GitHub-Event`, and `.action`", id: "`X-GitHub-Delivery`" },
  setup: {
    GitHub: [
      {
        text: "In the repository's Settings, Webhooks, add one with this Payload URL. GitHub must be able to reach it.",
        paste: "{address}",
      },
      { text: "Enter the same Secret as here, and choose the events." },
    ],
    "Gitea or Forgejo": [
      {
        text: "In the repository's Settings, Webhooks, add one of the type Gitea or Forgejo with this Target URL.",
        paste: "{address}",
      },
      { text: "Enter the same Secret as here, and choose the events." },
      {
        text: "To let it call an address on the LAN, put this in its app.ini.",
        paste: "[webhook]\nALLOWED_HOST_LIST = external,private",
      },
    ],
  },
  secret: {
    checks: "`X-Hub-Signature-256`",
    fault({ header, bytes }, secret, { carried }) {
      // Of a form, GitHub signs the whole, and Gitea the JSON in it.
      const signed = carried ? [bytes, carried] : [bytes];
      const expected = signed.map((body) => `sha256=${hmac(secret, "", body).toString("hex")}`);
      return matchFault("X-Hub-Signature-256", [header("x-hub-signature-256")], expected);
    },
  },
  read({ header }, { fields }) {
    const [event, id] = [header("x-github-event"), header("x-github-delivery")];
    if (!event) return [];
    // Forgejo has a run's repository and user inside the run.
    const run = table(fields.run);
    const repository = table(fields.repository ?? run.repository);
    const owner = table(fields.organization ?? table(fields.installation).account);
    const user = table(fields.sender ?? fields.pusher ?? run.trigger_user);
    const place = text(repository.full_name) ?? text(owner.login);
    const sender = text(user.login) ?? text(user.name);
    const said = event === "push" ? push(fields) : (runOf(event, fields) ?? other(event, fields));
    return [
      {
        ...said,
        type: joined([event, text(fields.action)], "."),
        id,
        title: joined([place, said.title], ": "),
        message: joined([said.message, sender && `By ${sender}`]),
        link: said.link ?? text(repository.html_url) ?? text(owner.html_url) ?? text(user.html_url),
        about: said.about && joined([place, said.about]),
      },
    ];
  },
};

/** GitLab sends the same, but has another name for the count, no comparison, and only zeros to mark a deletion. */
export function push(fields: Members, hashLength = 7): SenderEvent {
  const ref = text(fields.ref)?.replace(/^refs\/(heads|tags)\//, "") ?? "a branch";
  if (fields.deleted === true || /^0+$/.test(text(fields.after) ?? "")) return { title: `${ref} deleted` };
  const commits = tables(fields.commits);
  const count = Math.max(commits.length, Number(firstOf(fields.total_commits, fields.total_commits_count)) || 0);
  const pushed = fields.forced === true ? "force-pushed" : "pushed";
  return {
    title: count > 0 ? `${plural(count, "commit")} ${pushed} to ${ref}` : `${ref} ${pushed}`,
    message: listed(commits, ({ id, message }) => joined([text(id)?.slice(0, hashLength), firstLine(message)], " ")),
    link: firstOf(fields.compare, fields.compare_url, commits.at(-1)?.url),
  };
}

/** Something that fails or succeeds, again and again: a workflow, a job, a check, a deployment. */
function runOf(event: string, fields: Members): SenderEvent | undefined {
  const what = event.startsWith("action_run") ? "run" : event === "page_build" ? "build" : event;
  if (!/^(run|build|status|deployment_status|(workflow|check)_(run|job|suite))$/.test(what)) return undefined;
  const run = what === "status" ? fields : table(fields[what]);
  const outcome = firstOf(run.conclusion, run.state, run.status, fields.action) ?? "";
  const own = firstOf(run.context, run.environment, run.name, table(fields.workflow).name, run.workflow_id);
  const name = joined([text(run.workflow_name), own ?? text(table(run.app).name)], " / ");
  const [head = {}] = tables(run.branches);
  const branch = firstOf(run.head_branch, run.prettyref, table(run.check_suite).head_branch, head.name);
  const failedSteps = tables(run.steps).filter(({ conclusion }) => conclusion === "failure");
  const [commit, repository] = [text(run.head_sha), text(table(fields.repository).html_url)];
  // A run's name may be its own, and a fork's branch may have the name of one here.
  const workflow = what === "workflow_run" ? firstOf(run.workflow_id, run.path, name) : name;
  return {
    title: joined(
      [`${what === "run" ? "workflow run" : inWords(event)} ${inWords(outcome)}`, joined([name, branch], " on ")],
      ": ",
    ),
    message: joined([
      listed(failedSteps, (step) => `${text(step.name) ?? "A step"} failed`),
      firstOf(table(run.error).message, table(run.output).title, run.description, run.display_title, run.title) ??
        firstLine(table(run.head_commit).message),
    ]),
    level: FAILURES.includes(outcome) ? "problem" : SUCCESSES.includes(outcome) ? "good" : undefined,
    link:
      firstOf(run.html_url, run.log_url, run.target_url) ??
      (repository && commit && `${repository}/commit/${commit}/checks`),
    about: joined([what, workflow, branch, text(table(run.head_repository).full_name)]),
  };
}

function other(event: string, fields: Members): SenderEvent {
  const subject = table([event, ...SUBJECTS].map((name) => fields[name]).find(isTable));
  const remark = table(fields.comment ?? fields.review);
  const action = fields.action === "closed" && subject.merged === true ? "merged" : (text(fields.action) ?? "");
  const number = text(subject.number);
  const finding = table(subject.security_advisory ?? subject.rule);
  const names = NAMES.map((member) => subject[member]);
  const name = firstOf(finding.summary, finding.description, ...names, subject.environment, fields.ref);
  const what = [
    inWords(event === "issues" ? "issue" : event),
    number && `#${number}`,
    action !== "reviewed" && inWords(text(remark.state) ?? action),
  ];
  const said = {
    title: joined([joined(what, " "), firstLine(name)], ": "),
    // A review without words must not borrow the pull request's. Gitea calls a review's text `content`.
    message: isTable(fields.comment ?? fields.review)
      ? firstOf(remark.body, remark.content)
      : firstOf(subject.body, fields.zen),
    link: firstOf(remark.html_url, subject.html_url),
  };
  if (!event.endsWith("_alert")) return said;
  const level = RAISED.test(action) ? "problem" : SETTLED.test(action) ? "good" : undefined;
  return { ...said, level, about: joined([event, number ?? text(subject.id)]) };
}
