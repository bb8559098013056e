import { join } from "node:path";
import { runner } from "node-pg-migrate";
import { PACKAGE_ROOT } from "@/lib/package-root";
import { connectionConfig, SCHEMA } from "./pool";

export async function migrate(url: string): Promise<void> {
  await runner({
    databaseUrl: connectionConfig(url),
    dir: join(PACKAGE_ROOT, "prisma/migrations"),
    direction: "up",
    schema: SCHEMA,
    createSchema: true,
    migrationsTable: "migrations",
    singleTransaction: true,
    advisoryLockMode: "wait",
    log: () => {},
  });
}
