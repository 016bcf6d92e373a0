import { once } from "node:events";
import { readdir, writeFile } from "node:fs/promises";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { onEachThatConfines } from "./back-ends.ts";
import { isRunning, sleeper } from "./sleeper.ts";

onEachThatConfines(({ open, newDirectory, wanted }) => {
  test("the server's environment is in no process that a command can see", async () => {
    vi.stubEnv("DUMMY_SECRET", "hunter2");
    onTestFinished(() => void vi.unstubAllEnvs());
    const environments = await (await open()).sh("cat /proc/1/environ /proc/$$/environ");
    expect(environments).toContain("CI=true");
    expect(environments).not.toContain("hunter2");
  });

  test("a key file on the host does not exist for a command", async () => {
    const key = join(await newDirectory(), "key.pem");
    await writeFile(key, "dummy key");
    const { run } = await open();
    expect((await run(`cat ${key}`, { network: true })).output).toContain("No such file");
  });

  test("the repository's variables do not reach the processes that build the sandbox", async () => {
    const outside = await newDirectory();
    const startup = join(await newDirectory(), "startup.sh");
    await writeFile(startup, `touch ${outside}/ran`);
    await (await open({}, { env: { BASH_ENV: startup } })).sh("true");
    expect(await readdir(outside)).toEqual([]);
  });

  test("a command cannot write outside the workspace, nor to the clone's objects", async () => {
    const outside = await newDirectory();
    const { run } = await open();
    // An engine gives each container a small /dev of its own, which root can write.
    const dev = wanted === "bubblewrap" ? ["/dev/x"] : [];
    for (const path of ["/x", "/etc/passwd", '"$(cat .git/objects/info/alternates)/x"', ...dev]) {
      expect((await run(`touch ${path}`)).output).toContain("Read-only file system");
    }
    await run(`mkdir -p ${outside}; touch ${outside}/x`);
    expect(await readdir(outside)).toEqual([]);
  });

  test("readOnly leaves /tmp writable, but neither the work tree nor its .git", async () => {
    const { run, sh } = await open({ a: "1" });
    for (const command of ["echo 2 > a", "touch new", "git branch other"]) {
      expect((await run(command, { readOnly: true })).exitCode).not.toBe(0);
    }
    expect(await sh("cp a /tmp; cat /tmp/a; git status --short", { readOnly: true })).toBe("1");
  });

  test("a server on the host's loopback cannot be reached directly, even with network", async () => {
    const server = createServer((socket) => socket.end("hello")).listen(0, "127.0.0.1");
    onTestFinished(() => void server.close());
    await once(server, "listening");
    const connect = `cat < /dev/tcp/127.0.0.1/${(server.address() as AddressInfo).port}`;
    const { run } = await open();
    expect((await run(connect)).output).toContain("Connection refused");
    expect((await run(connect, { network: true })).output).toContain("Connection refused");
  });

  test("a command and its services share a loopback", async () => {
    const services = [`node -e 'net.createServer((socket) => socket.end("hello")).listen(5432, "127.0.0.1")'`];
    const connect = "until cat 2>/dev/null < /dev/tcp/127.0.0.1/5432; do sleep 0.05; done";
    expect(await (await open()).sh(connect, { services })).toBe("hello");
  });

  test("a command has an account with a home, no privileges, and no signal ignored", async () => {
    const { sh } = await open();
    const output = await sh("id -un; echo ~sandbox; grep -E '^(SigIgn|CapEff|NoNewPrivs)' /proc/self/status");
    expect(output).toMatch(/^sandbox\n\/home\/sandbox\nSigIgn:\s0+\nCapEff:\s0+\nNoNewPrivs:\s1\n$/);
  });

  test("a detached child ends with its command", async () => {
    const { sh, workspace } = await open();
    const sleep = sleeper();
    const running = sh(`setsid ${sleep} > /dev/null 2>&1 & until [ -e finish ]; do sleep 0.05; done`);
    await expect.poll(() => isRunning(sleep), { timeout: 30_000 }).toBe(true);
    await workspace.files.write("finish", "");
    await running;
    await expect.poll(() => isRunning(sleep)).toBe(false);
  });

  test("a command that is stopped while the sandbox starts does not live on", async () => {
    const { run } = await open();
    const sleep = sleeper();
    const limits =
      wanted === "container" ? [1, 50, 100, 200, 400] : Array.from({ length: 20 }, (_, index) => 1 + 4 * index);
    await Promise.all(limits.map((timeoutMs) => run(sleep, { timeoutMs })));
    await expect.poll(() => isRunning(sleep)).toBe(false);
  });
});
