import { z } from "zod";
import { line } from "@/lib/base/text";
import { open } from "./visibility";

// Looser than `z.email`, since `root@localhost` is an address too. It leaves out all that has a meaning in a header.
const ADDRESS = "[\\w.!#$%&'*+/=?^`{|}~-]+@[A-Za-z\\d][A-Za-z\\d.-]*";
const SENDER = new RegExp(`^(?:(${ADDRESS})|([^<>]*)<(${ADDRESS})>)$`);

const sender = line(320).regex(SENDER, "Give an address in ASCII, as nas@example.com or NAS <nas@example.com>.");
const recipient = line(254).regex(new RegExp(`^${ADDRESS}$`), "Give one address in ASCII, as me@example.com.");

export const emailSchema = z.strictObject({ from: open(sender), to: open(z.array(recipient).min(1).max(50)) });

/** The two parts of a `from`. The name is empty if it has none. */
export function senderOf(from: string): { name: string; address: string } {
  const [, alone, name = "", address = ""] = SENDER.exec(from) ?? [];
  return { name: name.trim().replace(/^"(.*)"$/, "$1"), address: alone ?? address };
}
