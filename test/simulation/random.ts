export type Random = ReturnType<typeof seededRandom>;

/** The same seed gives the same choices, on every machine. */
export function seededRandom(seed: number) {
  let state = Math.imul(seed, 0x9e3779b9);
  function next() {
    state = (state + 0x6d2b79f5) | 0;
    const once = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
    return ((twice ^ (twice >>> 16)) >>> 0) / 2 ** 32;
  }
  /** Both ends are included. */
  const between = (low: number, high: number) => low + Math.floor(next() * (high - low + 1));
  return {
    between,
    chance: (probability: number) => next() < probability,
    pick: <T>(items: readonly T[]) => items[between(0, items.length - 1)],
    weighted<T>(choices: readonly (readonly [number, T])[]) {
      let left = next() * choices.reduce((sum, [weight]) => sum + weight, 0);
      for (const [weight, choice] of choices) {
        left -= weight;
        if (left < 0) return choice;
      }
      throw new Error("No choice has a weight.");
    },
  };
}
