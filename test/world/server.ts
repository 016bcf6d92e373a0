import { once } from "node:events";
import { createServer } from "node:net";
import { execa } from "execa";
import { until } from "./until.ts";

export async function freePort(): Promise<number> {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return port;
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
