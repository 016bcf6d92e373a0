import { expect, inject, onTestFinished } from "vitest";
import { byRole, type Roles, roleOf } from "../world/script.ts";
import { startWorld, type WorldOptions } from "../world/world.ts";
import * as sample from "./sample.ts";

export type JourneyOptions = Partial<Pick<WorldOptions, "env" | "prepare" | "switches" | "permissions" | "pages">> & {
  /** Added to the sample repository's. */
  files?: Record<string, string>;
  /** The text of `.github/planfirst.yml`. */
  settings?: string;
  /** Takes the place of the honest model in these roles. */
  model?: Roles;
  /** Runs the server as a process, which costs seconds: for signals, several servers, or the server's environment. */
  ownProcess?: boolean;
};

/** A world for one test. Every journey also shows that GitHub's schemas and the model's API were obeyed. */
export async function aWorld({ files, settings, model, ownProcess, ...rest }: JourneyOptions = {}) {
  const world = await startWorld({
    main: ownProcess ? inject("planfirst") : undefined,
    files: { ...sample.files, ...(settings !== undefined && { ".github/planfirst.yml": settings }), ...files },
    script: byRole({ ...sample.honestModel, ...model }),
    validate: true,
    ...rest,
  });
  onTestFinished(async ({ task }) => {
    if (task.result?.state === "fail") console.error(warningsIn(world.log()));
    await world.close();
    expect(world.github.violations).toEqual([]);
    expect(world.model.refusals).toEqual([]);
  });
  /** The first request of each conversation that the model had in a role. */
  const conversations = (role: keyof Roles) =>
    world.model.requests.filter((request) => request.step === 0 && roleOf(request) === role);
  return { ...world, conversations };
}

/** The sample issue, labelled, with its plan waiting for review. */
export async function aPlanInReview(options?: JourneyOptions) {
  const world = await aWorld(options);
  const issue = await world.maintainer.openIssue(sample.issue.title, sample.issue.body, ["plan first"]);
  await world.settled();
  const pull = await world.maintainer.awaitPull(issue);
  return { ...world, issue, pull, branch: (await world.maintainer.pull(pull)).head.ref };
}

/** The same, approved, and carried as far as the app will take it. */
export async function anApprovedPlan(options?: JourneyOptions) {
  const world = await aPlanInReview(options);
  await world.maintainer.approve(world.pull);
  await world.settled();
  return world;
}

function warningsIn(log: string) {
  const lines = log.split("\n").filter((line) => !line.startsWith('{"level":30'));
  return lines.map((line) => line.slice(0, 1500)).join("\n");
}
