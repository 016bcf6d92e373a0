import { expect, test } from "vitest";
import { verify as runVerify } from "../../src/jobs/verify.ts";
import { verifyJob } from "../../src/run/job.ts";
import { git } from "../git/sample-repository.ts";
import { isRunning, sleeper } from "../sandbox/sleeper.ts";
import { useWorkbench } from "./workbench.ts";

const aWorkbench = useWorkbench();

test("a command that hangs is stopped with all that it forked, and is not run again", async () => {
  const [child, parent] = [sleeper(), sleeper()];
  const { verify } = await aWorkbench({ timeLimitMs: 1_000 });

  const { runs, flaky } = await verify(`test -e ran && exit; touch ran; ${child} & ${parent}`);

  expect({ runs, flaky }).toMatchObject({ runs: [{ exitCode: null, timedOut: true }], flaky: [] });
  expect([await isRunning(child), await isRunning(parent)]).toEqual([false, false]);
});

test("a command that leaves a child behind passes, and the child ends", async () => {
  const child = sleeper();
  const { verify } = await aWorkbench();

  expect((await verify(`${child} & grep new a.txt`)).runs).toMatchObject([{ exitCode: 0, output: "new\n" }]);
  expect(await isRunning(child)).toBe(false);
});

test("a command that passes the second time is flaky; one that fails twice keeps its first output", async () => {
  const flaky = "test -e one || { touch one; exit 1; }";
  const { verify } = await aWorkbench();

  expect(await verify(flaky, "echo try >> two; cat two; exit 3", "true")).toMatchObject({
    runs: [{ exitCode: 0 }, { exitCode: 3, output: "try\n" }, { exitCode: 0 }],
    flaky: [flaky],
  });
});

test("every command can talk to the services, which get the repository's variables", async () => {
  const { verify } = await aWorkbench({
    files: {
      "db.cjs": 'require("net").createServer((client) => client.end(process.env.ROWS)).listen("db.sock");',
      "ask.cjs": 'require("net").connect("db.sock").pipe(process.stdout);',
    },
    settings: { services: ["node db.cjs"], env: { ROWS: "3 rows" } },
  });
  const ask = "until test -S db.sock; do sleep 0.05; done; node ask.cjs && rm db.sock";

  expect(await verify(ask, ask)).toMatchObject({ runs: Array(2).fill({ exitCode: 0, output: "3 rows" }), flaky: [] });
});

test("a setup that only the change breaks is the change's failure", async () => {
  const { verify } = await aWorkbench({ settings: { setup: ["grep old a.txt"] } });

  expect((await verify("true")).runs).toMatchObject([{ command: "grep old a.txt", exitCode: 1 }]);
});

test.each([
  ["fails", "exit 7", { exitCode: 7 }],
  ["hangs", sleeper(), { timedOut: true }],
])("a setup that %s without the change too is a fault outside the task", async (_, command, ending) => {
  const { verify } = await aWorkbench({ settings: { setup: [command] }, timeLimitMs: ending.timedOut ? 200 : 60_000 });

  await expect(verify("true")).rejects.toMatchObject({ name: "JobFault", command: ending });
});

test("a network that fails setup once is not blamed on the change", async () => {
  const { verify, context } = await aWorkbench({ settings: { setup: ['test "$NETWORK" = up'] } });
  const { sandbox } = context.sandbox;
  const outages = ["down"];
  const open = (checkout) => sandbox.open({ ...checkout, env: { NETWORK: outages.pop() ?? "up" } });
  context.sandbox = { kind: "ready", sandbox: { ...sandbox, open } };

  expect((await verify("grep new a.txt")).runs).toMatchObject([{ command: "grep new a.txt", exitCode: 0 }]);
});

test.each([
  ["Fix it", "verified"],
  ["Rebased\n\nPlan-Task: T1", "untouched"],
  ["Squashed\n\nPlan-Task: T1\n\nPlan-Task: T2", "verified"],
])("after a push of %j to a file that T1 and T2 share, T2 is %s", async (message, kind) => {
  const { context, repository } = await aWorkbench();
  const { directory, head: base } = repository;
  await git(directory, "rm", "a.txt");
  await git(directory, "commit", "--message", message);
  const commit = await git(directory, "rev-parse", "HEAD");
  const files = [{ action: "edit", path: "a.txt" }];
  const byHand = { subject: "second", taskId: "T2", files, pushes: [{ commit, parent: base }], base };

  expect(await runVerify({ commit, patch: null, commands: ["true"], byHand }, context)).toMatchObject({ kind });
});

test.each([
  ["full is a fault outside the task", 12, { name: "JobFault" }],
  ["not full is the task's failure", 2 ** 30, { runs: [{ exitCode: 1 }] }],
])("a complaint about disk space on a disk that is %s", async (_, free, outcome) => {
  const { verify } = await aWorkbench({
    files: { df: `#!/bin/sh\necho "/dev/disk 2000000000 5000 ${free} 99% /"\n` },
    settings: { setup: ["install df ~/.local/bin"] },
  });

  expect(await verify("echo No space left on device; exit 1").catch((error) => error)).toMatchObject(outcome);
});

test("a change that breaks CI's build fails, although a step that fails on the base too stops nothing", async () => {
  const steps = ["./absent", "grep -q old a.txt", "make test"].map((run) => ({ run }));
  const ci = { on: "push", jobs: { test: { "runs-on": "ubuntu-latest", steps } } };
  const { verify } = await aWorkbench({ files: { ".github/workflows/ci.yml": JSON.stringify(ci) } });
  expect((await verify("true")).runs).toMatchObject([{ command: "grep -q old a.txt", exitCode: 1 }]);
});

test("the preflight adds the plan only after setup, which has a network", async () => {
  const { context, repository } = await aWorkbench({ settings: { setup: ["npm config list", "ls > saw"] } });
  const preflight = { planPath: "new.md", planText: "Plan.", later: [] };
  const job = verifyJob({ key: "k", commit: repository.head, commands: ["cat new.md saw"], preflight });
  expect((await runVerify(job, context)).runs[0].output).toBe("Plan.a.txt\nplan.md\nsaw\n");
});
