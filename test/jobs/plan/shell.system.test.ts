import { once } from "node:events";
import { expect, test, vi } from "vitest";
import { plannerShell } from "../../../src/jobs/plan/shell.ts";
import { SandboxError } from "../../../src/sandbox/sandbox.ts";
import { bubblewrapMissing } from "../../sandbox/bubblewrap-available.ts";
import { useWorkbench } from "../workbench.ts";

const aWorkbench = useWorkbench();

async function runs(commands: string[], options = {}, more = {}) {
  const { context, repository } = await aWorkbench(options);
  const job = { commit: repository.head, planPath: "plans/1.md" };
  const { tools, close } = plannerShell(job, { ...context, ...more }, () => "# Draft\n");
  const results = [];
  for (const command of commands) results.push(await tools[0].call({ command }));
  await close();
  return results;
}

test.skipIf(bubblewrapMissing)("tests run on what setup installed and on the draft, and no change lasts", async () => {
  const [first, second, third] = await runs(
    ["cat deps plans/1.md; mkdir out; touch out/log", "echo new | tee a.txt b.txt", "cat a.txt deps; ls b.txt"],
    { files: { ".gitignore": "out\n" }, settings: { setup: ["echo installed > deps"] } },
  );
  expect(first).toBe("Exit code 0. Output:\ninstalled\n# Draft");
  expect(second).toContain("Refused: what this changed in the repository is undone");
  expect(third).toMatch(/old\ninstalled\n.*No such file/);
});

test.skipIf(bubblewrapMissing)("a setup that fails is the planner's news, and it keeps its shell", async () => {
  const [result] = await runs(["cat a.txt"], { settings: { setup: ["echo no registry; exit 1"] } });
  expect(result).toMatch(/setup failed.*no registry.*old/s);
});

test.skipIf(bubblewrapMissing)("a step of CI's that fails is told once", async () => {
  const steps = [{ run: "./get-data" }, { run: "make test" }];
  const ci = JSON.stringify({ on: "push", jobs: { test: { "runs-on": "ubuntu-latest", steps } } });
  const results = await runs(["true", "true"], { files: { ".github/workflows/ci.yml": ci } });
  expect(results).toEqual([expect.stringContaining("without `./get-data`"), "Exit code 0. No output."]);
});

test("setup can begin before any command, and the end of planning does not wait for it", async () => {
  const { context, repository } = await aWorkbench();
  const open = vi.fn(({ signal }) => once(signal, "abort").then(() => signal.throwIfAborted()));
  const sandbox = { kind: "ready", sandbox: { confines: true, open } };
  const shell = plannerShell({ commit: repository.head, planPath: "plans/1.md" }, { ...context, sandbox }, () => null);
  shell.prepare();
  shell.prepare();
  await vi.waitUntil(() => open.mock.calls.length > 0, { timeout: 60_000 });
  await shell.close();
  expect(open.mock.calls.map(([{ signal }]) => signal.aborted)).toEqual([true]);
});

test("a workspace that does not open is the planner's news, and no fault of the job", async () => {
  const sandbox = { confines: true, open: () => Promise.reject(new SandboxError("The image lacks git.")) };
  const [result] = await runs(["ls"], {}, { sandbox: { kind: "ready", sandbox } });
  expect(result).toContain("The image lacks git. Go on");
});
