import {
  Activity,
  Antenna,
  ArrowDownToLine,
  GitBranch,
  Layers,
  MailWarning,
  Send,
  Settings,
  Siren,
} from "lucide-react";

export const PAGES = [
  { href: "/", label: "Health", Icon: Activity },
  { href: "/problems", label: "Problems", Icon: Siren },
  { href: "/dead-letters", label: "Dead letters", Icon: MailWarning },
  { href: "/deliveries", label: "Deliveries", Icon: Send },
  { href: "/events", label: "Events", Icon: ArrowDownToLine },
  { href: "/config", label: "Configuration", Icon: Layers },
  { href: "/sources", label: "Sources", Icon: Antenna },
  { href: "/resolver", label: "Resolver", Icon: GitBranch },
  { href: "/settings", label: "Settings", Icon: Settings },
];

/** Each with the least role that sees it. */
export const SETTINGS_TABS = [
  { value: "users", label: "Users", role: "admin" },
  { value: "tokens", label: "Tokens", role: "admin" },
  { value: "account", label: "Your account", role: "viewer" },
  { value: "audit", label: "Audit log", role: "admin" },
  { value: "storage", label: "Backups and disk", role: "admin" },
  { value: "egress", label: "Egress policy", role: "viewer" },
  { value: "emergency", label: "Emergency stop", role: "operator" },
  { value: "catalogue", label: "Event catalogue", role: "viewer" },
  { value: "api", label: "API reference", role: "viewer" },
] as const;
