import { allowsPrivateAddresses } from "@/lib/config/configuration";
import { type TestAnswer, type TestRequest, testEvent } from "@/lib/controls/test-request";
import { RenderError, renderRequest } from "@/lib/payload/render";
import { currentRouting } from "@/lib/routing/current";
import type { Services } from "../lane/services";

const CLAIM = `
  with abandoned as (delete from test_sends where created_at < now() - interval '1 hour')
  update test_sends set claimed = true where not claimed and created_at > now() - interval '5 seconds'
  returning id, sealed_request`;
const ANSWER = "update test_sends set result = :answer where id = :id";

/** Takes up the tests that the web process waits for. It does not wait for their receivers. */
export async function sendTests(services: Services): Promise<void> {
  const { db, keyring } = services.ctx;
  for (const { id, sealed_request } of await db.sql<{ id: string; sealed_request: string }>(CLAIM)) {
    sendTest(services, JSON.parse(keyring.open(sealed_request, id)))
      .then((answer) => db.sql(ANSWER, { id, answer }))
      .catch(services.logFailure);
  }
}

async function sendTest(
  { ctx, clock, sender, pathKey }: Services,
  { scope, target }: TestRequest,
): Promise<TestAnswer> {
  const { configuration } = await currentRouting(ctx);
  const now = clock.now();
  const event = testEvent(configuration, scope, now);
  try {
    const request = renderRequest([{ event, attempt: 1 }], target, {
      schemaVersion: target.schema_version,
      now,
      pathKey,
    });
    const allowPrivateAddresses = allowsPrivateAddresses(configuration);
    const options = { id: event.event_id, now, allowPrivateAddresses, isTest: true };
    const { latency_ms, status, ...outcome } = await sender.send(target, request, options);
    if (outcome.delivered) return { latency_ms, status, refused: outcome.refused };
    return { latency_ms, status, category: outcome.category, error_code: outcome.error_code };
  } catch (error) {
    if (!(error instanceof RenderError)) throw error;
    return { latency_ms: 0, category: "render_failed", error_code: error.code };
  }
}
