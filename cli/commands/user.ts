import { randomBytes } from "node:crypto";
import { text } from "node:stream/consumers";
import { type Command, Option } from "commander";
import type { User } from "@/lib/access/users";
import { notFound } from "@/lib/base/errors";
import { type Api, connect } from "../api";
import { loadSettings } from "../environment";
import { localTime, type OutputOptions, say, sayTable, show } from "../output";
import { command, roleOption } from "./options";

interface Options extends OutputOptions {
  passwordStdin?: boolean;
  sso?: boolean;
  revokeTokens?: boolean;
}

export function addUserCommands(program: Command): void {
  // Never an argument: other users of the machine can read those.
  const fromStdin = (): Option => new Option("--password-stdin", "read the password from stdin instead of making one");
  const revoke = (): Option => new Option("--revoke-tokens", "also revoke every token that they made");
  const user = program.command("user").description("manage who can sign in");
  command(user, "list", "list the users").action(list);
  command(user, "add <email>", "add a user, and print their password")
    .alias("create")
    .addOption(roleOption("user"))
    .addOption(fromStdin())
    .addOption(new Option("--sso", "no password: they use single sign-on").conflicts("passwordStdin"))
    .action(add);
  command(user, "update <email>", "change a user's role")
    .addOption(roleOption("user"))
    .addOption(revoke())
    .action(update);
  command(user, "remove <email>", "remove a user").addOption(revoke()).action(remove);
  command(user, "reset-password <email>", "give a user a new password; works while the server is down")
    .addOption(fromStdin())
    .action(reset);
  command(user, "requests", "list the single sign-ons that wait for approval").action(requests);
  command(user, "approve <request>", "let that person sign in as the user from now on").action(approve);
  command(user, "decline <request>", "decline a single sign-on").action(decline);
  command(user, "unlink <email>", "unlink a user from single sign-on, and sign them out").action(unlink);
}

async function list(options: Options): Promise<void> {
  const page = await (await connect()).list("GET /api/users");
  const rows = page.items.map(({ email, role, last_sign_in_at }) => [email, role, localTime(last_sign_in_at)]);
  show(options, page, () => sayTable(["EMAIL", "ROLE", "LAST SIGNED IN"], rows, "No users yet."));
}

async function add(email: string, options: Options & Pick<User, "role">): Promise<void> {
  const password = options.sso ? undefined : await newPassword(options);
  const body = { email, role: options.role, password };
  const user = await (await connect()).call("POST /api/users", { body });
  showWithPassword(options, user, password, `Added ${user.email} as ${user.role}.`);
}

async function update(email: string, options: Options & Pick<User, "role">): Promise<void> {
  const api = await connect();
  const { id } = await find(api, email);
  const tokens = await tokensOf(api, id, options);
  const body = { role: options.role, revoke_tokens: tokens.revoked };
  const user = await api.call("PATCH /api/users/{id}", { params: { id }, body });
  show(options, user, () => say(`${user.email} is now ${user.role}.`, ...tokens.lines));
}

async function remove(email: string, options: Options): Promise<void> {
  const api = await connect();
  const user = await find(api, email);
  const tokens = await tokensOf(api, user.id, options);
  await api.call("DELETE /api/users/{id}", {
    params: { id: user.id },
    query: { revoke_tokens: tokens.revoked.join() || undefined },
  });
  show(options, user, () => say(`Removed ${user.email}.`, ...tokens.lines));
}

/** Which of the tokens that a user made are to be revoked, and a line on what becomes of each. */
async function tokensOf(api: Api, id: string, options: Options): Promise<{ revoked: string[]; lines: string[] }> {
  const theirs = (await api.list("GET /api/tokens")).items.filter(({ user_id }) => user_id === id);
  const fate = options.revokeTokens ? "is revoked" : "still works. `tierhook token remove` revokes it";
  return {
    revoked: options.revokeTokens ? theirs.map((token) => token.id) : [],
    lines: theirs.map(({ name, role }) => `Their ${role} token "${name}" ${fate}.`),
  };
}

async function requests(options: Options): Promise<void> {
  const page = await (await connect()).list("GET /api/sign-in-requests");
  const rows = page.items.map(({ id, email, role, subject, replaces, asked_at }) => {
    return [id, email, role, subject, replaces ? "linked to another" : "not verified", localTime(asked_at)];
  });
  show(options, page, () => sayTable(["REQUEST", "EMAIL", "ROLE", "SUBJECT", "WHY", "ASKED"], rows, "Nobody waits."));
}

async function approve(id: string, options: Options): Promise<void> {
  await (await connect()).call("POST /api/sign-in-requests/{id}/approve", { params: { id } });
  show(options, { id }, () => say(`Approved request ${id}. They can sign in now.`));
}

async function decline(id: string, options: Options): Promise<void> {
  await (await connect()).call("DELETE /api/sign-in-requests/{id}", { params: { id } });
  show(options, { id }, () => say(`Declined request ${id}.`));
}

async function unlink(email: string, options: Options): Promise<void> {
  const api = await connect();
  const user = await find(api, email);
  await api.call("DELETE /api/users/{id}/link", { params: { id: user.id } });
  show(options, { ...user, linked: false }, () =>
    say(`${user.email} is unlinked from single sign-on, and signed out.`),
  );
}

async function reset(email: string, options: Options): Promise<void> {
  const password = await newPassword(options);
  const settings = loadSettings();
  const viaServer = async (): Promise<User> => {
    const api = await connect(settings);
    const { id } = await find(api, email);
    return api.call("PATCH /api/users/{id}", { params: { id }, body: { password } });
  };
  const user = await viaServer().catch(async (error) => {
    if (settings.TIERHOOK_URL) throw error;
    return (await import("../reset-password")).resetInDatabase(settings, email, password);
  });
  showWithPassword(options, user, password, `${user.email} has a new password, and is signed out everywhere.`);
}

async function newPassword({ passwordStdin }: Options): Promise<string> {
  return passwordStdin ? (await text(process.stdin)).replace(/\r?\n$/, "") : randomBytes(12).toString("base64url");
}

function showWithPassword(options: Options, user: User, password: string | undefined, message: string): void {
  const made = options.passwordStdin ? undefined : password;
  show(options, { ...user, password: made }, () => say(message, ...(made ? [`Password: ${made}`] : [])));
}

async function find(api: Api, email: string): Promise<User> {
  const user = (await api.list("GET /api/users")).items.find((each) => each.email === email.toLowerCase());
  if (!user) throw notFound(`user ${email}`);
  return user;
}
