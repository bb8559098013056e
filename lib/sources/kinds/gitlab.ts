import { plural } from "@/lib/base/counts";
import type { Kind, Reading } from "../kind";
import { matchFault, standardFault } from "../proofs";
import { type Fields, firstLine, inWords, joined, listed, table, tables, text } from "../values";

export const gitlab: Kind = {
  label: "GitLab",
  describes: { type: "`object_kind`", id: "`Idempotency-Key`" },
  setup: [
    {
      sender: "GitLab",
      steps: [
        { text: "In the project's Settings, Webhooks, add one with this URL.", paste: "{address}" },
        { text: "Enter the same Secret token as here, and choose the triggers." },
        { text: "For an address on the LAN, an admin allows it in Settings, Network, Outbound requests." },
      ],
    },
  ],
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
    const said = type.endsWith("push") ? push(fields) : other(type, fields);
    const user = text(fields.user_name) ?? text(table(fields.user).name);
    return [
      {
        ...said,
        type,
        id: header("idempotency-key"),
        title: joined([text(project.path_with_namespace) ?? text(fields.project_name), said.title], ": "),
        message: joined([said.message, user && `By ${user}`]),
        link: said.link ?? text(project.web_url),
      },
    ];
  },
};

function push(fields: Fields): Reading {
  const ref = text(fields.ref)?.replace(/^refs\/(heads|tags)\//, "") ?? "a branch";
  if (/^0+$/.test(text(fields.after) ?? "")) return { title: `${ref} deleted` };
  const commits = tables(fields.commits);
  const count = Number(text(fields.total_commits_count)) || commits.length;
  return {
    title: count > 0 ? `${plural(count, "commit")} pushed to ${ref}` : `${ref} pushed`,
    message: listed(commits, ({ id, message }) => joined([text(id)?.slice(0, 8), firstLine(message)], " ")),
    link: text(commits.at(-1)?.url),
  };
}

/** A job, a release and a deployment have their members at the top. */
function other(type: string, fields: Fields): Reading {
  const subject = table(fields.object_attributes ?? fields);
  const status = text(subject.status) ?? text(subject.build_status);
  const number = text(subject.iid);
  const noted = table(fields.merge_request ?? fields.issue);
  const name = firstLine(subject.title ?? subject.build_name ?? subject.name ?? subject.ref ?? noted.title);
  const failed = tables(fields.builds).filter((build) => build.status === "failed");
  return {
    title: joined([joined([inWords(type), number && `#${number}`, status ?? text(subject.action)], " "), name], ": "),
    message:
      text(subject.note) ??
      text(subject.description) ??
      listed(failed, (build) => `${text(build.name) ?? "A job"} failed`),
    level: status === "failed" ? "problem" : status === "success" ? "good" : undefined,
    link: text(subject.url),
  };
}
