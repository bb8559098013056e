// REST keeps a block at another route for each level. These choose the route from the scope.
import type { Diff } from "@/lib/config-edit/diff";
import { type AnswerOf, type InputOf, type Prepared, prepare } from "./calls";

function uidOf(pairScope: string): string {
  return pairScope.slice("pair:".length);
}

function accountOf(accountScope: string): { provider: string; email: string } {
  const [, provider = "", ...email] = accountScope.split(":");
  return { provider, email: email.join(":") };
}

export function blockRead(scope: string): Prepared<AnswerOf<"GET /api/webhooks">> {
  if (scope.startsWith("pair:")) return prepare("GET /api/pairs/{uid}/webhooks", { params: { uid: uidOf(scope) } });
  if (scope.startsWith("account:")) return prepare("GET /api/accounts/webhooks", { query: accountOf(scope) });
  return prepare("GET /api/webhooks");
}

export function blockWrite(
  scope: string,
  input: InputOf<"PUT /api/webhooks">,
): Prepared<AnswerOf<"PUT /api/webhooks">> {
  if (scope.startsWith("pair:")) {
    return prepare("PUT /api/pairs/{uid}/webhooks", { ...input, params: { uid: uidOf(scope) } });
  }
  if (scope.startsWith("account:")) {
    return prepare("PUT /api/accounts/webhooks", { ...input, query: { ...input.query, ...accountOf(scope) } });
  }
  return prepare("PUT /api/webhooks", input);
}

/** The answer to a write with `dry_run`, which the route's type cannot tell from that of a real one. */
export function diffOf(answer: AnswerOf<"PUT /api/webhooks"> | Diff): Diff {
  if ("changed" in answer) return answer;
  throw new Error("The server did not answer the dry run with a diff.");
}
