import { mkdtemp, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Command, InvalidArgumentError } from "commander";
import { buildServer } from "../../test/world/build.ts";
import { postgresMissing, startPostgres } from "../../test/world/postgres.ts";
import { playRound } from "./round.ts";
import { Tally } from "./tally.ts";

/** A finished run stays live and is swept, so a world gets slower as it fills. */
const FLOWS_PER_WORLD = 25;

function wholeNumber(text: string) {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError("It must be a whole number above 0.");
  return Number(text);
}

const program = new Command("npm run chaos --")
  .description("Plays whole flows through real servers while they, the webhooks and GitHub's API fail at random.")
  .option("--runs <number>", "how many flows to play", wholeNumber, 10)
  .option("--seed <number>", "chooses the flows and the faults", wholeNumber, 1)
  .option("--postgres", "use two servers on PostgreSQL, in place of one on SQLite")
  .exitOverride(({ exitCode }) => process.exit(exitCode && 2))
  .parse();
const { runs, seed, postgres: wantsPostgres } = program.opts();
if (wantsPostgres && postgresMissing) program.error(postgresMissing);

async function keepLogs({ logs, requests }: Awaited<ReturnType<typeof playRound>>) {
  const directory = await mkdtemp(join(tmpdir(), "planfirst-chaos-logs-"));
  await Promise.all(logs.map((log, index) => writeFile(join(directory, `server-${index + 1}.jsonl`), log)));
  await writeFile(join(directory, "requests.jsonl"), requests.map((request) => JSON.stringify(request)).join("\n"));
  return directory;
}

const tally = new Tally();
const began = Date.now();
const seconds = () => Math.round((Date.now() - began) / 1000);
let violations = 0;

const build = await buildServer();
const postgres = wantsPostgres ? await startPostgres() : null;
try {
  for (let played = 0; played < runs; played += FLOWS_PER_WORLD) {
    const flows = Math.min(FLOWS_PER_WORLD, runs - played);
    const databaseUrl = await postgres?.createDatabase();
    const round = await playRound({ main: build.main, flows, seed: seed * 1_000 + played, tally, databaseUrl });
    violations += round.problems.length;
    console.log(`${played + flows} of ${runs} flows played after ${seconds()} s; violations so far: ${violations}`);
    for (const problem of round.problems) console.error(problem);
    if (round.problems.length > 0) console.error(`The logs of these flows are in ${await keepLogs(round)}.`);
  }
} finally {
  await Promise.all([build.remove(), postgres?.close()]);
}

const store = postgres ? "PostgreSQL with two servers" : "SQLite";
console.log(`\n${tally}\n\n${runs} flows on ${store}, seed ${seed}, ${seconds()} s. Violations: ${violations}`);
process.exitCode = violations > 0 ? 1 : 0;
