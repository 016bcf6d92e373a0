import { setTimeout as sleep } from "node:timers/promises";
import type { Random } from "../../test/simulation/random.ts";
import type { Arena } from "./arena.ts";
import type { Tally } from "./tally.ts";

/** A silent server loses its jobs after 14 seconds at most. */
const LONGER_THAN_THE_LOCK_MS = 18_000;

export type Havoc = { arena: Arena; tally: Tally; signal: AbortSignal };

/** Faults of all three kinds, until `signal`. Resolves once every server is running again and no webhook is held. */
export function wreakHavoc(havoc: Havoc, randomFor: () => Random) {
  return Promise.all([upsetDeliveries, failRequests, upsetServers].map((upset) => upset(havoc, randomFor())));
}

const rest = (ms: number, signal: AbortSignal) => sleep(ms, null, { signal }).catch(() => {});

/** Faults keep pace with the app's writes, not with the clock, so a slow machine gets no more of them than a fast one. */
async function afterWrites({ arena, signal }: Havoc, count: number) {
  const target = arena.writes().length + count;
  while (!signal.aborted && arena.writes().length < target) await sleep(100);
  return !signal.aborted;
}

async function upsetDeliveries({ arena: { github }, tally, signal }: Havoc, random: Random) {
  github.holdDeliveries();
  while (!signal.aborted) {
    await rest(random.between(50, 700), signal);
    const order = random.chance(0.6) ? { seed: random.between(0, 1_000) } : undefined;
    if (order) tally.add("webhooks: batches shuffled");
    const [duplicate, concurrent] = [random.chance(0.15), random.chance(0.5)];
    const sent = github.releaseDeliveries({ order, duplicate, concurrent, drop: () => random.chance(0.1) });
    github.holdDeliveries();
    await sent;
  }
  await github.releaseDeliveries();
}

async function failRequests(havoc: Havoc, random: Random) {
  const { arena, tally } = havoc;
  const { faults, requests } = arena.github;
  while (await afterWrites(havoc, random.between(2, 25))) {
    // Every route that the app uses is as likely as any other, or the rare writes would never fail.
    const { route, holding, write } = random.pick([
      { route: "POST /graphql", holding: "updateRefs", write: true },
      ...new Map(requests.filter(({ actor }) => actor === "app").map((sent) => [sent.route, sent])).values(),
    ]);
    const [what, arrange] = random.weighted([
      [4, ["a 500 before it", () => faults.failNext({ route, holding, status: 500, times: random.between(1, 2) })]],
      [
        write ? 10 : 0,
        ["a 502 after the write", () => faults.failNext({ route, holding, status: 502, afterWrite: true })],
      ],
      [0.5, ["a rate limit", () => faults.failNext({ route, holding, status: 429, headers: { "retry-after": "1" } })]],
      [0.3, ["expired tokens", faults.expireTokens]],
    ]);
    arrange();
    tally.add(`requests set to fail: ${what}`);
  }
}

async function upsetServers(havoc: Havoc, random: Random) {
  const { arena, tally, signal } = havoc;
  let longPauses = arena.workers.length > 1 ? 1 : 0;
  // The first is an early kill, so that even a single flow meets one.
  for (let first = true; await afterWrites(havoc, random.between(10, first ? 25 : 500)); first = false) {
    const worker = random.pick(arena.workers);
    const fault = first
      ? "SIGKILL"
      : random.weighted([
          [5, "SIGKILL"],
          [2, "SIGTERM"],
          [2, "paused"],
          [longPauses * 2, "paused for longer than the lock"],
        ]);
    tally.add(`servers: ${fault}`);
    if (fault === "SIGKILL" || fault === "SIGTERM") {
      await worker.end(fault);
      await worker.start();
      continue;
    }
    if (fault !== "paused") longPauses--;
    worker.signal("SIGSTOP");
    await rest(fault === "paused" ? random.between(200, 3_000) : LONGER_THAN_THE_LOCK_MS, signal);
    worker.signal("SIGCONT");
  }
}
