-- The attempt of a delivery that arrived at its first, with nothing to remark. It is then not in `history`.
alter table finished_deliveries add column sent_at timestamptz, add column latency_ms integer;
