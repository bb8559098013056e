import { hash } from "node:crypto";
import { originOf } from "@/lib/base/url";
import type { EffectiveTarget } from "@/lib/config/fields";
import { FORMATS } from "@/lib/payload/formats";
import type { Format } from "@/lib/payload/formats/format";

/** A request's claim on its service's pace. It may go while those before it are at most `aheadMs` ahead of that pace. */
export interface PaceClaim {
  /** Targets with the same key share the pace, in all workers. */
  key: string;
  costMs: number;
  aheadMs: number;
}

/** A target's own rate limit takes the place of its format's pace. */
export function paceOf({ format, rate_limit_per_second }: EffectiveTarget): Format["pace"] {
  return rate_limit_per_second ? undefined : FORMATS[format].pace;
}

/** A sixth of a burst is kept for urgent messages. */
export function claimFor(target: EffectiveTarget, urgent: boolean): PaceClaim | undefined {
  const pace = paceOf(target);
  if (!pace) return undefined;
  const { perSecond, burst = 1 } = pace;
  const allowed = urgent ? burst : Math.max(1, burst - Math.ceil(burst / 6));
  const costMs = 1000 / perSecond;
  // What a service counts by may be a secret, such as a bot's token.
  const key = hash("sha256", JSON.stringify([target.format, originOf(target.url), pace.per?.(target)]));
  return { key, costMs, aheadMs: (allowed - 1) * costMs };
}
