import { once } from "node:events";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { execa } from "execa";
import { expect, inject, onTestFinished, test } from "vitest";
import { aFolder } from "../stand-in/fixture.ts";
import { freePort } from "../world/server.ts";

/** The `PATH` holds only what a test puts into `cwd`, so there is no sandbox. */
function planfirst(command: string, cwd: string, port: number) {
  const env = { PATH: cwd, HOST: "127.0.0.1", PORT: String(port), PLANFIRST_SANDBOX: "container" };
  const child = execa(process.execPath, [inject("planfirst"), command], { cwd, env, extendEnv: false, reject: false });
  onTestFinished(() => void child.kill());
  return child;
}

test("planfirst setup shows what partial credentials lack and how to get a sandbox, and stops on a signal", async () => {
  const cwd = await aFolder();
  writeFileSync(join(cwd, ".env"), "APP_ID=7\n");
  writeFileSync(join(cwd, "apt-get"), "");
  const child = planfirst("setup", cwd, await freePort());
  const [link] = /http:\S+/.exec(String(await once(child.stdout, "data")));

  const page = await (await fetch(`${link}sandbox`, { method: "POST", body: "" })).text();
  expect(page).toContain("WEBHOOK_SECRET is not set");
  expect(page).toMatch(/<pre>.*install podman.*<\/pre>/);
  child.kill("SIGTERM");
  expect((await child).exitCode).toBe(0);
  expect(readdirSync(cwd).sort()).toEqual([".env", "apt-get"]);
});

test("a first start names a port that is taken, and a .env that cannot be read", async () => {
  const cwd = await aFolder();
  const squatter = createServer().listen(0, "127.0.0.1");
  await once(squatter, "listening");
  onTestFinished(() => void squatter.close());
  const start = () => planfirst("serve", cwd, squatter.address().port);

  expect(await start()).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining(`Port ${squatter.address().port} is already in use`),
  });
  mkdirSync(join(cwd, ".env"));
  expect(await start()).toMatchObject({ exitCode: 1, stderr: expect.stringContaining(".env cannot be used: EISDIR") });
});
