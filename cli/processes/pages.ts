import type { RequestListener } from "node:http";
import { format } from "node:util";
import type { Logger } from "@/lib/base/log";
import { PACKAGE_ROOT } from "@/lib/install/package-root";

/** Next starts with the first request for a page. Ingest and REST neither wait for it nor fail with it. */
export function startPages(dev: boolean, port: number, log: Logger): RequestListener {
  Object.assign(process.env, { NODE_ENV: dev ? "development" : "production", NEXT_TELEMETRY_DISABLED: "1" });
  if (!dev) logConsole(log);
  async function start(): Promise<RequestListener> {
    const { default: next } = await import("next");
    const app = next({ dev, dir: PACKAGE_ROOT, port });
    await app.prepare();
    return app.getRequestHandler();
  }
  let handler: Promise<RequestListener> | undefined;
  return (request, response) => {
    handler ??= start();
    handler
      .then((handle) => handle(request, response))
      .catch((err) => {
        log.error({ err }, "a page failed");
        response.statusCode = 500;
        response.end("The dashboard failed. Tierhook's log has the cause.");
      });
  };
}

/** Next writes to the console, which would break the log's format and bypass its scrubbing of secrets. */
function logConsole(log: Logger): void {
  const at =
    (level: "debug" | "warn" | "error") =>
    (...parts: unknown[]): void => {
      const err = parts.find((part) => part instanceof Error);
      log[level]({ err }, format(...parts.filter((part) => !(part instanceof Error))));
    };
  Object.assign(console, { log: at("debug"), info: at("debug"), warn: at("warn"), error: at("error") });
}
