import PQueue from "p-queue";
import type { Lane, Queue } from "./queue.ts";

export function createInProcessQueue({ handler, concurrency }: Lane): Queue {
  const workers = new PQueue({ concurrency });
  const states = new Map<string, "queued" | "running" | "woken-again">();
  const timers = new Map<string, NodeJS.Timeout>();
  let closed = false;

  async function run(key: string): Promise<void> {
    states.set(key, "running");
    await handler(key);
    const again = states.get(key) === "woken-again";
    states.delete(key);
    if (again) enqueue(key);
  }

  function wake(key: string, delayMs = 0): void {
    if (closed) return;
    clearTimeout(timers.get(key));
    timers.delete(key);
    if (delayMs > 0) timers.set(key, setTimeout(wake, delayMs, key));
    else enqueue(key);
  }

  function enqueue(key: string): void {
    if (closed) return;
    if (!states.has(key)) {
      states.set(key, "queued");
      void workers.add(() => run(key));
    } else if (states.get(key) === "running") {
      states.set(key, "woken-again");
    }
  }

  return {
    async start() {},
    wake,
    async close() {
      closed = true;
      for (const timer of timers.values()) clearTimeout(timer);
      workers.clear();
      await workers.onIdle();
    },
  };
}
