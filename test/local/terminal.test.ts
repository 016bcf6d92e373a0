import { afterEach, expect, test, vi } from "vitest";
import { implementPlan } from "../../src/local/implement-plan.ts";
import { readPlanFile } from "../../src/local/plan-file.ts";
import { writePlan } from "../../src/local/planning.ts";
import { findRepository } from "../../src/local/repository.ts";
import { openSession } from "../../src/local/session.ts";
import { noUsage } from "../../src/run/usage.ts";
import { Secrets } from "../../src/text/secrets.ts";
import { brokenShout, oneTaskPlan, plan, solutions } from "../journeys/sample.ts";
import { call } from "../scripted-model/replies.ts";
import { writesFiles, writesPlan } from "../world/script.ts";
import { aUser } from "./user.ts";

afterEach(() => vi.unstubAllEnvs());

/** In this process, because a child has no terminal. Each question takes the next of `typed`. */
async function atTerminal(user, typed: string[], asked = []) {
  for (const [name, value] of Object.entries(user.environment)) vi.stubEnv(name, value);
  const ask = async (question) => (asked.push(question) && typed.shift()) ?? null;
  const invocation = {
    repository: await findRepository(user.directory),
    terminal: { interactive: true, say() {}, ask },
    secrets: new Secrets(),
    signal: new AbortController().signal,
    scratch: user.elsewhere,
    usage: { ...noUsage },
  };
  return openSession(invocation, null);
}

test("in a terminal the planner's questions are answered by letter, in words or not at all", async () => {
  const questions = [
    { text: "Brackets?", choices: ["Round", "Square", "Curly"] },
    { text: "Colour?" },
    { text: "Who?" },
  ];
  const planner = (conversation) =>
    conversation.assignment.includes("Brackets?") ? writesPlan(plan)(conversation) : call("ask_user", { questions });
  const user = await aUser({ roles: { planner } });
  const { result } = await writePlan(await atTerminal(user, ["B", "", "Visitors"]), "Add a banner");

  expect(result).toMatchObject({ outcome: "planned", file: "plans/add-a-banner.md" });
  expect(user.model.requests.at(-1).assignment).toContain("> 1. Square\n> 3. Visitors\n");
});

test("in a terminal a blocked task can be retried with a hint", async () => {
  const implementer = ({ assignment }) => writesFiles(assignment.includes("Use capitals") ? solutions.T1 : brokenShout);
  const user = await aUser({ files: { "plans/banner.md": oneTaskPlan }, roles: { implementer } });
  const asked = [];
  const session = await atTerminal(user, ["y", "what?", "R", "Use capitals"], asked);

  const onDisk = await readPlanFile(session.repository, `${user.directory}/plans/banner.md`);
  const { result } = await implementPlan(session, onDisk, {});

  expect(result).toMatchObject({ outcome: "done", tasks: [{ verdict: "verified" }] });
  const move = "T1: [r]etry, [s]kip, or Enter to leave it?";
  expect(asked.slice(1)).toEqual([move, move, "A hint for the model, if you have one:"]);
});
