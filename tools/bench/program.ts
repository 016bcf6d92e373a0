import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import { freePort } from "../../test/world/server.ts";

export const bareProbot = [join(import.meta.dirname, "bare-probot.js")];

const START_WITHIN_MS = 60_000;

/** Starts planfirst or the bare Probot app in one way, with one environment, and times it until it answers. */
export async function startProgram(args: string[], cwd: string, settings: Record<string, string>) {
  const port = await freePort();
  const env = { PATH: process.env.PATH, HOME: process.env.HOME, ...settings, HOST: "127.0.0.1", PORT: String(port) };
  const began = performance.now();
  const child = execa(process.execPath, args, { cwd, env, extendEnv: false, stdout: "ignore", reject: false });
  const stop = async (signal: NodeJS.Signals = "SIGTERM") => {
    child.kill(signal);
    return (await child).stderr;
  };

  while (!(await fetch(`http://127.0.0.1:${port}/ping`).catch(() => null))?.ok) {
    if (child.exitCode !== null || performance.now() - began > START_WITHIN_MS) {
      throw new Error(`${args.join(" ")} did not start:\n${await stop("SIGKILL")}`);
    }
    await sleep(10);
  }
  return { pid: child.pid, port, readyMs: performance.now() - began, stop };
}
