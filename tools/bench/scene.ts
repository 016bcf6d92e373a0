import { setTimeout as sleep } from "node:timers/promises";
import * as sample from "../../test/journeys/sample.ts";
import type { LoggedRequest } from "../../test/stand-in/stand-in.ts";
import { byRole, type Roles } from "../../test/world/script.ts";
import { startWorld, type World } from "../../test/world/world.ts";

export type Scene = {
  main: string;
  files?: Record<string, string>;
  model?: Roles;
  env?: Record<string, string>;
  latencyMs?: number;
};

/** A reviewer takes at least this long to read a plan, by when the pacer allows a whole burst again. */
export const READING_MS = 20_000;

const HANG_MS = 600_000;

/** Gives `use` the real server between the stand-in and a scripted model, and removes them afterwards. */
export async function inWorld<T>(
  { main, files = sample.files, model, env, latencyMs = 0 }: Scene,
  use: (world: World) => Promise<T>,
) {
  const world = await startWorld({
    main,
    files,
    env,
    switches: { latencyMs },
    script: byRole({ ...sample.honestModel, ...model }),
  });
  try {
    const result = await use(world);
    if (world.model.refusals.length > 0) throw new Error(`The model refused: ${world.model.refusals[0]}`);
    return result;
  } finally {
    await world.close();
  }
}

export type Matcher = (request: LoggedRequest) => boolean;

export const reacts: Matcher = ({ route }) => route.endsWith("/reactions");
export const opensPull: Matcher = ({ route }) => route === "POST /repos/{owner}/{repo}/pulls";
export const marksReady: Matcher = ({ write, body }) => write && /markPullRequestReady/.test(body?.query ?? "");

/**
 * The milliseconds from the start of `act` until GitHub has answered so many matching requests of the app.
 * It watches the stand-in's log, since asking its API would compete with the app.
 */
export async function timeUntil({ github }: World, matches: Matcher, act: () => Promise<unknown>, count = 1) {
  let read = github.requests.length;
  const began = performance.now();
  await act();
  for (let left = count; ; await sleep(count === 1 ? 2 : 20)) {
    const fresh = github.requests.slice(read);
    read += fresh.length;
    left -= fresh.filter((request) => request.actor === "app" && request.status < 300 && matches(request)).length;
    if (left <= 0) return performance.now() - began;
    if (performance.now() - began > HANG_MS) throw new Error(`The app never made ${left} of the expected requests.`);
  }
}

export const appRequests = ({ github }: World) => github.requests.filter(({ actor }) => actor === "app");

export const openIssue = ({ maintainer }: World, labels: string[] = []) =>
  maintainer.openIssue(sample.issue.title, sample.issue.body, labels);

/** Labels a new issue, and leaves its plan in review with the app at rest. `ms` is from the label to the draft. */
export async function plan(world: World) {
  const issue = await openIssue(world);
  await world.settled();
  const ms = await timeUntil(world, opensPull, () => world.maintainer.label(issue));
  await world.settled();
  // Issues and pull requests share one counter.
  return { pull: issue + 1, ms };
}

/** The milliseconds from the approval until the pull request is marked ready. */
export async function implement(world: World, pull: number) {
  const commit = (await world.maintainer.pull(pull)).head.sha;
  return timeUntil(world, marksReady, () => world.maintainer.approve(pull, { commit }));
}
