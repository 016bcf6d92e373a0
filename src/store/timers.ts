import { type Kysely, sql } from "kysely";
import type { StoreClock, Tables } from "./tables.ts";

/** Named instants that all servers share, for pacing and for chores that one of them does for all. */
export class TimerStore {
  readonly #db: Kysely<Tables>;
  readonly #clock: StoreClock;

  constructor(db: Kysely<Tables>, clock: StoreClock) {
    this.#db = db;
    this.#clock = clock;
  }

  /** 0 for one that was never set. */
  async read(name: string): Promise<number> {
    return (await this.#db.selectFrom("timers").select("at").where("name", "=", name).executeTakeFirst())?.at ?? 0;
  }

  /** In one step, moves it to `ms` after itself or `from`, whichever is later, and returns where it then stands. */
  async advance(name: string, from: number, ms: number): Promise<number> {
    const later = sql<number>`case when timers.at > ${from} then timers.at else ${from} end + ${ms}`;
    const { at } = await this.#db
      .insertInto("timers")
      .values({ name, at: from + ms })
      .onConflict((conflict) => conflict.column("name").doUpdateSet({ at: later }))
      .returning("at")
      .executeTakeFirstOrThrow();
    return at;
  }

  /** True for one caller, and then for nobody until `ms` have passed. */
  async claim(name: string, ms: number): Promise<boolean> {
    const at = this.#clock.now();
    const claimed = await this.#db
      .insertInto("timers")
      .values({ name, at })
      .onConflict((conflict) =>
        conflict
          .column("name")
          .doUpdateSet({ at })
          .where("timers.at", "<=", at - ms),
      )
      .returning("at")
      .executeTakeFirst();
    return claimed !== undefined;
  }
}
