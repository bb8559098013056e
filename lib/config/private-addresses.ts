import type { Configuration } from "./configuration";

export function allowsPrivateAddresses({ blocks }: Configuration): boolean {
  return blocks.get("global")?.allow_private_addresses ?? true;
}
