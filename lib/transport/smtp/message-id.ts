import { senderOf } from "@/lib/config/email";
import type { EffectiveTarget } from "@/lib/config/fields";
import type { RenderedRequest } from "@/lib/payload/render";

/** Spam filters expect the sender's domain in it. */
export function messageIdOf({ email }: EffectiveTarget, { mail }: RenderedRequest): string {
  return `<${mail?.id}@${senderOf(email?.from ?? "").address.split("@")[1]}>`;
}
