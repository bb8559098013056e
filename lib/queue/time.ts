/** SQL for a timestamp as epoch milliseconds, the only form that times have inside the worker. */
export function ms(timestamp: string): string {
  return `date_part('epoch', ${timestamp}) * 1000`;
}

export function timestamp(milliseconds: string): string {
  return `to_timestamp(${milliseconds}::float8 / 1000)`;
}
