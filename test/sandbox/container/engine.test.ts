import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { accountInside, confinement, findEngine, variableOptions } from "../../../src/sandbox/container/engine.ts";
import { defaultLimits } from "../../../src/sandbox/limits.ts";
import { useScratch } from "../../git/scratch.ts";

const { newDirectory } = useScratch();
afterEach(() => void vi.unstubAllEnvs());

async function dockerThatSays(info: object | null) {
  const bin = await newDirectory();
  if (info) await writeFile(join(bin, "docker"), `#!/bin/sh\necho '${JSON.stringify(info)}'`, { mode: 0o755 });
  vi.stubEnv("PATH", bin);
  return findEngine("docker");
}

const docker = (...SecurityOptions: string[]) => ({ ServerVersion: "28.2.2", PidsLimit: true, SecurityOptions });
const podman = (rootless: boolean) => ({ host: { cgroupControllers: ["pids"], security: { rootless } } });

test.each([
  ["Docker", docker("name=seccomp,profile=builtin"), ["--user=501:20"]],
  ["rootless Docker", docker("name=rootless"), ["--user=0:0"]],
  ["Podman by Docker's name", podman(false), ["--user=501:20"]],
  ["rootless Podman", podman(true), ["--user=1000:1000", "--userns=keep-id:uid=1000,gid=1000"]],
])("on %s a command runs as the account that is the server's on the host", async (_, info, expected) => {
  const found = await dockerThatSays(info);
  if (found.kind !== "found") return expect.unreachable(found.cause);
  const options = confinement(found.engine, accountInside(found.engine, { uid: 501, gid: 20 }), defaultLimits);
  expect(options.filter((option) => option.startsWith("--user"))).toEqual(expected);
});

test.each([
  [null, "it is not installed"],
  [{ ServerVersion: "", PidsLimit: false }, "`docker info` describes no running engine"],
])("a client that says %j is no engine", async (info, cause) => {
  expect(await dockerThatSays(info)).toEqual({ kind: "failed", cause });
});

test("a proxy variable that nobody set is named, so that Docker's client does not fill in its own", () => {
  const options = variableOptions({ HTTP_PROXY: "ours" }, []);
  expect(options.filter((option) => /HTTPS?_PROXY/.test(option))).toEqual([
    "--env=HTTPS_PROXY",
    "--env=HTTP_PROXY=ours",
  ]);
});
