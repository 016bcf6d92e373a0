import { sql } from "kysely";
import { StorePart } from "./tables.ts";

/** Named times that all servers share: to pace writes, and to let only one server run a periodic task. */
export class TimerStore extends StorePart {
  /** 0 for one that was never set. */
  async read(name: string): Promise<number> {
    return (await this.db.selectFrom("timers").select("at").where("name", "=", name).executeTakeFirst())?.at ?? 0;
  }

  /** Atomically moves it to `ms` after itself or `from`, whichever is later, and returns the new time. */
  async advance(name: string, from: number, ms: number): Promise<number> {
    const later = sql<number>`case when timers.at > ${from} then timers.at else ${from} end + ${ms}`;
    const { at } = await this.db
      .insertInto("timers")
      .values({ name, at: from + ms })
      .onConflict((conflict) => conflict.column("name").doUpdateSet({ at: later }))
      .returning("at")
      .executeTakeFirstOrThrow();
    return at;
  }

  /** True for one caller, and then for nobody until `ms` have passed. */
  async claim(name: string, ms: number): Promise<boolean> {
    const at = this.clock.now();
    const expired = at - ms;
    const claimed = await this.db
      .insertInto("timers")
      .values({ name, at })
      .onConflict((conflict) => conflict.column("name").doUpdateSet({ at }).where("timers.at", "<=", expired))
      .returning("at")
      .executeTakeFirst();
    return claimed !== undefined;
  }
}
