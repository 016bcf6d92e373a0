import { homedir } from "node:os";
import { execa } from "execa";
import { expect, onTestFinished, test, vi } from "vitest";
import { commitFiles } from "../git/sample-repository.ts";
import { onEachBackEnd } from "./back-ends.ts";
import { isRunning, sleeper } from "./sleeper.ts";

onEachBackEnd(({ open, openRepository, newRepository, wanted }) => {
  test("a result holds the exit code and both streams in order, without colours", async () => {
    const { run } = await open();
    const command = String.raw`printf '\033[31mone\033[0m\0\n'; echo two > /dev/stderr; echo three; exit 3`;
    expect(await run(command)).toMatchObject({ command, exitCode: 3, timedOut: false, output: "one\ntwo\nthree\n" });
  });

  test("a pipeline fails if any part does, and input is at its end at once", async () => {
    const { run } = await open();
    expect(await run("cat; false | cat")).toMatchObject({ exitCode: 1, output: "" });
  });

  test("a command gets the repository's variables and a home of its own, and none of the server's", async () => {
    vi.stubEnv("DUMMY_SECRET", "hunter2");
    onTestFinished(() => void vi.unstubAllEnvs());
    const { sh } = await open({}, { env: { GREETING: "two words" } });
    const variables = (await sh("env")).split("\n");
    expect(variables).toEqual(expect.arrayContaining(["GREETING=two words", "CI=true"]));
    // Projects test their own colours, and the codes are taken out of the output anyway.
    expect(variables).not.toContain("NO_COLOR=1");
    expect(variables).not.toContain("DUMMY_SECRET=hunter2");
    expect(variables).not.toContain(`HOME=${homedir()}`);
    await sh("echo kept > ~/note");
    expect(await sh("cat ~/note; locale charmap")).toBe("kept\nUTF-8\n");
  });

  test("the server's or the image's Node is on PATH, after the repository's .venv", async () => {
    const { sh } = await open();
    expect(await sh("node --version")).toMatch(wanted === "container" ? /^v\d/ : `${process.version}\n`);
    await sh("mkdir -p .venv/bin; echo 'echo local' > .venv/bin/node; chmod +x .venv/bin/node");
    expect(await sh("node")).toBe("local\n");
  });

  test("git shows a clean work tree and 50 commits of history", async () => {
    const repository = await newRepository({});
    await execa("bash", ["-c", "for n in {1..55}; do git commit -q --allow-empty -m $n; done"], {
      cwd: repository.directory,
      env: { GIT_CONFIG_GLOBAL: "/dev/null", GIT_AUTHOR_NAME: "A", GIT_COMMITTER_NAME: "A", EMAIL: "a@example.com" },
    });
    const { sh } = await openRepository({ ...repository, head: await commitFiles(repository.directory, { a: "1" }) });
    expect(await sh("git status --short; git rev-list --count HEAD")).toBe("50\n");
  });

  test("long output keeps its start and its end", async () => {
    const output = await (await open()).sh("seq 1000000");
    expect(output).toMatch(/^1\n2\n.*\n\[\d+ bytes cut\]\n.*\n1000000\n$/s);
    expect(output.length).toBeLessThan(31 * 1024);
  });

  test("a command is killed at its time limit, even if it ignores SIGTERM", async () => {
    const { run } = await open();
    const sleep = sleeper();
    expect(await run(`trap '' TERM; ${sleep}; echo late`, { timeoutMs: 300 })).toMatchObject({
      exitCode: null,
      timedOut: true,
    });
    await expect.poll(() => isRunning(sleep)).toBe(false);
  });

  test("a background child neither holds up the result nor outlives it", async () => {
    const { run } = await open();
    const sleep = sleeper();
    expect(await run(`${sleep} & sleep 0.1; echo done`)).toMatchObject({ exitCode: 0, output: "done\n" });
    await expect.poll(() => isRunning(sleep)).toBe(false);
  });

  test("a child that leaves the process group with the pipes does not hold up the result", async () => {
    const { run } = await open();
    // It ends at its first write after the pipes have closed.
    expect(await run("set -m; while echo .; do sleep 0.1; done & sleep 0.1")).toMatchObject({ exitCode: 0 });
  });

  test("an abort ends the command and rejects with its reason", async () => {
    const controller = new AbortController();
    const { run, workspace } = await open({}, { signal: controller.signal });
    const sleep = sleeper();
    const running = run(sleep);
    await expect.poll(() => isRunning(sleep), { timeout: 30_000 }).toBe(true);
    controller.abort(new Error("no longer wanted"));
    await expect(running).rejects.toThrow("no longer wanted");
    await expect(workspace.files.list("")).rejects.toThrow("no longer wanted");
    await expect.poll(() => isRunning(sleep)).toBe(false);
  });

  test("a service runs beside the command, ends with it, and is quoted only on failure", async () => {
    const { run } = await open();
    const sleep = sleeper();
    const services = [`echo listening; touch "$TMPDIR/up"; ${sleep}`];
    const wait = 'until rm "$TMPDIR/up" 2>/dev/null; do sleep 0.05; done; echo ran';
    expect(await run(wait, { services })).toMatchObject({ exitCode: 0, output: "ran\n" });
    await expect.poll(() => isRunning(sleep)).toBe(false);
    expect((await run("echo ran; false", { services: ["echo listening"] })).output).toBe(
      "[output of the services]\nlistening\n[output of the command]\nran\n",
    );
  });

  test("a command that no process could be given fails with the cause", async () => {
    const { run } = await open();
    for (const command of ["echo \0", `: ${"x".repeat(200_000)}`]) {
      expect(await run(command)).toMatchObject({ exitCode: 126, output: expect.stringContaining("and no NUL") });
    }
  });
});
