export type Pause = () => Promise<void>;

export type Routine = { step(): Promise<"paused" | "finished"> };

/** Runs `body` from one pause to the next, and only when told to. A routine that is dropped has crashed there. */
export function routine(body: (pause: Pause) => Promise<void>): Routine {
  let waiting: { resolve(state: "paused" | "finished"): void; reject(error: unknown): void };
  let resume = () => {
    body(pause).then(
      () => waiting.resolve("finished"),
      (error) => waiting.reject(error),
    );
  };
  const pause: Pause = () =>
    new Promise((resolve) => {
      resume = resolve;
      waiting.resolve("paused");
    });
  return {
    step: () =>
      new Promise((resolve, reject) => {
        waiting = { resolve, reject };
        resume();
      }),
  };
}
