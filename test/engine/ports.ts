import { pino } from "pino";
import { systemClock } from "../../src/engine/ports.ts";
import { Secrets } from "../../src/text/secrets.ts";

/** The engine's ports around a real store, with a forge that holds nothing. */
export function portsFor(store, { limits = {}, ...ports } = {}) {
  return {
    store,
    clock: systemClock,
    openForge: async () => ({ openClone() {}, branch() {} }),
    models: { planner: { name: "planner" }, implementer: { name: "implementer", reply: async () => "A reply." } },
    secrets: new Secrets(),
    meter: { jobEnded() {} },
    log: pino({ level: "silent" }),
    limits: { jobs: 2, minutes: 1, tokens: 1000, tokensPerDay: null, ...limits },
    sweepSeconds: 300,
    lagMs: 0,
    ...ports,
  };
}
