import { beforeAll, describe, expect, inject, onTestFinished, test } from "vitest";
import { postgresMissing, startPostgres } from "../../test/world/postgres.ts";
import type { Evidence } from "./evidence.ts";
import { judge } from "./judge.ts";
import { playRound } from "./round.ts";
import { Tally } from "./tally.ts";

const FLOWS = 3;
/** Only ends a hang. */
const LIMIT_MS = 900_000;

async function aRound(seed: number, databaseUrl?: string) {
  const tally = new Tally();
  return { tally, ...(await playRound({ main: inject("planfirst"), flows: FLOWS, seed, tally, databaseUrl })) };
}

function expectUnharmed({ problems, tally }: Awaited<ReturnType<typeof aRound>>) {
  expect(problems).toEqual([]);
  expect(tally.of("flows: ready")).toBe(FLOWS);
  expect(tally.of("servers: SIGKILL")).toBeGreaterThan(0);
  expect(tally.of("requests: failed")).toBeGreaterThan(0);
  expect(tally.of("webhooks: dropped")).toBeGreaterThan(0);
}

describe("on SQLite", () => {
  let round: Awaited<ReturnType<typeof aRound>>;
  beforeAll(async () => {
    round = await aRound(1);
  }, LIMIT_MS);

  test("flows get ready through kills, failed requests and lost webhooks", () => expectUnharmed(round));

  const lastCommit = ({ commits }: Evidence) => commits.at(-1);
  test.each<[string, (evidence: Evidence) => unknown]>([
    ["approval", ({ approvals }) => approvals.splice(0)],
    ["green", (evidence) => Object.assign(lastCommit(evidence), { passes: false })],
    [
      "neutral",
      (evidence) => lastCommit(evidence).checks.push({ name: "", status: "completed", conclusion: "neutral" }),
    ],
    ["fastForward", ({ flow }) => flow.pushes.push("a commit that is gone")],
    ["fence", ({ flow }) => Object.assign(flow, { halted: { from: 0 } })],
    ["once", ({ appPosts: [onIssue] }) => onIssue.push(onIssue[0])],
    ["limits", ({ conversations }) => conversations.push(...Array(100).fill("planner"))],
    ["reply", ({ lineComments }) => lineComments.push({ id: 0, body: "Why?" })],
    ["openCheck", (evidence) => lastCommit(evidence).checks.push({ name: "", status: "queued" })],
  ])("evidence that breaks the %s invariant is noticed", (invariant, spoil) => {
    const evidence = structuredClone(round.evidence[0]);
    spoil(evidence);
    expect([...new Set(judge(evidence).map((violation) => violation.invariant))]).toEqual([invariant]);
  });
});

test("flows get ready on PostgreSQL while two servers come and go", { timeout: LIMIT_MS }, async ({ skip }) => {
  skip(postgresMissing !== null, postgresMissing);
  const postgres = await startPostgres();
  onTestFinished(postgres.close);
  expectUnharmed(await aRound(2, await postgres.createDatabase()));
});
