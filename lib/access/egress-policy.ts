import { z } from "zod";
import type { Context } from "@/lib/base/context";
import { allowsPrivateAddresses } from "@/lib/config/configuration";
import { currentRouting } from "@/lib/routing/current";

export const egressPolicySchema = z.object({
  allow_private_addresses: z.boolean().describe("From the global block."),
  cidrs: z.array(z.string()).describe("`TIERHOOK_EGRESS_CIDRS`: ranges that are allowed although they would not be."),
  hosts: z.array(z.string()).describe("`TIERHOOK_EGRESS_HOSTS`. Empty means any host."),
  require_https: z.boolean().describe("`TIERHOOK_REQUIRE_HTTPS`."),
  proxy: z.string().nullable().describe("`TIERHOOK_PROXY`, without its user and password."),
  no_proxy: z.array(z.string()).describe("`TIERHOOK_NO_PROXY`."),
});
export type EgressPolicy = z.output<typeof egressPolicySchema>;

/** By this process's settings. A worker on another machine reads its own. */
export async function readEgressPolicy(ctx: Context): Promise<EgressPolicy> {
  const { configuration } = await currentRouting(ctx);
  return {
    allow_private_addresses: allowsPrivateAddresses(configuration),
    cidrs: ctx.settings.TIERHOOK_EGRESS_CIDRS,
    hosts: ctx.settings.TIERHOOK_EGRESS_HOSTS,
    require_https: ctx.settings.TIERHOOK_REQUIRE_HTTPS,
    proxy: ctx.settings.TIERHOOK_PROXY ? new URL(ctx.settings.TIERHOOK_PROXY).origin : null,
    no_proxy: ctx.settings.TIERHOOK_NO_PROXY,
  };
}
