/** Time that passes only by sleeping, and at once. */
export function aClock(start = Date.UTC(2026, 0, 1)) {
  let now = start;
  return {
    now: () => now,
    elapsed: () => now - start,
    async sleep(ms: number) {
      now += ms;
    },
  };
}
