import { execa } from "execa";
import { freePort } from "../../test/world/server.ts";
import { until } from "../../test/world/until.ts";

export type Worker = Awaited<ReturnType<typeof startWorker>>;

/** One `planfirst serve`, which can be ended and started again on the same port and data. */
export async function startWorker(main: string, cwd: string, env: Record<string, string>) {
  const port = await freePort();
  const { PATH, HOME } = process.env;
  let log = "";
  let child;
  let endedOnPurpose = false;
  const deaths: string[] = [];

  function spawn() {
    endedOnPurpose = false;
    child = execa(process.execPath, [main, "serve"], {
      cwd,
      env: { PATH, HOME, HOST: "127.0.0.1", PORT: String(port), ...env },
      extendEnv: false,
      all: true,
      buffer: false,
      reject: false,
      forceKillAfterDelay: false,
    });
    child.all.on("data", (chunk) => {
      log += chunk;
    });
    child.on("exit", (code, signal) => {
      if (!endedOnPurpose) deaths.push(`A server ended by itself (${signal ?? code}):\n${log.slice(-1500)}`);
    });
  }

  const isHealthy = async () => (await fetch(`http://127.0.0.1:${port}/healthz`).catch(() => null))?.status === 200;
  const hasEnded = () => child.exitCode !== null || child.signalCode !== null;

  return {
    port,
    deaths,
    log: () => log,
    async start() {
      spawn();
      await until("a server is healthy", async () => hasEnded() || (await isHealthy()), 120_000);
    },
    signal: (signal: "SIGSTOP" | "SIGCONT") => child.kill(signal),
    async end(signal: "SIGKILL" | "SIGTERM") {
      if (!child) return;
      endedOnPurpose = true;
      child.kill(signal);
      await until(`a server has ended on ${signal}`, hasEnded);
    },
  };
}
