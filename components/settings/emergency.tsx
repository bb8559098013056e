import { OctagonPause } from "lucide-react";
import type { ReactNode } from "react";
import { useStatus } from "@/components/api/use-api";
import { StopDialog } from "@/components/shell/emergency";
import { Button } from "@/components/ui/button";
import { Section } from "@/components/ui/layout";
import { Loaded, Notice } from "@/components/ui/states";

export default function Emergency(): ReactNode {
  const stop = (
    <Button icon={OctagonPause} className="text-bad" dialog={<StopDialog />}>
      Stop sending…
    </Button>
  );
  return (
    <Section
      title="Emergency stop"
      description="What it stops becomes dead letters, which you can replay afterwards."
      className="max-w-3xl"
    >
      <Loaded resource={useStatus()}>
        {({ emergency_stops: { length } }) => (
          <Notice title={length > 0 ? "Each stop in force has a banner above" : "No stop is in force"} action={stop}>
            A stop holds for everything or for one account, whatever the levels below say.
          </Notice>
        )}
      </Loaded>
    </Section>
  );
}
