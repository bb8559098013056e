import { Activity, Antenna, ArrowDownToLine, GitBranch, Layers, MailWarning, Send, Settings } from "lucide-react";

export const PAGES = [
  { href: "/", label: "Health", Icon: Activity },
  { href: "/dead-letters", label: "Dead letters", Icon: MailWarning },
  { href: "/deliveries", label: "Deliveries", Icon: Send },
  { href: "/events", label: "Events", Icon: ArrowDownToLine },
  { href: "/config", label: "Configuration", Icon: Layers },
  { href: "/sources", label: "Sources", Icon: Antenna },
  { href: "/resolver", label: "Resolver", Icon: GitBranch },
  { href: "/settings", label: "Settings", Icon: Settings },
];
