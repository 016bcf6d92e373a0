import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { runJob } from "../../src/jobs/run-job.ts";
import { does, run, write } from "../journeys/shop.ts";
import { isRunning, sleeper } from "../sandbox/sleeper.ts";
import { call } from "../scripted-model/replies.ts";
import { useWorkbench } from "./workbench.ts";

const aWorkbench = useWorkbench();
const work = write("a.txt", "new\n");

test("a model that keeps answering slowly is given up on at the time limit", async () => {
  const model = ({ step }) => sleep(100, call("remember", { note: `Step ${step}.` }));
  const { change } = await aWorkbench({ model, timeLimitMs: 300 });

  expect((await change()).gaveUp).toMatch(/did not finish within .* minutes/);
});

test("a model's command that hangs ends at the time limit, and the conversation with it", async () => {
  const hang = sleeper();
  const { change } = await aWorkbench({ model: () => [work, run(hang)], timeLimitMs: 1_000 });

  expect((await change()).gaveUp).toMatch(/did not finish within .* minutes/);
  expect(await isRunning(hang)).toBe(false);
});

test("a model that always finds something new to do runs out of steps", async () => {
  const { change } = await aWorkbench({ model: ({ step }) => call("remember", { note: `Step ${step}.` }) });

  expect((await change()).gaveUp).toBe("The model did not finish within 120 steps.");
});

test("a task's Setup that fails is a fault outside the task, and no model is called", async () => {
  const { change, requests } = await aWorkbench();

  await expect(change(["echo no such package; exit 1"])).rejects.toMatchObject({
    name: "JobFault",
    message: expect.stringContaining("A Setup command of T1 failed"),
    command: { output: "no such package\n" },
  });
  expect(requests).toEqual([]);
});

test.each([
  ["is not judged", "echo 1 > conftest.py", [work], []],
  ["does not stand in for the listed files", "echo 1 > b.txt", [], ["unchanged"]],
  ["is no change once the model has undone it", "echo new > a.txt", [write("a.txt", "old\n")], ["unchanged"]],
  ["may not include the plan", "echo more >> plan.md", [work], ["forbidden"]],
])("what Setup changes %s", async (_, setup, calls, kinds) => {
  const { change } = await aWorkbench({ model: does(calls) });

  expect((await change([setup])).findings.map(({ kind }) => kind)).toEqual(kinds);
});

test("an unlisted file that Git LFS would store fails the attempt, whichever .gitattributes says so", async () => {
  const { change } = await aWorkbench({
    files: { "art/.gitattributes": "*.png filter=lfs\nicon.png -filter\n", "art/old.png": "a pointer\n" },
    model: does([work, run("rm art/old.png; echo 1 | tee art/new.png art/icon.png top.png")]),
  });

  expect((await change()).findings.filter(({ kind }) => kind === "forbidden")).toMatchObject([
    { path: "art/new.png", message: expect.stringContaining("Git LFS") },
  ]);
});

test("a submodule cannot be pointed at a commit that exists only in the workspace", async () => {
  const commit = "cd lib && git init -q && git -c user.name=a -c user.email=a@example.com commit --allow-empty -m a";
  const { change } = await aWorkbench({ submodule: "lib", model: does([work, run(commit)]) });

  expect((await change()).findings[0]).toMatchObject({ kind: "forbidden", path: "lib" });
});

test("work in a submodule's folder is refused rather than lost", async () => {
  const { change, requests } = await aWorkbench({
    submodule: "my lib",
    model: does([work, write("my lib/b.txt", "b")]),
  });

  expect((await change()).gaveUp).toBe(
    "my lib is a submodule, so files in it cannot be committed. Undo your changes there.",
  );
  expect(requests[1].results.at(-1)).toContain("my lib is a submodule");
});

// Other systems refuse such a name themselves.
test.runIf(process.platform === "linux")("a file name that GitHub cannot take is refused", async () => {
  const { change } = await aWorkbench({ model: does([work, run(String.raw`touch $'caf\351'`)]) });

  expect((await change()).gaveUp).toContain("is not UTF-8");
});

test("after an interruption, what a Setup made the first time is kept, and is not held against the model", async () => {
  const model = ({ step }) => (step === 0 ? work : call("finish_task", { summary: "Done." }));
  const { change, context, checkpoints } = await aWorkbench({ model });
  const setup = ["echo made > migration-$RANDOM$RANDOM.sql"];
  const whole = await change(setup);

  context.checkpoint.saved = checkpoints[1];
  expect(await change(setup)).toEqual(whole);
  expect(whole).toMatchObject({ findings: [], paths: ["a.txt", expect.stringMatching(/^migration/)] });
});

test("a checkpoint whose commit cannot be set up is dropped once the branch has moved", async () => {
  const model = ({ step }) => (step === 0 ? work : call("finish_task", { summary: "Done." }));
  const { change, context, checkpoints } = await aWorkbench({ model });
  await change();
  const [saved] = checkpoints.splice(0);
  const broken = {
    ...context,
    settings: { ...context.settings, setup: ["false"] },
    checkpoint: { ...context.checkpoint, saved },
  };

  await expect(runJob(saved.work.job, broken)).rejects.toThrow("setup failed");
  expect(checkpoints).toEqual([]);
  expect(await runJob({ ...saved.work.job, commit: "another" }, broken)).toBeNull();
  expect(checkpoints).toEqual([null]);
});
