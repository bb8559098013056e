import { randomUUID } from "node:crypto";
import { setTimeout as delay } from "node:timers/promises";
import { z } from "zod";
import { recordAudit } from "@/lib/base/audit";
import type { Context } from "@/lib/base/context";
import { notify } from "@/lib/base/db/notify";
import { TierhookError } from "@/lib/base/errors";
import type { Actor } from "@/lib/base/roles";
import { originOf } from "@/lib/base/url";
import { pairAt, requireScope } from "@/lib/config/configuration";
import type { EffectiveTarget } from "@/lib/config/fields";
import { routeEvent } from "@/lib/config/route-event";
import { isStopped } from "@/lib/config/routing";
import { effectiveAt } from "@/lib/config-edit/blocks";
import { CATEGORIES } from "@/lib/events/delivery";
import { explanationSchema } from "@/lib/events/schemas";
import type { Scope } from "@/lib/events/scope";
import { doubtAbout } from "@/lib/payload/formats";
import { noteTest } from "@/lib/queue/lanes/breaker";
import { currentRouting } from "@/lib/routing/current";
import { explainFailure } from "@/lib/transport/explain-failure";
import { explainPartlyRefused } from "@/lib/transport/failure-words";
import type { TestAnswer, TestRequest } from "./test-request";

export const testResultSchema = z
  .object({
    ok: z.boolean().describe("Whether the receiver took it."),
    status: z.int().nullable(),
    latency_ms: z.int(),
    error: z.string().nullable().describe("A fixed code: the error code, or else the category."),
    category: z.enum(CATEGORIES).nullable(),
    explanation: explanationSchema.nullable(),
    doubt: z
      .string()
      .optional()
      .describe("Why this success does not prove that the event was used, or reached everyone."),
  })
  .meta({ id: "TestResult" });
export type TestResult = z.output<typeof testResultSchema>;

const POLL_MS = 25;
/** For a worker to take the test up, and again for it to write the result. */
const WORKER_PATIENCE_MS = 4000;

/** Tests a target as it is saved, also one that is switched off. The result counts for its health. */
export async function testSavedTarget(ctx: Context, actor: Actor, scope: Scope, name: string): Promise<TestResult> {
  const { configuration, lanes } = await currentRouting(ctx);
  requireScope(configuration, scope);
  const target = effectiveAt(configuration, scope, name);
  if (!target.url && !target.url_env)
    throw new TierhookError("conflict", `The target "${name}" has no url at ${scope}.`);
  const result = await testTarget(ctx, actor, scope, target);
  const lane = lanes.get(target.target_key);
  const error_code = result.error === result.category ? null : result.error;
  if (lane) await noteTest(ctx.db.sql, lane.id, { ...result, error_code });
  return result;
}

/** Has a worker send `webhook.test` once: it is the worker's network, variables and key files that count. */
export async function testTarget(
  ctx: Context,
  actor: Actor,
  scope: Scope,
  target: EffectiveTarget,
): Promise<TestResult> {
  await refuseWhileStopped(ctx, scope);
  const id = randomUUID();
  const request: TestRequest = { scope, target };
  await ctx.db.transaction(async (tx) => {
    if ((await tx.sql("select from workers where lease_until > now()")).length === 0) throw noWorker();
    await tx.prisma.testSend.create({ data: { id, sealedRequest: ctx.keyring.seal(JSON.stringify(request), id) } });
    const after = { scope, origin: originOf(target.url) };
    await recordAudit(tx, actor, { action: "target.test", subject: target.target_key, after });
    await notify(tx.sql, "test");
  });
  try {
    return toResult(await answerTo(ctx, id, target), target);
  } finally {
    await ctx.db.prisma.testSend.deleteMany({ where: { id } });
  }
}

async function refuseWhileStopped(ctx: Context, scope: Scope): Promise<void> {
  const { configuration, stops } = await currentRouting(ctx);
  const pair = pairAt(configuration, scope);
  const subject = { pair: pair?.uid ?? null, account: configuration.accounts.get(scope) ?? null };
  if (isStopped(stops, "webhook.test", routeEvent(configuration, "webhook.test", subject).account)) {
    throw new TierhookError(
      "conflict",
      "An emergency stop is in force, so no test is sent. Lift it, or limit it to data events.",
    );
  }
}

async function answerTo(ctx: Context, id: string, { timeout_seconds }: EffectiveTarget): Promise<TestAnswer> {
  const began = performance.now();
  for (;;) {
    await delay(POLL_MS);
    const row = await ctx.db.prisma.testSend.findUnique({ where: { id }, select: { claimed: true, result: true } });
    if (row?.result) return row.result as unknown as TestAnswer;
    // Twice the time-out, because OAuth2 may fetch a token first.
    const patience = WORKER_PATIENCE_MS + (row?.claimed ? WORKER_PATIENCE_MS + 2 * timeout_seconds * 1000 : 0);
    if (performance.now() - began > patience) throw noWorker();
  }
}

function toResult(answer: TestAnswer, { url }: EffectiveTarget): TestResult {
  const { latency_ms, status, category, error_code, refused } = answer;
  const partly = refused && explainPartlyRefused(refused);
  const doubt = partly ? `${partly.cause} ${partly.next_step}` : doubtAbout(url);
  return {
    ok: !category,
    status: status ?? null,
    latency_ms,
    error: error_code ?? category ?? null,
    category: category ?? null,
    explanation: category ? explainFailure({ category, error_code, status }) : null,
    doubt: category ? undefined : doubt,
  };
}

function noWorker(): TierhookError {
  return new TierhookError("no_worker", "No worker is there to send the test. Start one with `tierhook worker`.");
}
