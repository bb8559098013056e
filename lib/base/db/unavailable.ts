import { TierhookError } from "../errors";

/** SQLSTATE classes for a lost connection, exhausted resources, a shutdown and an I/O error; a read-only server. */
const SQL_STATE = /^(08|53|57P|58|25006)/;
const SYSTEM_CODE = /^(ECONN|EPIPE|ETIMEDOUT|EHOSTUNREACH|ENETUNREACH|ENOTFOUND|EAI_AGAIN)/;
const PRISMA_CODE = /^(P100[1-8]|P1017|P2024|P2028|P2037)$/;
/** node-postgres gives these no code. */
const DRIVER_MESSAGE =
  /Connection terminated|timeout exceeded when trying to connect|timeout expired|not queryable|Query read timeout|connect ENOENT/;
/** What a new connection hears on a full disk, under the code of an internal error. */
const NO_ROOM_MESSAGE = /could not write init file/;

/** Whether an error means that the database is away or full, so that the same request can succeed later. */
export function isDatabaseUnavailable(error: unknown): boolean {
  if (typeof error !== "object" || error === null) return false;
  const { code, originalCode, message, cause, meta } = error as Record<string, unknown>;
  const codes = [code, originalCode].filter((value) => typeof value === "string");
  return (
    codes.some((value) => SQL_STATE.test(value) || SYSTEM_CODE.test(value) || PRISMA_CODE.test(value)) ||
    (typeof message === "string" && (DRIVER_MESSAGE.test(message) || NO_ROOM_MESSAGE.test(message))) ||
    (cause as { kind?: string } | undefined)?.kind === "DatabaseNotReachable" ||
    isDatabaseUnavailable(cause ?? (meta as { driverAdapterError?: unknown } | undefined)?.driverAdapterError)
  );
}

/** Stops waiting for a database that hangs. The statement may still finish, so this is for reads. */
export function withinDeadline<Result>(read: Promise<Result>, ms = 5000): Promise<Result> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void =>
      reject(new TierhookError("database_unavailable", "The database is not answering. Try again shortly."));
    const timer = setTimeout(giveUp, ms);
    read.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
