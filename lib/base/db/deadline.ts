import { TierhookError } from "../errors";

/** Stops waiting for a database that hangs. The statement may still finish, so this is for reads. */
export function withinDeadline<Result>(read: Promise<Result>, ms = 5000): Promise<Result> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void =>
      reject(new TierhookError("database_unavailable", "The database is not answering. Try again shortly."));
    const timer = setTimeout(giveUp, ms);
    read.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
