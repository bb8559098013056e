import type { Sql } from "@/lib/base/db/sql";
import type { EmergencyStop } from "@/lib/config/stops";

export type StopRow = Omit<EmergencyStop, "started_at"> & { started_at: Date };

export async function readStops(sql: Sql): Promise<EmergencyStop[]> {
  return (await sql<StopRow>("select * from emergency_stops order by started_at desc")).map(toStop);
}

export function toStop({ scope, mode, started_at, started_by }: StopRow): EmergencyStop {
  return { scope, mode, started_at: started_at.toISOString(), started_by };
}
