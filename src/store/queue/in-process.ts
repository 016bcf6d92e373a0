import PQueue from "p-queue";
import { createDelays, type Lane, type Queue } from "./queue.ts";

export function createInProcessQueue({ handler, concurrency }: Lane): Queue {
  const workers = new PQueue({ concurrency });
  const states = new Map<string, "queued" | "running" | "woken-again">();
  const delays = createDelays(enqueue);
  let closed = false;

  async function run(key: string): Promise<void> {
    states.set(key, "running");
    await handler(key);
    const again = states.get(key) === "woken-again";
    states.delete(key);
    if (again) enqueue(key);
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
    wake: delays.wake,
    async close() {
      closed = true;
      delays.dropAll();
      workers.clear();
      await workers.onIdle();
    },
  };
}
