import type { ReactNode } from "react";
import { send } from "@/components/api/client";
import { useAction, useApi } from "@/components/api/use-api";
import { useCan } from "@/components/api/user";
import { saveBlock } from "@/components/config/save-block";
import { Code } from "@/components/ui/code";
import { Switch } from "@/components/ui/field";
import { Section } from "@/components/ui/layout";
import { Loaded } from "@/components/ui/states";
import { prepare } from "@/server/api/client/calls";

export default function Egress(): ReactNode {
  return (
    <Section
      title="Egress policy"
      description="Where requests may go. It is checked at each save, and again at each connection."
      className="max-w-3xl"
    >
      <Loaded resource={useApi("GET /api/egress")}>
        {({ allow_private_addresses: allowsPrivate, cidrs, hosts, require_https, proxy, no_proxy }) => (
          <dl className="card divide-y">
            <Rule
              name="Private addresses"
              value={allowsPrivate ? "Allowed" : "Refused"}
              control={<PrivateSwitch isOn={allowsPrivate} />}
            >
              Your LAN, Tailscale and the server itself. While they are refused, a target needs both its own “Allow
              private network” and a range below.
            </Rule>
            <Rule name="Extra ranges" value={cidrs.join(", ") || "None"}>
              Link-local, multicast and reserved addresses are refused unless <Code>TIERHOOK_EGRESS_CIDRS</Code> lists
              them.
            </Rule>
            <Rule name="Hosts" value={hosts.join(", ") || "Any"}>
              Limit them with <Code>TIERHOOK_EGRESS_HOSTS</Code>.
            </Rule>
            <Rule name="Plain http" value={require_https ? "Refused" : "Allowed"}>
              <Code>TIERHOOK_REQUIRE_HTTPS</Code> refuses it.
            </Rule>
            <Rule name="Proxy" value={proxy ?? "None"}>
              With <Code>TIERHOOK_PROXY</Code>, HTTP requests to public addresses go through one. Mail and MQTT never
              do.
            </Rule>
            {proxy && (
              <Rule name="Not through the proxy" value={["Private addresses", ...no_proxy].join(", ")}>
                Add others with <Code>TIERHOOK_NO_PROXY</Code>.
              </Rule>
            )}
            <Rule name="Redirects" value="Never followed">
              A request goes to the target's own address, or nowhere.
            </Rule>
          </dl>
        )}
      </Loaded>
    </Section>
  );
}

interface RuleProps {
  name: string;
  value: string;
  control?: ReactNode;
  children: ReactNode;
}

function Rule({ name, value, control, children }: RuleProps): ReactNode {
  return (
    <div className="grid gap-x-4 gap-y-1 px-4 py-3 md:grid-cols-[11rem_minmax(0,1fr)]">
      <dt className="font-medium">{name}</dt>
      <dd>
        <div className="flex items-center justify-between gap-4 wrap-anywhere">
          {value} {control}
        </div>
        <p className="mt-0.5 max-w-lg text-xs/5 text-faint">{children}</p>
      </dd>
    </div>
  );
}

function PrivateSwitch({ isOn }: { isOn: boolean }): ReactNode {
  const tree = useApi("GET /api/scopes", useCan("admin") ? {} : null).data;
  const change = useAction(async (on: boolean) => {
    const { data: block, etag } = await send(prepare("GET /api/webhooks"));
    const wording = on
      ? { title: "Allow private addresses?", action: "Allow", done: "Private addresses are allowed" }
      : {
          title: "Refuse private addresses?",
          caution: "From now on, deliveries to a private address become dead letters, unless their target is exempt.",
          action: "Refuse",
          done: "Private addresses are refused",
          danger: true,
        };
    await saveBlock({ scope: "global", etag }, { ...block, allow_private_addresses: on }, wording);
  });
  if (!tree) return null;
  if (tree.global.managed) return <span className="text-xs text-faint">Set in the managed file</span>;
  return <Switch aria-label="Allow private addresses" checked={isOn} onCheckedChange={change.run} />;
}
