import { EMPTY_CONFIGURATION } from "@/lib/config/configuration";
import { accountScope } from "@/lib/events/scope";
import { startApp } from "@/tests/support/app";

export const DOCUMENTS = "3f7a1c68-2d4e-4f0b-9a11-8c5e6b0d2a94";
export const PHOTOS = "490e6301-dee0-5ba6-85b6-3b96662ef1c5";

export const WORK = { provider: "gdrive", email: "work@example.com" };
export const ACCOUNT = "account:gdrive:work@example.com";
export const ACCOUNT_BLOCK = "/api/accounts/webhooks?provider=gdrive&email=work@example.com";
export const URL = "http://127.0.0.1:9900/hook";

export function target(fields = {}) {
  return { name: "bus", url: URL, events: ["sync.failed"], ...fields };
}

/** One account with the pairs `a` and `b`, unless told otherwise, and these blocks by scope. */
export function configurationOf(blocks, { accounts = [WORK], pairs = [{ uid: "a" }, { uid: "b" }] } = {}) {
  const record = { seq: 0, discovered: false };
  const pair = { label: "", provider: WORK.provider, account_id: WORK.email, local_path: "", remote_folder_id: "" };
  return {
    ...EMPTY_CONFIGURATION,
    blocks: new Map(Object.entries(blocks)),
    accounts: new Map(accounts.map((account) => [accountScope(account), { ...record, ...account }])),
    pairs: new Map(pairs.map((own) => [own.uid, { ...record, ...pair, seen_under: null, ...own }])),
  };
}

/** A server with the same account and pairs. */
export async function startLevels(env = {}) {
  const app = await startApp(env);
  await app.ok("POST", "/api/accounts", WORK);
  for (const uid of ["a", "b"]) await app.ok("POST", "/api/pairs", { uid, provider: "gdrive", account_id: WORK.email });
  return app;
}

export function pathsOf(answer) {
  return answer.body.errors?.map(({ path }) => path);
}
