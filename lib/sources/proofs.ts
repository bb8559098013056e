// The ways in which senders prove that they have a secret. Each gives the fault, or nothing when all is well.
import { createHmac, hash, timingSafeEqual } from "node:crypto";
import type { SourceRequest } from "./kind";

type Fault = string | undefined;

const TOLERANCE_SECONDS = 300;
const BASE64 = /^[A-Za-z0-9+/]{4,}={0,2}$/;

/** In constant time. Hashing first makes the lengths equal. Node reads a header's bytes as Latin-1. */
function same(fromHeader: string, expected: string): boolean {
  return timingSafeEqual(
    hash("sha256", Buffer.from(fromHeader, "latin1"), "buffer"),
    hash("sha256", expected, "buffer"),
  );
}

export function hmac(key: string | Buffer, before: string, body: string | Buffer): Buffer {
  return createHmac("sha256", key).update(before).update(body).digest();
}

/** One of what was `given` has to be one of what is `expected`. `what` names it for the person who mends the sender. */
export function matchFault(what: string, given: string[], expected: string[]): Fault {
  if (!given.some(Boolean)) return `The request has no ${what}. Give the sender this source's secret.`;
  if (given.some((one) => expected.some((other) => same(one, other)))) return undefined;
  return `The ${what} does not match this source's secret.`;
}

export function timeFault(seconds: string, now: number): Fault {
  if (Math.abs(now / 1000 - Number(seconds)) <= TOLERANCE_SECONDS) return undefined;
  return "The signature's time is more than 5 minutes off. Check both clocks.";
}

export function bearerFault({ header }: SourceRequest, secret: string): Fault {
  return matchFault("bearer token", [/^bearer +(.*)/i.exec(header("authorization"))?.[1] ?? ""], [secret]);
}

/** The secret is the password, under any user name, or `user:password`. */
export function basicFault({ header }: SourceRequest, secret: string): Fault {
  const pair = Buffer.from(/^basic +(.*)/i.exec(header("authorization"))?.[1] ?? "", "base64").toString("latin1");
  return matchFault("password", [pair, pair.slice(pair.indexOf(":") + 1)], [secret]);
}

/** Svix sends the same headers under its own name. */
export function standardHeader({ header }: SourceRequest, name: string): string {
  return header(`webhook-${name}`) || header(`svix-${name}`);
}

/** The standard's key is the secret decoded. Some senders sign with its text instead. */
export function standardFault(request: SourceRequest, secret: string): Fault {
  const time = standardHeader(request, "timestamp");
  const encoded = secret.replace(/^whsec_/, "");
  const keys = BASE64.test(encoded) ? [Buffer.from(encoded, "base64"), secret] : [secret];
  const before = `${standardHeader(request, "id")}.${time}.`;
  const expected = keys.map((key) => `v1,${hmac(key, before, request.bytes).toString("base64")}`);
  const given = standardHeader(request, "signature").split(" ");
  return matchFault("Webhook-Signature", given, expected) ?? timeFault(time, request.now);
}
