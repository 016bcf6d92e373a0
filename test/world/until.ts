import { setTimeout as sleep } from "node:timers/promises";

/** Polls until `look` gives something truthy. The limit only ends a hang. */
export async function until<T>(what: string, look: () => T | Promise<T>, limitMs = 120_000) {
  for (const deadline = Date.now() + limitMs; Date.now() < deadline; await sleep(50)) {
    const found = await look();
    if (found) return found;
  }
  throw new Error(`Gave up waiting until ${what}.`);
}

/** Lets a script hold the model's reply: `await gate.pass()` there, `await gate.reached` and `gate.open()` in the test. */
export function gate() {
  let open = () => {};
  let arrive = () => {};
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  const reached = new Promise<void>((resolve) => {
    arrive = resolve;
  });
  return {
    reached,
    open,
    pass() {
      arrive();
      return opened;
    },
  };
}
