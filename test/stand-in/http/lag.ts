import { setTimeout as sleep } from "node:timers/promises";
import { seededRandom } from "../../simulation/random.ts";
import { BOT, type Hub, type Switches } from "../state.ts";
import type { Caller } from "./auth.ts";

type Replica = Pick<Hub, "refs" | "labels" | "issues" | "checkRuns" | "statuses" | "teams">;

export type Lag = ReturnType<typeof createLag>;

/** GitHub answers reads from replicas, which may not have the latest writes yet. Writes always meet the real state. */
export function createLag(switches: Switches, seed: number) {
  const random = seededRandom(seed);
  /** The state just before each recent write, oldest first. */
  let past: { until: number; replica: Replica }[] = [];
  const draw = (ms: number) => (switches.steadyLag ? ms : random.between(0, ms));
  const behindBy = (ms: number) => past.find(({ until }) => until > Date.now() - ms)?.replica;

  return {
    draw,
    /** Half of a request's latency. */
    travel: (isApp: boolean) =>
      switches.latencyMs > 0 && (isApp || switches.lagForPeople) && sleep(switches.latencyMs / 2),

    beforeWrite({ refs, labels, issues, checkRuns, statuses, teams }: Hub) {
      past = past.filter(({ until }) => until > Date.now() - switches.lagMs);
      if (switches.lagMs > 0)
        past.push({ until: Date.now(), replica: copy({ refs, labels, issues, checkRuns, statuses, teams }) });
    },

    /** What one read sees. Git's refs and the database lag each in their own way. */
    view(hub: Hub, caller: Caller): Hub {
      if (switches.lagMs === 0 || !(caller.account === BOT || switches.lagForPeople)) return hub;
      const [database, git] = [behindBy(draw(switches.lagMs)), behindBy(draw(switches.lagMs))];
      return { ...hub, ...database, refs: (git ?? hub).refs, isBehind: Boolean(database ?? git) };
    },
  };
}

/** Accounts are compared by identity, and commits and their diffs never change, so those are shared. */
function copy(value, copies = new Map()) {
  if (typeof value !== "object" || value === null || "role" in value || "parents" in value || "mergeBase" in value)
    return value;
  if (value instanceof Map) return new Map(value);
  if (value instanceof Set) return new Set(value);
  if (!copies.has(value)) {
    copies.set(value, Array.isArray(value) ? [] : {});
    for (const [key, each] of Object.entries(value)) copies.get(value)[key] = copy(each, copies);
  }
  return copies.get(value);
}
