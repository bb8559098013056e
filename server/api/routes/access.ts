import { auditEntrySchema, auditQuery, listAudit } from "@/lib/access/audit/list";
import { completeSetup, setupSchema } from "@/lib/access/bootstrap";
import * as signOns from "@/lib/access/single-sign-on";
import * as tokens from "@/lib/access/tokens";
import * as users from "@/lib/access/users";
import { pageOf, pageQuery } from "@/lib/base/paging";
import { route } from "../route";

export const accessRoutes = [
  route("POST /api/setup", {
    role: "open",
    summary: "Create the first admin, with the set-up link's token",
    body: setupSchema,
    status: 201,
    result: users.userSchema,
    handle: ({ ctx, body }) => completeSetup(ctx, body),
  }),
  route("GET /api/me", {
    role: "viewer",
    summary: "Say who is asking",
    result: users.meSchema,
    handle: ({ ctx, actor }) => users.describeActor(ctx, actor),
  }),
  route("PUT /api/me/password", {
    role: "viewer",
    summary: "Change your own password, and end your other sessions",
    body: users.passwordChangeSchema,
    handle: ({ ctx, actor, body }) => users.changeOwnPassword(ctx, actor, body),
  }),
  route("GET /api/users", {
    role: "admin",
    summary: "List the users",
    query: pageQuery,
    result: pageOf(users.userSchema),
    handle: ({ ctx, query }) => users.listUsers(ctx, query),
  }),
  route("POST /api/users", {
    role: "admin",
    summary: "Add a user",
    body: users.newUserSchema,
    status: 201,
    result: users.userSchema,
    handle: ({ ctx, actor, body }) => users.createUser(ctx, actor, body),
  }),
  route("PATCH /api/users/{id}", {
    role: "admin",
    summary: "Change a user's role or password",
    body: users.userChangeSchema,
    result: users.userSchema,
    handle: ({ ctx, actor, params, body }) => users.updateUser(ctx, actor, params.id, body),
  }),
  route("DELETE /api/users/{id}", {
    role: "admin",
    summary: "Remove a user",
    description: "The tokens that they made go on working, unless `revoke_tokens` names them.",
    query: users.userRemovalSchema,
    handle: ({ ctx, actor, params, query }) => users.removeUser(ctx, actor, params.id, query),
  }),
  route("DELETE /api/users/{id}/link", {
    role: "admin",
    summary: "Unlink a user from their identity at the OIDC provider, and sign them out",
    handle: ({ ctx, actor, params }) => signOns.unlinkUser(ctx, actor, params.id),
  }),
  route("GET /api/sign-in-requests", {
    role: "admin",
    summary: "List the single sign-ons that wait for approval",
    query: pageQuery,
    result: pageOf(signOns.signInRequestSchema),
    handle: ({ ctx, query }) => signOns.listSignInRequests(ctx, query),
  }),
  route("POST /api/sign-in-requests/{id}/approve", {
    role: "admin",
    summary: "Let this person sign in as the user from now on",
    handle: ({ ctx, actor, params }) => signOns.approveSignIn(ctx, actor, params.id),
  }),
  route("DELETE /api/sign-in-requests/{id}", {
    role: "admin",
    summary: "Decline a single sign-on",
    handle: ({ ctx, actor, params }) => signOns.declineSignIn(ctx, actor, params.id),
  }),
  route("GET /api/tokens", {
    role: "admin",
    summary: "List the API tokens",
    query: pageQuery,
    result: pageOf(tokens.tokenSchema),
    handle: ({ ctx, query }) => tokens.listTokens(ctx, query),
  }),
  route("POST /api/tokens", {
    role: "admin",
    summary: "Make an API token, which is shown this once",
    body: tokens.tokenRequestSchema,
    status: 201,
    result: tokens.newTokenSchema,
    handle: ({ ctx, actor, body }) => tokens.createToken(ctx, actor, body),
  }),
  route("DELETE /api/tokens/{id}", {
    role: "admin",
    summary: "Delete an API token",
    handle: ({ ctx, actor, params }) => tokens.removeToken(ctx, actor, params.id),
  }),
  route("GET /api/audit", {
    role: "admin",
    summary: "Read the audit log",
    query: auditQuery,
    result: pageOf(auditEntrySchema),
    handle: ({ ctx, query }) => listAudit(ctx, query),
  }),
];
