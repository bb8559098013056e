import type pg from "pg";
import { SCHEMA } from "@/lib/base/db/pool";
import { MIB } from "@/lib/base/disk";
import { AMPLE_BYTES } from "./spare-room";

/** Two of its files, which is the least that PostgreSQL takes. */
const SMALLEST_WAL = 32 * MIB;
const SAMPLED_PAGES = 20_000;

/** Holds the write-ahead log to a quarter of the room that it shares with the data, and lets it go when there is more. */
export async function fitWal(client: pg.Client, free: number): Promise<void> {
  const { rows } = await client.query(
    `select pg_size_bytes(current_setting(name)) as most, sourcefile like '%.auto.conf' as is_held,
            (select sum(size)::bigint from pg_ls_waldir()) as size
     from pg_settings where name = 'max_wal_size'`,
  );
  const { most, is_held, size } = rows[0];
  const fitting = Math.max(2 ** Math.floor(Math.log2((free + size) / 4)), SMALLEST_WAL);
  async function alter(change: string): Promise<void> {
    await client.query(`alter system ${change}`);
    await client.query("select pg_reload_conf()");
  }
  if (free + size < AMPLE_BYTES && fitting < most) await alter(`set max_wal_size = '${fitting / MIB}MB'`);
  else if (is_held && most < AMPLE_BYTES / 4 && fitting >= 4 * most) await alter("reset max_wal_size");
  // A burst leaves more files than that. Only a checkpoint gives them back, and on a quiet server none is due.
  if (size > fitting) await client.query("checkpoint");
}

/** An idle connection keeps the log's file open that it last wrote to, and so its room, though the file is deleted. */
export async function endIdleConnections(client: pg.Client): Promise<void> {
  await client.query(
    `select pg_terminate_backend(pid) from pg_stat_activity
     where application_name = current_setting('application_name') and state = 'idle'
       and backend_start < now() - interval '10 seconds' and query not like 'listen %'
       and pid not in (select pid from pg_locks where locktype = 'advisory')`,
  );
}

/** Makes the room of pruned rows usable now. Autovacuum would wait for a fifth of a table to be gone. */
export async function reclaim(client: pg.Client): Promise<void> {
  // Paced, so that checkpoints keep up with what it logs.
  await client.query("set vacuum_cost_delay = 1");
  await client.query(`vacuum (skip_locked) ${SCHEMA}.events, ${SCHEMA}.finished_deliveries`);
}

/**
 * A table's files do not shrink when its oldest rows go, so the disk never shows what pruning has won. This counts
 * the pages of events that are mostly empty. It is 0 where PostgreSQL was installed without its contrib modules.
 */
export async function reusableBytes(client: pg.Client): Promise<number> {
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
