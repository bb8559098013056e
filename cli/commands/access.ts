import { randomBytes } from "node:crypto";
import { Option } from "commander";
import type { User } from "@/lib/access/users";
import { notFound } from "@/lib/base/errors";
import { ROLES } from "@/lib/base/roles";
import { api, findNamed } from "../api";
import { loadSettings, secretFromStdin } from "../environment";
import { localTime, type OutputOptions, showList, showText } from "../output";
import { command, group, listCommand } from "./command";

export const token = group("token", "make and remove API tokens", [
  listCommand("list the tokens", "GET /api/tokens", "No tokens yet.", (token) => ({
    ID: token.id,
    NAME: token.name,
    ROLE: token.role,
    "ENDS IN": token.hint,
    "MADE BY": token.made_by,
    "LAST USED": localTime(token.last_used_at),
  })),

  command("create <name>", "make a token and print it, this once")
    .alias("add")
    .addOption(new Option("--role <role>", "what the token may do").choices(ROLES).makeOptionMandatory())
    .action(async (name, options) => {
      const made = await api.call("POST /api/tokens", { body: { name, role: options.role } });
      // Stdout holds the token alone, for TOKEN=$(tierhook token create …).
      if (!options.json) console.error("Copy the token now. It is not shown again.");
      showText(options, made, made.token);
    }),

  command("remove <name>", "remove a token, by its name or id")
    .alias("revoke")
    .action(async (name, options) => {
      const token = findNamed(await api.list("GET /api/tokens"), "token", name);
      await api.call("DELETE /api/tokens/{id}", { params: { id: token.id } });
      showText(options, token, `Removed the token ${token.name}.`);
    }),
]);

const roles = ROLES.filter((role) => role !== "ingest");
const roleOption = new Option("--role <role>", "what the user may do").choices(roles).makeOptionMandatory();
const passwordOption = new Option("--password-stdin", "read the password from stdin instead of making one");
const revokeOption = new Option("--revoke-tokens", "also revoke every token that they made");
type PasswordOptions = OutputOptions & { passwordStdin?: boolean };

export const user = group("user", "manage who can sign in", [
  listCommand("list the users", "GET /api/users", "No users yet.", (user) => ({
    EMAIL: user.email,
    ROLE: user.role,
    "LAST SIGNED IN": localTime(user.last_sign_in_at),
  })),

  command("add <email>", "add a user, and print their password")
    .alias("create")
    .addOption(roleOption)
    .addOption(passwordOption)
    .addOption(new Option("--sso", "no password: they use single sign-on").conflicts("passwordStdin"))
    .action(async (email, options) => {
      const password = options.sso ? undefined : await newPassword(options);
      const user = await api.call("POST /api/users", { body: { email, role: options.role, password } });
      showWithPassword(options, user, password, `Added ${user.email} as ${user.role}.`);
    }),

  command("update <email>", "change a user's role")
    .addOption(roleOption)
    .addOption(revokeOption)
    .action(async (email, options) => {
      const { id } = await find(email);
      const tokens = await tokensOf(id, options.revokeTokens);
      const body = { role: options.role, revoke_tokens: tokens.revoked };
      const user = await api.call("PATCH /api/users/{id}", { params: { id }, body });
      showText(options, user, `${user.email} is now ${user.role}.`, ...tokens.lines);
    }),

  command("remove <email>", "remove a user")
    .addOption(revokeOption)
    .action(async (email, options) => {
      const user = await find(email);
      const tokens = await tokensOf(user.id, options.revokeTokens);
      const query = { revoke_tokens: tokens.revoked.join() || undefined };
      await api.call("DELETE /api/users/{id}", { params: { id: user.id }, query });
      showText(options, user, `Removed ${user.email}.`, ...tokens.lines);
    }),

  command("reset-password <email>", "give a user a new password; works while the server is down")
    .addOption(passwordOption)
    .action(async (email, options) => {
      const password = await newPassword(options);
      const user = await find(email)
        .then(({ id }) => api.call("PATCH /api/users/{id}", { params: { id }, body: { password } }))
        .catch(async (error) => {
          const settings = loadSettings();
          if (settings.TIERHOOK_URL) throw error;
          return (await import("../on-database")).resetInDatabase(settings, email, password);
        });
      showWithPassword(options, user, password, `${user.email} has a new password, and is signed out everywhere.`);
    }),

  command("requests", "list the single sign-ons that wait for approval").action(async (options) => {
    showList(options, await api.list("GET /api/sign-in-requests"), "Nobody waits.", (request) => ({
      REQUEST: request.id,
      EMAIL: request.email,
      ROLE: request.role,
      SUBJECT: request.subject,
      WHY: request.replaces ? "linked to another" : "not verified",
      ASKED: localTime(request.asked_at),
    }));
  }),

  command("approve <request>", "let that person sign in as the user from now on").action(async (id, options) => {
    await api.call("POST /api/sign-in-requests/{id}/approve", { params: { id } });
    showText(options, { id }, `Approved request ${id}. They can sign in now.`);
  }),

  command("decline <request>", "decline a single sign-on").action(async (id, options) => {
    await api.call("DELETE /api/sign-in-requests/{id}", { params: { id } });
    showText(options, { id }, `Declined request ${id}.`);
  }),

  command("unlink <email>", "unlink a user from single sign-on, and sign them out").action(async (email, options) => {
    const user = await find(email);
    await api.call("DELETE /api/users/{id}/link", { params: { id: user.id } });
    showText(options, { ...user, linked: false }, `${user.email} is unlinked from single sign-on, and signed out.`);
  }),
]);

async function find(email: string): Promise<User> {
  const user = (await api.list("GET /api/users")).items.find((each) => each.email === email.toLowerCase());
  if (!user) throw notFound(`user ${email}`);
  return user;
}

/** Which of the tokens that a user made are to be revoked, and a line on what becomes of each. */
async function tokensOf(id: string, revoke = false): Promise<{ revoked: string[]; lines: string[] }> {
  const theirs = (await api.list("GET /api/tokens")).items.filter(({ user_id }) => user_id === id);
  const fate = revoke ? "is revoked" : "still works. `tierhook token remove` revokes it";
  return {
    revoked: revoke ? theirs.map((token) => token.id) : [],
    lines: theirs.map(({ name, role }) => `Their ${role} token "${name}" ${fate}.`),
  };
}

async function newPassword({ passwordStdin }: PasswordOptions): Promise<string> {
  return passwordStdin ? secretFromStdin() : randomBytes(12).toString("base64url");
}

function showWithPassword(options: PasswordOptions, user: User, password: string | undefined, message: string): void {
  const made = options.passwordStdin ? undefined : password;
  showText(options, { ...user, password: made }, message, ...(made ? [`Password: ${made}`] : []));
}
