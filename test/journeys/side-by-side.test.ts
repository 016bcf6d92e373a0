import { expect, test } from "vitest";
import { call } from "../scripted-model/replies.ts";
import { taskOf, writesFiles, writesPlan } from "../world/script.ts";
import { gate, until } from "../world/until.ts";
import { creates, implementerWith, landedTasks, openChecks, planWithTasks } from "./implementing.ts";
import { anApprovedPlan, aPlanInReview } from "./journey.ts";
import { solutions } from "./sample.ts";

test("four tasks run at once and land one on top of the other, and one with Setup runs alone", async () => {
  const names = ["T1", "T2", "T3", "T4", "T5", "T6"];
  const text = planWithTasks(
    ...names.map((name) => [...creates(name), ...(name === "T6" ? ["Setup: `node -v`"] : [])]),
  );
  const [first, last] = [gate(), gate()];
  const world = await aPlanInReview({
    model: {
      planner: writesPlan(text),
      async implementer(conversation) {
        const task = taskOf(conversation);
        await (task === "T6" ? last : first).pass();
        return writesFiles({ [`src/${task}.js`]: `export const name = "${task}";\n` });
      },
    },
  });
  const { maintainer, pull, settled, conversations } = world;

  await maintainer.approve(pull);
  await until("four tasks have begun", () => conversations("implementer").length === 4);
  await settled({ despiteJobs: true });
  expect(await maintainer.verdicts(pull)).toMatchObject({ T1: "in_progress", T4: "in_progress", T5: "queued" });

  first.open();
  await last.reached;
  expect((await landedTasks(world)).sort()).toEqual(names.slice(0, 5));

  last.open();
  await settled();
  expect(conversations("implementer")).toHaveLength(6);
  expect((await maintainer.commits(pull)).map(({ parents }) => parents.length)).toEqual(Array(7).fill(1));
  expect((await maintainer.verdicts(pull)).planfirst).toBe("success");
  expect(await openChecks(world)).toEqual([]);
});

test("a change that passed alone and fails beside another goes back to the model, and spends no attempt", async () => {
  const text = planWithTasks(creates("one"), creates("two"));
  const [oneLanded, twoBegan] = [gate(), gate()];
  const refusesOne = 'import { existsSync } from "node:fs";\nif (existsSync("src/one.js")) throw new Error("clash");\n';
  const world = await aPlanInReview({
    model: {
      planner: writesPlan(text),
      implementer: implementerWith({
        T1: () => twoBegan.reached.then(() => writesFiles({ "src/one.js": "export {};\n" })),
        async T2({ assignment }) {
          twoBegan.pass();
          await oneLanded.pass();
          return writesFiles({ "src/two.js": assignment.includes("Error: clash") ? "export {};\n" : refusesOne });
        },
      }),
    },
  });
  const { maintainer, pull, branch, settled, conversations } = world;

  await maintainer.approve(pull);
  await until("T1 has landed", async () => (await landedTasks(world)).length === 1);
  oneLanded.open();
  await settled();

  expect(conversations("implementer").at(-1).assignment).toMatch(/attempt 1 of 3.*newer commits have broken it/s);
  expect(await landedTasks(world)).toEqual(["T1", "T2"]);
  expect(await maintainer.read(branch, "src/two.js")).toBe("export {};\n");
  expect((await maintainer.pull(pull)).body).not.toContain("failed attempt");
});

test("a later task is told what earlier ones remembered, but not what a discarded attempt did", async () => {
  const remembers = (note, files) => [call("remember", { note }), ...writesFiles(files)];
  const { maintainer, pull, conversations } = await anApprovedPlan({
    model: {
      implementer: implementerWith({
        T1: ({ assignment }) =>
          assignment.includes("attempt 2") ? remembers("shout is pure", solutions.T1) : remembers("a dead end", {}),
      }),
    },
  });

  const { assignment } = conversations("implementer").find((conversation) => taskOf(conversation) === "T3");
  expect(assignment).toContain("shout is pure");
  expect(assignment).not.toContain("a dead end");
  expect((await maintainer.pull(pull)).body).toMatch(/Key decisions.*shout is pure/s);
});
