import { z } from "zod";
import { type Tagged, type WriteOptions, writeQuery } from "@/lib/config-edit/change";

export const accountQuery = z.object({ provider: z.string().max(256), email: z.string().min(1).max(512) });

export const pairParams = z.object({ uid: z.string().max(512) });

export const dependantsQuery = writeQuery.pick({ remove_dependants: true });

export function writeOptions(query: WriteOptions, headers: Headers): WriteOptions {
  const reachedAt = headers.get("x-forwarded-host") ?? headers.get("host");
  return { ...query, ifMatch: headers.get("if-match"), reachedAt };
}

export function withEtag<Result>(responseHeaders: Headers, { result, etag }: Tagged<Result>): Result {
  if (etag) responseHeaders.set("etag", etag);
  return result;
}
