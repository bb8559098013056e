import { z } from "zod";
import { recordAudit } from "@/lib/base/audit";
import type { Context } from "@/lib/base/context";
import { SCHEMA } from "@/lib/base/db/connection";
import { readDisk } from "@/lib/base/disk";
import { TierhookError } from "@/lib/base/errors";
import type { Actor } from "@/lib/base/roles";
import { roomOf } from "@/lib/base/room";
import { backingOf, backUp, checkLastBackup } from "./backup/automatic";
import { restoreCommand } from "./backup/coming-back";
import { backupFolder, makesBackups } from "./backup/folder";

export const storageSchema = z
  .object({
    backups: z.object({
      folder: z.string().nullable().describe("Null when none is made."),
      keep: z.int(),
      last: z
        .object({
          at: z.iso.datetime(),
          file: z.string(),
          bytes: z.int(),
          shares_disk: z.boolean().describe("Whether it is on the disk that holds the data."),
          restore: z.string().describe("The command that goes back to it, once Tierhook is stopped."),
        })
        .nullable(),
      progress: z.string().nullable().describe("Set while this web process is making one."),
      problem: z.object({ cause: z.string(), next_step: z.string() }).nullable(),
    }),
    bytes: z
      .object({ events: z.int(), deliveries: z.int(), audit_log: z.int(), other: z.int() })
      .describe("What the tables take, with their indexes."),
    disk: z
      .object({
        total_bytes: z.int(),
        free_bytes: z.int(),
        reusable_bytes: z.int().describe("Emptied by pruning inside the tables. Measured only while room is short."),
        reserve_bytes: z.int().describe("With less than this free or reusable, only priority events are taken in."),
      })
      .nullable()
      .describe("Of the private cluster. Null with `DATABASE_URL`."),
    retention_days: z.number(),
    audit_days: z.number().nullable().describe("Null is for ever."),
  })
  .meta({ id: "Storage" });
export type Storage = z.output<typeof storageSchema>;

type Last = Omit<NonNullable<Storage["backups"]["last"]>, "at" | "restore"> & { at: Date };

export async function readStorage(ctx: Context): Promise<Storage> {
  const { settings, db } = ctx;
  if (makesBackups(settings)) await checkLastBackup(ctx);
  // Read first: once it is null, the rows below have the backup's result.
  const progress = backingOf(ctx).doing;
  const [[last], [problem], parts] = await Promise.all([
    db.sql<Last>("select made_at as at, file, bytes, shares_disk from last_backup"),
    db.sql<{ cause: string; next_step: string }>(
      "select cause, next_step from troubles where subject = 'backup' and state <> 'recovered'",
    ),
    db.sql<{ part: string; bytes: number }>(
      `select case when relname = 'events' then 'events' when relname like '%_deliveries' then 'deliveries'
                   when relname = 'audit_entries' then 'audit_log' else 'other' end as part,
              sum(pg_total_relation_size(oid))::bigint as bytes
       from pg_class where relnamespace = '${SCHEMA}'::regnamespace and relkind = 'r' group by 1`,
    ),
  ]);
  const disk = settings.DATABASE_URL ? undefined : await readDisk(settings.TIERHOOK_DATA_DIR);
  const { reusable } = roomOf(ctx);
  return {
    backups: {
      folder: makesBackups(settings) ? backupFolder(settings) : null,
      keep: settings.TIERHOOK_BACKUP_KEEP,
      last: last ? { ...last, at: last.at.toISOString(), restore: restoreCommand(settings, last.file, true) } : null,
      progress,
      problem: problem ?? null,
    },
    bytes: Object.fromEntries(parts.map(({ part, bytes }) => [part, bytes])) as Storage["bytes"],
    disk: disk
      ? { total_bytes: disk.total, free_bytes: disk.free, reusable_bytes: reusable, reserve_bytes: disk.reserve }
      : null,
    retention_days: settings.TIERHOOK_RETENTION_DAYS,
    audit_days: settings.TIERHOOK_AUDIT_DAYS ?? null,
  };
}

/** Starts a backup like the daily one, and does not wait for it. */
export async function startBackup(ctx: Context, actor: Actor): Promise<Storage> {
  if (!makesBackups(ctx.settings)) {
    const remedy = ctx.settings.TIERHOOK_BACKUP_KEEP === 0 ? "TIERHOOK_BACKUP_KEEP above 0" : "TIERHOOK_BACKUP_DIR";
    throw new TierhookError("conflict", `Automatic backups are off. Set ${remedy}, or run \`tierhook backup <file>\`.`);
  }
  if (!backingOf(ctx).doing) {
    await recordAudit(ctx.db, actor, { action: "backup.start", subject: "global" });
    void backUp(ctx);
  }
  return readStorage(ctx);
}
