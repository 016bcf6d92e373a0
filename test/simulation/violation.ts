export const invariants = {
  approval: "no code without a quorum for the plan in force",
  green: "a green check has recorded passes, and no finding that was not accepted",
  neutral: "unverified work is neutral or skipped only at a maintainer's word",
  fastForward: "every ref update is a fast-forward, and nothing that people removed returns",
  fence: "no write starts after a stop or an end is known",
  once: "one live run, and each write once",
  limits: "work stays within its limits",
  reply: "each piece of feedback has exactly one reply",
  nextMove: "a run is finished, or names a next move that works",
  openCheck: "no check is left open",
  replay: "replaying and sweeping cause no write and no job",
};

export type Invariant = keyof typeof invariants;

/** Where the product is known to fall short. A history that runs into one of these ends there, and fails no test. */
export const knownGaps = {
  forcePushInFlight: "REST cannot make a ref update depend on the head, so a force-push just before one is undone",
  removedUnnoticed: "a commit lands again if its job was cut off and a person removed it before the app looked",
};

export class Violation extends Error {
  readonly invariant: Invariant;
  readonly gap: keyof typeof knownGaps | undefined;

  constructor(invariant: Invariant, detail: string, gap?: keyof typeof knownGaps) {
    super(`Broken: ${invariants[invariant]}. ${detail}`);
    this.invariant = invariant;
    this.gap = gap;
  }
}
