import { type Sql, withIsoTimes } from "@/lib/base/db/sql";
import type { EmergencyStop } from "@/lib/config/stops";

export function readStops(sql: Sql): Promise<EmergencyStop[]> {
  return withIsoTimes(sql)("select * from emergency_stops order by started_at desc");
}
