import { plural } from "@/lib/base/counts";
import type { Kind, Reading } from "../kind";
import { hmac, matchFault } from "../proofs";
import { type Fields, firstLine, inWords, joined, listed, table, tables, text, usualWords } from "../values";

/** What an event can be about, the most particular first. */
const SUBJECTS = [
  "pull_request",
  "issue",
  "discussion",
  "release",
  "workflow_run",
  "workflow_job",
  "check_run",
  "alert",
];
const FAILURES = ["failure", "timed_out", "startup_failure", "error"];

export const github: Kind = {
  label: "GitHub, Gitea or Forgejo",
  describes: { type: "`X-GitHub-Event`, and `.action`", id: "`X-GitHub-Delivery`" },
  setup: [
    {
      sender: "GitHub",
      steps: [
        {
          text: "In the repository's Settings, Webhooks, add one with this Payload URL. GitHub must be able to reach it.",
          paste: "{address}",
        },
        { text: "Enter the same Secret as here, and choose the events." },
      ],
    },
    {
      sender: "Gitea or Forgejo",
      steps: [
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
  ],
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
    const repository = table(fields.repository);
    const type = joined([event, text(fields.action)], ".");
    const place = text(repository.full_name) ?? text(table(fields.organization).login);
    if (!place) return [{ type, id, ...usualWords(fields) }];
    const said = event === "push" ? push(fields) : other(event, fields);
    const sender = text(table(fields.sender).login) ?? text(table(fields.pusher).name);
    const message = joined([said.message, sender && `By ${sender}`]);
    return [
      { ...said, type, id, title: `${place}: ${said.title}`, message, link: said.link ?? text(repository.html_url) },
    ];
  },
};

function push(fields: Fields): Reading {
  const ref = text(fields.ref)?.replace(/^refs\/(heads|tags)\//, "") ?? "a branch";
  if (fields.deleted === true) return { title: `${ref} deleted` };
  const commits = tables(fields.commits);
  const count = Math.max(commits.length, Number(text(fields.total_commits)) || 0);
  const pushed = fields.forced === true ? "force-pushed" : "pushed";
  return {
    title: count > 0 ? `${plural(count, "commit")} ${pushed} to ${ref}` : `${ref} ${pushed}`,
    message: listed(commits, ({ id, message }) => joined([text(id)?.slice(0, 7), firstLine(message)], " ")),
    link: text(fields.compare) ?? text(fields.compare_url),
  };
}

function other(event: string, fields: Fields): Reading {
  const subject = table(SUBJECTS.map((name) => fields[name]).find(Boolean));
  const remark = table(fields.comment ?? fields.review);
  const outcome = text(subject.conclusion) ?? text(fields.state);
  const action = fields.action === "closed" && subject.merged === true ? "merged" : text(fields.action);
  const number = text(subject.number);
  const name = firstLine(subject.title ?? subject.name) ?? text(subject.tag_name) ?? text(fields.ref);
  const what = [
    inWords(event === "issues" ? "issue" : event),
    number && `#${number}`,
    inWords(outcome ?? action ?? ""),
  ];
  const failed = FAILURES.includes(outcome ?? "") || (event.endsWith("_alert") && action === "created");
  return {
    title: joined([joined(what, " "), name], ": "),
    message: text(remark.body) ?? text(subject.body) ?? text(subject.display_title) ?? text(fields.zen),
    level: failed ? "problem" : outcome === "success" ? "good" : undefined,
    link: text(remark.html_url) ?? text(subject.html_url),
  };
}
