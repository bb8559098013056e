import { type Context, perContext } from "@/lib/context";
import { type Configuration, loadConfiguration } from "./configuration";

const cacheOf = perContext((): { configuration?: Configuration } => ({}));

/** The configuration as it is committed now. It is loaded again only when its version has moved. */
export async function currentConfiguration(ctx: Context): Promise<Configuration> {
  const cache = cacheOf(ctx);
  const [row] = await ctx.db.sql<{ version: number }>("select config_version as version from installation");
  if (cache.configuration && cache.configuration.version === row?.version) return cache.configuration;
  cache.configuration = await loadConfiguration(ctx.db, ctx.keyring);
  return cache.configuration;
}
