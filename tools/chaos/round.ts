import PQueue from "p-queue";
import { seededRandom } from "../../test/simulation/random.ts";
import { Violation } from "../../test/simulation/violation.ts";
import { type Arena, startArena } from "./arena.ts";
import { settleAndReplay } from "./at-rest.ts";
import { evidenceIn } from "./evidence.ts";
import { type Flow, playFlow } from "./flow.ts";
import { wreakHavoc } from "./havoc.ts";
import { judge } from "./judge.ts";
import type { Tally } from "./tally.ts";
import { aVariety, scriptFor, type Variety } from "./variety.ts";

const FLOWS_AT_ONCE = 10;

export type Round = { main: string; flows: number; seed: number; tally: Tally; databaseUrl?: string };

/** Some flows side by side in a fresh world. The seed fixes the flows and the order of faults, but not their timing. */
export async function playRound({ main, flows: count, seed, tally, databaseUrl }: Round) {
  const random = seededRandom(seed);
  const varieties = Array.from({ length: count }, (_, number) => aVariety(number, random));
  const arena = await startArena(main, scriptFor(varieties), seed, databaseUrl);
  try {
    await Promise.all(arena.workers.map((worker) => worker.start()));
    const flows = await underHavoc(arena, varieties, tally, () => seededRandom(random.between(0, 2 ** 30)));
    countTraffic(arena, tally);
    const violations = await settleAndReplay(arena);

    const evidenceOf = await evidenceIn(arena);
    const evidence = [];
    for (const flow of flows) {
      tally.add(
        `flows: ${flow.stuck ? "stuck" : flow.variety.afterApproval === "closes" ? "closed by a person" : "ready"}`,
      );
      if (flow.stuck) violations.push(new Violation("nextMove", `Issue #${flow.issue}: ${flow.stuck}`));
      else evidence.push(await evidenceOf(flow));
    }
    const problems = [
      ...[...violations, ...evidence.flatMap(judge)].map(({ message }) => message),
      ...arena.workers.flatMap(({ deaths }) => deaths),
      ...arena.model.refusals,
    ];
    return { problems, evidence, logs: arena.workers.map((worker) => worker.log()), requests: arena.github.requests };
  } finally {
    await arena.close();
  }
}

async function underHavoc(arena: Arena, varieties: Variety[], tally: Tally, randomFor): Promise<Flow[]> {
  const over = new AbortController();
  const flows = new PQueue({ concurrency: FLOWS_AT_ONCE })
    .addAll(varieties.map((variety) => () => playFlow(arena, variety, tally)))
    .finally(() => over.abort());
  return (await Promise.all([flows, wreakHavoc({ arena, tally, signal: over.signal }, randomFor)]))[0];
}

function countTraffic({ github, model, writes }: Arena, tally: Tally) {
  const { deliveries, requests } = github;
  const count = (name: string, items: unknown[]) => tally.add(name, items.length);
  const guids = new Set(deliveries.map(({ guid }) => guid));
  tally.add("webhooks: in all", guids.size);
  tally.add("webhooks: repeated or redelivered", deliveries.length - guids.size);
  const fates = { dropped: "dropped", 502: "met no server", 504: "not answered in time", 500: "answered with a 500" };
  for (const { status } of deliveries) if (status in fates) tally.add(`webhooks: ${fates[status]}`);
  count(
    "requests: failed",
    requests.filter(({ status }) => status >= 500 || status === 429 || status === 401),
  );
  count(
    "requests: in all",
    requests.filter(({ actor }) => actor === "app"),
  );
  count("requests: writes", writes());
  count("model calls", model.requests);
}
