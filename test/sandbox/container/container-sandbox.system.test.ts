import { randomUUID } from "node:crypto";
import { readdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { execa } from "execa";
import { beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { chooseSandbox } from "../../../src/sandbox/choose-sandbox.ts";
import { directoryLabel } from "../../../src/sandbox/container/engine.ts";
import { SandboxError } from "../../../src/sandbox/sandbox.ts";
import { useBackEnd } from "../back-ends.ts";
import { testContainer } from "../container-available.ts";
import { isRunning, sleeper } from "../sleeper.ts";

const { engine, image: testImage } = testContainer;
const { open, newDirectory, newRepository, cloneOf } = useBackEnd("container");
// These tests start many containers, which is slow on a busy machine.
vi.setConfig({ testTimeout: 400_000 });
const patiently = { timeout: 180_000, interval: 200 };

const choose = (directory: string, image = testImage) =>
  chooseSandbox({ wanted: "container", directory, secretPaths: [], container: { engine, image } });

async function aCheckout() {
  const repository = await newRepository({});
  return { gitDir: (await cloneOf(repository)).gitDir, commit: repository.head, env: {} };
}

async function containersOf(directory: string) {
  const args = ["ps", "--all", "--quiet", `--filter=label=${directoryLabel(directory)}`];
  return (await execa(engine, args, { lines: true })).stdout;
}

/** The test image with one of its programs made useless, and more variables. */
async function anImageWithout(program: string, variables = "") {
  const [context, name] = [await newDirectory(), `localhost/planfirst-test-${randomUUID()}`];
  const { stdout } = await execa(engine, ["image", "inspect", "--format={{index .Config.Env 0}}", testImage]);
  const folder = program === "node" ? stdout.split(/[=:]/)[1] : "/usr/bin";
  await writeFile(join(context, "blank"), "");
  const steps = [`FROM ${testImage}`, `COPY blank ${folder}/${program}`, `ENV NAME=${name} ${variables}`];
  await writeFile(join(context, "Dockerfile"), steps.join("\n"));
  await execa(engine, [
    "build",
    "--pull=false",
    `--tag=${name}`,
    ...(engine === "podman" ? ["--layers=false"] : []),
    context,
  ]);
  onTestFinished(async () => void (await execa(engine, ["rmi", name])));
  return name;
}

describe("a repository's image", () => {
  test("is used, with its variables and with caches in the home, and needs no Node for setup's network", async () => {
    const image = await anImageWithout("node", "CARGO_HOME=/usr/local/cargo");
    const { run } = await open({}, { image });
    const { output } = await run('echo "$NAME $CARGO_HOME"; curl -s http://127.0.0.1:1', { network: true });
    expect(output).toContain(`${image} /home/sandbox/.cargo\nSetup may not reach 127.0.0.1:1`);
  });

  test("is refused with the command that pulls it, if the engine does not have it", async () => {
    const image = "localhost/planfirst-absent:1";
    const fix = `The image \`${image}\` is not on the server. Run \`${engine} pull ${image}\` there.`;
    await expect(open({}, { image })).rejects.toEqual(new SandboxError(fix));
  });

  test("is refused, and not quoted, if its name could be an option", async () => {
    await expect(open({}, { image: "--help" })).rejects.toThrow(/^`image` is not the name of an image/);
  });

  test.each(["git", "bash"])("is refused if it lacks %s", async (program) => {
    const image = await anImageWithout(program);
    await expect(open({}, { image })).rejects.toThrow(
      new RegExp(`^The image \`${image}\` lacks (/bin/)?${program}\\.`),
    );
  });

  test("is served even if the operator's image is missing", async () => {
    const choice = await choose(await newDirectory(), "localhost/planfirst-absent");
    if (choice.kind !== "missing") return expect.unreachable();
    expect(choice.reason).toContain(`${engine} pull localhost/planfirst-absent`);
    const { signal } = new AbortController();
    const workspace = await choice.forOwnImages.open({ ...(await aCheckout()), image: testImage, signal });
    onTestFinished(workspace.close);
    expect(await workspace.run("true", { timeoutMs: 60_000 })).toMatchObject({ exitCode: 0 });
  });
});

test("the server's own proxy settings reach no container", async () => {
  vi.stubEnv("ALL_PROXY", "http://me:hunter2@127.0.0.1:1");
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(await (await open()).sh("cat /proc/1/environ")).not.toContain("hunter2");
});

describe("no container and no file is left", () => {
  let directory: string;
  beforeEach(async () => {
    directory = join(await newDirectory(), 'a "b", c:d');
  });

  test("after time limits that fall while containers start, nor after a close in mid-command", async () => {
    const choice = await choose(directory);
    if (choice.kind !== "ready") return expect.unreachable(choice.reason);
    const workspace = await choice.sandbox.open({ ...(await aCheckout()), signal: new AbortController().signal });
    await Promise.all([1, 100, 300].map((timeoutMs) => workspace.run("sleep 300", { timeoutMs })));
    expect(await containersOf(directory)).toEqual([]);

    const sleep = sleeper();
    const command = `mkdir -p ~/a/b; chmod 0 ~/a; ${sleep}`;
    const running = workspace.run(command, { timeoutMs: 600_000, network: true }).catch((error) => error.message);
    await expect.poll(() => isRunning(sleep), patiently).toBe(true);
    await workspace.close();
    expect(await running).toBe("The workspace is closed.");
    expect(await containersOf(directory)).toEqual([]);
    expect((await readdir(directory)).filter((name) => name.startsWith("workspace"))).toEqual([]);
  });

  test("after the server is killed: at once, or at the next start if a command has stopped its own watch", async () => {
    const [plain, stubborn] = [sleeper(), sleeper()];
    const options = { wanted: "container", directory, secretPaths: [], container: testContainer };
    const source = `
      import { chooseSandbox } from "${new URL("../../../src/sandbox/choose-sandbox.ts", import.meta.url)}";
      const { sandbox } = await chooseSandbox(${JSON.stringify(options)});
      const workspace = await sandbox.open({ ...${JSON.stringify(await aCheckout())}, signal: new AbortController().signal });
      workspace.run("${plain}", { timeoutMs: 600000, network: true });
      workspace.run("read -r watch _ < /proc/1/task/1/children; kill -STOP $watch; ${stubborn}", { timeoutMs: 600000 });`;
    const server = execa(process.execPath, ["--import=tsx", "--input-type=module", "-e", source], { reject: false });
    onTestFinished(() => void server.kill("SIGKILL"));
    await expect.poll(async () => (await isRunning(plain)) && isRunning(stubborn), patiently).toBe(true);
    expect(await containersOf(directory)).toHaveLength(3);

    server.kill("SIGKILL");
    await server;
    await expect.poll(() => containersOf(directory), patiently).toHaveLength(1);
    expect(await isRunning(plain)).toBe(false);

    await choose(directory);
    expect(await containersOf(directory)).toEqual([]);
    expect((await readdir(directory)).filter((name) => name.startsWith("workspace"))).toEqual([]);
  });
});
