import type { Transport } from "../transport";
import { problems } from "./check";
import { explain } from "./outcome";
import { preview } from "./preview";
import { open } from "./session";

export const http: Transport = {
  problems,
  otherUrls: ({ auth }) => ({ ...(auth.mode === "oauth2" && { "auth.token_url": auth.token_url }) }),
  preview,
  explain,
  open,
};
