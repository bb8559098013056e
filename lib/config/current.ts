import type { Context } from "@/lib/context";
import { currentRouting } from "@/lib/routing/current";
import type { Configuration } from "./configuration";

/** The configuration as it is committed now. */
export async function currentConfiguration(ctx: Context): Promise<Configuration> {
  return (await currentRouting(ctx)).configuration;
}
