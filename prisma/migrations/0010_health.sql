-- {lane id: epoch milliseconds}: since when a lane has had requests in flight and no answer. It ends with the lease.
alter table workers add column unanswered jsonb not null default '{}';

-- The number of the attempt that was last brought forward because another delivery got through.
alter table waiting_deliveries add column hastened_attempt integer;

-- With waiting_retries, this finds a lane's most overdue delivery, wherever it stands in line.
create index waiting_first_tries on waiting_deliveries (lane_id, due_at) where state = 'pending';

-- The slowest try, which no percentile can exceed. 0 where it was not recorded.
alter table lane_stats add column latency_max_ms integer not null default 0;
