import type { Sql } from "@/lib/base/db/sql";

/** One connection of the pool stays free for the settler and the chores. */
const AT_ONCE = 3;

/** One lane's place. A lane runs one statement at a time, so it has at most one that waits. */
export interface Reader {
  sql: Sql;
  /** While it has a priority event to fetch, its statements go before those of other lanes. */
  press(pressed: boolean): void;
}

/** The lanes' statements wait here and not in the pool, where a priority event would stand behind thousands of them. */
export class Reads {
  #running = 0;
  readonly #ahead = new Set<() => void>();
  readonly #behind = new Set<() => void>();

  constructor(private readonly sql: Sql) {}

  reader(): Reader {
    let line = this.#behind;
    let start = (): void => {};
    return {
      sql: async (text, values) => {
        await new Promise<void>((resolve) => {
          start = resolve;
          line.add(resolve);
          this.#admit();
        });
        try {
          return await this.sql(text, values);
        } finally {
          this.#running--;
          this.#admit();
        }
      },
      press: (pressed) => {
        line = pressed ? this.#ahead : this.#behind;
        if (pressed && this.#behind.delete(start)) this.#ahead.add(start);
      },
    };
  }

  #admit(): void {
    for (const line of [this.#ahead, this.#behind]) {
      for (const start of line) {
        if (this.#running >= AT_ONCE) return;
        this.#running++;
        line.delete(start);
        start();
      }
    }
  }
}
