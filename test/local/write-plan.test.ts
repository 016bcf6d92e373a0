import { afterEach, expect, test, vi } from "vitest";
import { findRepository } from "../../src/local/repository.ts";
import { openSession } from "../../src/local/session.ts";
import { writePlan } from "../../src/local/write-plan.ts";
import { noUsage } from "../../src/run/usage.ts";
import { Secrets } from "../../src/text/secrets.ts";
import { plan } from "../journeys/sample.ts";
import { call } from "../scripted-model/replies.ts";
import { writesPlan } from "../world/script.ts";
import { aUser } from "./user.ts";

afterEach(() => vi.unstubAllEnvs());

// In this process, because a child has no terminal.
test("in a terminal the planner's questions are answered by letter, in words or not at all", async () => {
  const questions = [
    { text: "Brackets?", choices: ["Round", "Square", "Curly"] },
    { text: "Colour?" },
    { text: "Who?" },
  ];
  const planner = (conversation) =>
    conversation.assignment.includes("Brackets?") ? writesPlan(plan)(conversation) : call("ask_user", { questions });
  const user = await aUser({ roles: { planner } });
  for (const [name, value] of Object.entries(user.environment)) vi.stubEnv(name, value);
  const typed = ["B", "", "Visitors"];
  const invocation = {
    repository: await findRepository(user.directory),
    terminal: { interactive: true, say() {}, ask: async () => typed.shift() },
    secrets: new Secrets(),
    signal: new AbortController().signal,
    scratch: user.elsewhere,
    usage: { ...noUsage },
  };

  const { result } = await writePlan(await openSession(invocation, null), "Add a banner");

  expect(result).toMatchObject({ outcome: "planned", file: "plans/add-a-banner.md" });
  expect(user.model.requests.at(-1).assignment).toContain("> 1. Square\n> 3. Visitors\n");
});
