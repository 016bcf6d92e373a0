import { randomInt } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:net";
import { execa } from "execa";
import { until } from "./until.ts";

const PORTS_PER_WORKER = 500;
const firstPort = 11_000 + (Number(process.env.VITEST_POOL_ID ?? 0) % 40) * PORTS_PER_WORKER;
let portsTried = randomInt(PORTS_PER_WORKER);

/**
 * A port that stays free until a server takes it, and while that server restarts. So it is none of those that the system
 * hands out to other sockets, and each test worker has its own.
 */
export async function freePort(): Promise<number> {
  for (let tries = 0; tries < PORTS_PER_WORKER; tries++) {
    const port = firstPort + (portsTried++ % PORTS_PER_WORKER);
    const probe = createServer().listen(port, "127.0.0.1");
    if (!(await once(probe, "listening").catch(() => null))) continue;
    await once(probe.close(), "close");
    return port;
  }
  throw new Error(`No port from ${firstPort} on is free.`);
}

/** The real `planfirst serve`, as a process of its own, with `env` and nothing of the developer's settings. */
export async function startServer(main: string, cwd: string, env: Record<string, string>) {
  const child = execa(process.execPath, [main, "serve"], {
    cwd,
    env: { PATH: process.env.PATH, HOME: process.env.HOME, HOST: "127.0.0.1", ...env },
    extendEnv: false,
    all: true,
    buffer: false,
    reject: false,
    // The default of 5 s is less than the server may take to stop.
    forceKillAfterDelay: 30_000,
  });
  let log = "";
  child.all.on("data", (chunk) => {
    log += chunk;
  });

  const url = `http://127.0.0.1:${env.PORT}`;
  await until("the server is healthy", async () => {
    if (child.exitCode !== null) throw new Error(`The server did not start:\n${log}`);
    return (await fetch(`${url}/healthz`).catch(() => null))?.status === 200;
  });
  return {
    url,
    pid: child.pid,
    log: () => log,
    pause: () => child.kill("SIGSTOP"),
    resume: () => child.kill("SIGCONT"),
    async stop(signal: NodeJS.Signals = "SIGTERM") {
      child.kill(signal);
      child.kill("SIGCONT");
      return (await child).exitCode;
    },
  };
}
