import type { RequestListener } from "node:http";
import type { Logger } from "@/lib/log";
import { PACKAGE_ROOT } from "@/lib/package-root";

/** Starts Next in the background. Ingest and REST neither wait for it nor fail with it. */
export function startPages(dev: boolean, port: number, log: Logger): RequestListener {
  Object.assign(process.env, { NODE_ENV: dev ? "development" : "production", NEXT_TELEMETRY_DISABLED: "1" });
  const handler = import("next").then(async ({ default: next }) => {
    const app = next({ dev, dir: PACKAGE_ROOT, port });
    await app.prepare();
    return app.getRequestHandler();
  });
  handler.catch((err) => log.error({ err }, "the dashboard did not start"));
  return (request, response) => {
    handler
      .then((handle) => handle(request, response))
      .catch((err) => {
        log.error({ err }, "a page failed");
        response.statusCode = 500;
        response.end("The dashboard failed. Tierhook's log has the cause.");
      });
  };
}
