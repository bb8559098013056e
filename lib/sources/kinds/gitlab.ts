import type { SenderEvent, SourceKind } from "../kind";
import { matchFault, standardFault } from "../proofs";
import { firstLine, firstOf, inWords, joined, listed, type Members, table, tables, text } from "../values";
import { push } from "./github";

export const gitlab: SourceKind = {
  label: "GitLab",
  describes: { type: "`object_kind`", id: "`Idempotency-Key`" },
  setup: {
    GitLab: [
      { text: "In the project's Settings, Webhooks, add one with this URL.", paste: "{address}" },
      { text: "Enter the same Secret token as here, and choose the triggers." },
      { text: "For an address on the LAN, an admin allows it in Settings, Network, Outbound requests." },
    ],
  },
  secret: {
    checks: "`X-Gitlab-Token`, or a signing token's signature",
    fault(request, secret) {
      const fault = matchFault("X-Gitlab-Token", [request.header("x-gitlab-token")], [secret]);
      return fault && request.header("webhook-signature") ? standardFault(request, secret) : fault;
    },
  },
  read({ header }, { fields }) {
    const type = text(fields.object_kind) ?? text(fields.event_name);
    if (!type) return [];
    const project = table(fields.project);
    const place = text(project.path_with_namespace) ?? text(fields.project_name);
    const said = type.endsWith("push") ? push(fields, 8) : other(type, fields);
    const user = text(fields.user_name) ?? text(table(fields.user).name);
    return [
      {
        ...said,
        type,
        id: header("idempotency-key"),
        title: joined([place, said.title], ": "),
        message: joined([said.message, user && `By ${user}`]),
        link: said.link ?? text(project.web_url),
        about: said.about && joined([place, said.about]),
      },
    ];
  },
};

/** A job, a release and a deployment have their members at the top. */
function other(type: string, fields: Members): SenderEvent {
  const subject = table(fields.object_attributes ?? fields);
  const status = text(subject.status) ?? text(subject.build_status);
  const number = text(subject.iid);
  const noted = table(fields.merge_request ?? fields.issue);
  const own = firstOf(subject.title, subject.build_name, subject.name, subject.environment, noted.title);
  const isRun = ["pipeline", "build", "deployment"].includes(type);
  const branch = isRun && type !== "deployment" && text(subject.ref);
  const failed = tables(fields.builds).filter((build) => build.status === "failed" && build.allow_failure !== true);
  const hasFailed = status === "failed" && subject.build_allow_failure !== true;
  const job = text(subject.build_id);
  const project = firstOf(table(fields.project).web_url, table(fields.repository).homepage);
  const what = joined([inWords(type), number && `#${number}`, status ?? text(subject.action)], " ");
  return {
    title: joined([what, joined([firstLine(own), branch], " on ")], ": "),
    message:
      firstOf(subject.note, subject.description, hasFailed && inWords(text(subject.build_failure_reason) ?? "")) ??
      listed(failed, (build) => `${text(build.name) ?? "A job"} failed`),
    level: hasFailed ? "problem" : status === "success" ? "good" : undefined,
    link: firstOf(subject.url, subject.deployable_url) ?? (job && project && `${project}/-/jobs/${job}`),
    // A pipeline's name often holds its commit's title, so its branch alone says which it is.
    about: isRun ? joined([type, type !== "pipeline" && own, branch]) : undefined,
  };
}
