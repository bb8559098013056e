// Looser than `z.email`, since `root@localhost` is an address too. It leaves out all that has a meaning in a header.
const ADDRESS = "[\\w.!#$%&'*+/=?^`{|}~-]+@[A-Za-z\\d][A-Za-z\\d.-]*";
export const RECIPIENT = new RegExp(`^${ADDRESS}$`);
export const SENDER = new RegExp(`^(?:(${ADDRESS})|([^<>]*)<(${ADDRESS})>)$`);

/** The two parts of a `from`. The name is empty if it has none. */
export function senderOf(from: string): { name: string; address: string } {
  const [, alone, name = "", address = ""] = SENDER.exec(from) ?? [];
  return { name: name.trim().replace(/^"(.*)"$/, "$1"), address: alone ?? address };
}
