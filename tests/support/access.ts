import { encode } from "next-auth/jwt";
import { signInWithPassword } from "@/lib/access/sign-in";
import { cookieName, sessionSecret } from "@/server/sign-in";

export const PASSWORD = "correct horse battery";

export function addUser(app, email, role = "admin") {
  return app.ok("POST", "/api/users", { email, role, password: PASSWORD });
}

export async function addToken(app, role) {
  return (await app.ok("POST", "/api/tokens", { name: `${role} token`, role })).token;
}

/** Options for `app.call` that send the cookie which next-auth would have set. */
export async function signedIn({ ctx }, email, password = PASSWORD) {
  const { sessionId } = await signInWithPassword(ctx, { email, password, address: "127.0.0.1" });
  const value = await encode({ token: { sub: sessionId }, secret: sessionSecret(ctx) });
  return { token: null, headers: { cookie: `${cookieName(ctx, "session", false)}=${value}` } };
}
