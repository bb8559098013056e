import type { Context } from "@/lib/base/context";
import { scrubFromLogs } from "@/lib/base/log";
import { writeLocalToken } from "./local-token-file";
import { admitToken, generateToken } from "./token-lookup";

/** Lets in whoever can read the data directory, as an admin, until this web process ends. */
export async function issueLocalToken(ctx: Context, url: string): Promise<void> {
  const token = generateToken();
  scrubFromLogs([token]);
  admitToken(ctx, token, "local CLI");
  await writeLocalToken(ctx.settings.TIERHOOK_DATA_DIR, { url, token });
}
