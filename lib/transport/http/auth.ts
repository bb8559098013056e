import type { Auth } from "@/lib/config/fields";
import { fromSecret } from "../secrets";
import { basicAuthorization, secretInHeader } from "./headers";
import { prepareJwt } from "./jwt";

/** Gives the header that proves who sends, as its name and value. */
export type Authenticate = (id: string, now: number) => string[] | Promise<string[]>;

/** Every mode that needs no request of its own. */
export function prepareAuth(auth: Exclude<Auth, { mode: "none" | "oauth2" }>, dataDir: string): Authenticate {
  switch (auth.mode) {
    case "basic":
      return fromSecret({ value: auth.password, env: auth.password_env }, (password) => [
        "Authorization",
        basicAuthorization(`${auth.username}:${password}`),
      ]);
    case "bearer":
      return fromSecret({ value: auth.token, env: auth.token_env }, (token) => [
        "Authorization",
        `Bearer ${secretInHeader(token)}`,
      ]);
    case "custom":
      return fromSecret({ value: auth.value, env: auth.value_env }, (value) => [auth.header, secretInHeader(value)]);
    case "jwt": {
      const makeToken = prepareJwt(auth, dataDir);
      return async (id, now) => ["Authorization", `Bearer ${await makeToken(id, now)}`];
    }
  }
}
