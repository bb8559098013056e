/** An event as it is stored and rendered. `source`, `scope` and `data` are JSON text, `{}` when absent. */
export interface StoredEvent {
  event_id: string;
  type: string;
  /** UTC with milliseconds. */
  occurred_at: string;
  correlation_id: string | null;
  source: string;
  /** Without empty members. */
  scope: string;
  /** Exactly as it came in: parsing it and writing it again would damage large numbers and the order of keys. */
  data: string;
}
