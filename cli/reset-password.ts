import { resetPassword, type User } from "@/lib/access/users";
import { createLogger } from "@/lib/base/log";
import type { Settings } from "@/lib/base/settings";
import { withDatabase } from "@/lib/install/postgres/start";
import { openContext } from "./processes/open-context";

export function resetInDatabase(settings: Settings, email: string, password: string): Promise<User> {
  return withDatabase(settings, async () => {
    const ctx = await openContext(settings, createLogger("silent", "cli"));
    return resetPassword(ctx, email, password).finally(() => ctx.db.close());
  });
}
