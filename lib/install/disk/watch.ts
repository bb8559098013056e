import type pg from "pg";
import type { Context } from "@/lib/base/context";
import { formatBytes } from "@/lib/base/counts";
import { SCHEMA, withClient } from "@/lib/base/db/connection";
import { type Disk, LAST_BYTES, MIB, readDisk } from "@/lib/base/disk";
import { type Room, roomOf } from "@/lib/base/room";
import { noteTrouble, type Trouble } from "../troubles";
import { AMPLE_BYTES } from "./spare-room";

/** A line that was crossed counts as crossed until there is this much more, so that nothing flaps. */
const MARGIN = 1.125;
/** Two files of the write-ahead log, which is the least that PostgreSQL takes. */
const SMALLEST_WAL = 32 * MIB;
const SAMPLED_PAGES = 20_000;

/** Updates what ingest takes. It asks only the disk, so it works while the database does not. Gives the ms to the next. */
export async function measureRoom(ctx: Context): Promise<number> {
  const disk = await readDisk(ctx.settings.TIERHOOK_DATA_DIR);
  if (disk) Object.assign(roomOf(ctx), judgeRoom(disk, roomOf(ctx)));
  // A burst of large events writes some tens of megabytes a second.
  return disk && disk.free < disk.reserve + AMPLE_BYTES / 8 ? 50 : 1000;
}

function judgeRoom({ free, reserve, low }: Disk, was: Room): Room {
  const room = free + was.reusable;
  const margin = was.takes === "all" ? 1 : MARGIN;
  const isFull = room < reserve * margin || free < 2 * LAST_BYTES * margin;
  const whenFull = free < LAST_BYTES ? "none" : "priority";
  const isLow = isFull || room < low * (was.isLow ? MARGIN : 1);
  return { takes: isFull ? whenFull : "all", isLow, reusable: was.reusable, left: Math.max(room - reserve, 0) };
}

/** Suits the private cluster to the room that it has, and notes any trouble. Gives the ms to the next time. */
export async function tendCluster(ctx: Context): Promise<number> {
  const room = roomOf(ctx);
  const disk = await readDisk(ctx.settings.TIERHOOK_DATA_DIR);
  if (!disk) return 60_000;
  await noteTrouble(ctx.db.sql, "disk", diskTrouble(ctx));
  await withClient(ctx.db.url, async (client) => {
    await fitWal(client, disk.free);
    if (room.takes !== "all") await reclaim(client);
    // Only when this is all that keeps ordinary events out. The pools connect again.
    if (room.takes !== "all" && disk.free + room.reusable >= disk.reserve * MARGIN && disk.free < 3 * LAST_BYTES) {
      await endIdleConnections(client);
    }
    room.reusable = disk.free < disk.low * MARGIN ? await reusableBytes(client) : 0;
  });
  return disk.free < AMPLE_BYTES ? 2000 : 30_000;
}

export function diskTrouble(ctx: Context): Trouble | undefined {
  const { takes, isLow, left } = roomOf(ctx);
  if (!isLow) return undefined;
  const next_step =
    "Free some space, or lower TIERHOOK_RETENTION_DAYS and restart. Dead letters and waiting deliveries stay until you discard them.";
  if (takes === "none") return { state: "full", cause: "The disk is full, so every event is refused.", next_step };
  if (takes === "priority") {
    return { state: "full", cause: "The disk is full, so only priority events are taken in.", next_step };
  }
  return {
    state: "low",
    cause: `The disk is nearly full: after ${formatBytes(left)} more, ordinary events are refused.`,
    next_step,
  };
}

/** Limits the write-ahead log to a quarter of the room that it shares with the data, and lets it go when there is more. */
async function fitWal(client: pg.Client, free: number): Promise<void> {
  const { rows } = await client.query(
    `select pg_size_bytes(current_setting(name)) as most, sourcefile like '%.auto.conf' as is_limited,
            (select sum(size)::bigint from pg_ls_waldir()) as size
     from pg_settings where name = 'max_wal_size'`,
  );
  const { most, is_limited, size } = rows[0];
  const fitting = Math.max(2 ** Math.floor(Math.log2((free + size) / 4)), SMALLEST_WAL);
  async function alter(change: string): Promise<void> {
    await client.query(`alter system ${change}`);
    await client.query("select pg_reload_conf()");
  }
  if (free + size < AMPLE_BYTES && fitting < most) await alter(`set max_wal_size = '${fitting / MIB}MB'`);
  else if (is_limited && most < AMPLE_BYTES / 4 && fitting >= 4 * most) await alter("reset max_wal_size");
  // A burst leaves more files than that. Only a checkpoint gives them back, and on a quiet server none is due.
  if (size > fitting) await client.query("checkpoint");
}

/** An idle connection keeps the log's file open that it last wrote to, and so its room, though the file is deleted. */
async function endIdleConnections(client: pg.Client): Promise<void> {
  await client.query(
    `select pg_terminate_backend(pid) from pg_stat_activity
     where application_name = current_setting('application_name') and state = 'idle'
       and backend_start < now() - interval '10 seconds' and query not like 'listen %'
       and pid not in (select pid from pg_locks where locktype = 'advisory')`,
  );
}

/** Makes the room of pruned rows usable now. Autovacuum would wait for a fifth of a table to be gone. */
async function reclaim(client: pg.Client): Promise<void> {
  // Paced, so that checkpoints keep up with what it logs.
  await client.query("set vacuum_cost_delay = 1");
  await client.query(`vacuum (skip_locked) ${SCHEMA}.events, ${SCHEMA}.finished_deliveries`);
}

/**
 * A table's files do not shrink when its oldest rows go, so the disk never shows what pruning has won. This counts
 * the pages of events that are mostly empty. It is 0 where PostgreSQL was installed without its contrib modules.
 */
async function reusableBytes(client: pg.Client): Promise<number> {
  const known = await client.query(
    "select installed_version from pg_available_extensions where name = 'pg_freespacemap'",
  );
  if (known.rowCount === 0) return 0;
  if (!known.rows[0].installed_version) await client.query("create extension pg_freespacemap schema public");
  const { rows } = await client.query(
    `select coalesce(sum(empty * stride), 0)::bigint as bytes
     from pg_class, unnest(array[oid, reltoastrelid]) as relation,
       lateral (select pg_relation_size(relation) / 8192 as pages) sized,
       lateral (select pages / ${SAMPLED_PAGES} + 1 as stride) sampled,
       generate_series(0, pages - 1, stride) as page, public.pg_freespace(relation, page) as empty
     where oid = '${SCHEMA}.events'::regclass and empty > 4096`,
  );
  return rows[0].bytes;
}
